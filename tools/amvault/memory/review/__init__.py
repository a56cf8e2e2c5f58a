"""The facts for the weekly lint. It changes nothing, and leaves the judging to the human or an agent."""

from typing import Any

from amvault.core.secrets import redact
from amvault.core.text import printable
from amvault.core.vault import Vault
from amvault.memory.review import ageing, connections, duplicates, repeats
from amvault.memory.review.shelf import Shelf

# The most pressing first: kind, heading, and the function that finds it.
KINDS = [
    ("came-back", "Corrections that came back: the lesson or rule does not work", repeats.came_back),
    ("conflict", "Decisions on the same subject, which may conflict", repeats.conflicts),
    ("missing-file", "Files that memory names, and the repository lacks", ageing.missing_files),
    ("review-due", "Past their review date", ageing.due),
    ("duplicate", "Duplicates and near duplicates", duplicates.find),
    ("stale-row", "Stale rows in the queue", ageing.stale_rows),
    ("untouched", "Long untouched", ageing.untouched),
    ("unlinked-mention", "Mentioned without a link", connections.mentions),
    ("orphan", "Orphans: no link leads to them or from them", connections.orphans),
]


def review(vault: Vault) -> tuple[list[dict[str, Any]], list[str]]:
    """The findings as `--json` gives them, ranked, and what could not be looked at."""
    shelf = Shelf(vault)
    findings = [
        {
            "kind": kind,
            "notes": [redact(printable(path)) for path in paths],
            "message": redact(printable(message)),
        }
        for kind, _, find in KINDS
        for paths, message in find(shelf)
    ]
    return findings, shelf.unchecked
