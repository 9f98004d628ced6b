"""The Markdown that people and their agents keep, followed so that it can be searched."""
