"""vault-check: the rules, and the runner that applies them."""
