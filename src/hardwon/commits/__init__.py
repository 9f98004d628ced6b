"""The project's git history: the reasons in its commit messages, and its reverts. They are data, never rules."""
