"""The MCP server: a thin frame that puts the features' tools before agents."""
