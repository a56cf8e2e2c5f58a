"""The vault and its files, with no knowledge of commands or agents."""
