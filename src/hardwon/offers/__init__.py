"""Gates that wait for a yes: read from CLAUDE.md and its like, or translated by an agent or a model."""
