"""The release of the toolkit."""

__version__ = "1.2.0"
