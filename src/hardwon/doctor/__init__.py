"""Testing each link between the agents and the store."""
