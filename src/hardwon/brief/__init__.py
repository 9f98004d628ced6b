"""What an agent is told when a session starts."""
