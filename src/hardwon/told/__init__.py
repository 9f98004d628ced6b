"""The log of what agents were told, and of what they asked for."""
