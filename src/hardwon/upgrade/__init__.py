"""Gives the rows that an earlier release stored the benefit of this one."""
