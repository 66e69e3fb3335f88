"""The read-only tools that the command line, Python, MCP and the agent share."""
