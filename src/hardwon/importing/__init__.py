"""`hardwon import`: logs, notes, lessons and exports."""
