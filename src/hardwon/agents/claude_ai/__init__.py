"""Claude.ai, by way of its data export."""

NAME = "claude-ai"
