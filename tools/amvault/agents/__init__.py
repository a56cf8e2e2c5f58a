"""Connections to the user's agents: hooks, MCP, chat logs and the jobs that use a model."""
