"""What people have said that should last: finding it, checking it, and keeping it in order."""
