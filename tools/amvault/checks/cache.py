"""Remembers each file's facts, and the last result, for as long as nothing they rest on changes."""

import os
from hashlib import blake2b
from pathlib import Path
from typing import Any

from amvault.checks.tree import Tree
from amvault.core import files
from amvault.core.vault import Vault


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=10).hexdigest()


def code_version() -> str:
    """Changes with any edit of the toolkit, so that new code never trusts old results."""
    package = Path(__file__).parent.parent
    stamps = sorted(files.list_files(package).files.items())
    return digest(repr([(path, stamp[::2]) for path, stamp in stamps if path.endswith(".py")]))


class Cache:
    def __init__(self, vault: Vault, tree: Tree, *, enabled: bool) -> None:
        folder = vault.cache() if enabled else None
        self.tree = tree
        self.facts_file = folder and folder / f"check-{tree.name}-facts"
        self.result_file = folder and folder / f"check-{tree.name}-result"
        self.key = digest(
            f"{code_version()} {vault.settings} {vault.template_folders} {os.fspath(vault.root)}"
        )
        state = [tree.versions, tree.folders, tree.unread, tree.other_targets, sorted(tree.ignored)]
        self.result_key = digest(f"{self.key} {state}") if folder else ""

    def entry(self, path: str) -> str:
        """Not the path itself, which might hold a secret."""
        return digest(f"{path} {self.tree.versions[path]}")

    def load_facts(self) -> dict[str, Any]:
        return files.load_cache(self.facts_file, self.key) or {}

    def save_facts(self, facts: dict[str, Any]) -> None:
        files.save_cache(self.facts_file, self.key, facts)

    def load_result(self) -> Any:
        return files.load_cache(self.result_file, self.result_key)

    def save_result(self, result: Any) -> None:
        files.save_cache(self.result_file, self.result_key, result)
