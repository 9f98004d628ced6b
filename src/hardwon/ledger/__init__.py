"""Which of agents' edits survived, and which memories the code has outgrown."""
