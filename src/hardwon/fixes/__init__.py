"""What tool calls teach: fixes for errors, a project's commands, and its map."""
