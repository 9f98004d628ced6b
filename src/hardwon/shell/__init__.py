"""Reads a shell command line as the programs that it would run. Nothing here touches the disk or runs anything.

`script.invocations` is the way in. Importing it loads the grammar, which the other modules do without. `steps.steps`
reads a line with the same grammar but keeps its author's words, for retelling what was done.
"""
