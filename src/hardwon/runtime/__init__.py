"""The runtime, and what features are written against: actions, commands, hooks, tools and pages."""
