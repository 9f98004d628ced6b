"""How a session is going: loops, capabilities and the living state."""
