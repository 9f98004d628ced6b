"""How a memory is stored: its words, status, evidence, triggers and feedback."""
