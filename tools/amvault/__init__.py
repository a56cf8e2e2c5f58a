"""Agent Memory Vault."""

__version__ = "1.0.0"
