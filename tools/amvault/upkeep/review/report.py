"""Every kind of finding, and their order."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from amvault.upkeep.review import ageing, duplicates, missing_files, repeats, unlinked
from amvault.upkeep.review.scope import Remarks, ReviewScope
from amvault.vault.vault import Vault


class ReviewItem(NamedTuple):
    kind: str
    notes: list[str]
    message: str


# Each kind's heading, and the function that finds it. The most pressing come first.
KINDS: dict[str, tuple[str, Callable[[ReviewScope], Remarks]]] = {
    "came-back": ("Corrections that came back: the lesson or rule does not work", repeats.came_back),
    "repeated": ("Corrections that had to be repeated", partial(repeats.troubles, "repeated")),
    "contradiction": (
        "Lessons whose checks contradict each other",
        partial(repeats.troubles, "contradiction"),
    ),
    "overridden": ("Lessons that are often overridden", partial(repeats.troubles, "overridden")),
    "conflict": ("Decisions on the same subject, which may conflict", repeats.conflicts),
    "missing-file": ("Files that memory names, and the repository lacks", missing_files.find),
    "review-due": ("Past their review date", ageing.past_review_date),
    "duplicate": ("Duplicates and near duplicates", duplicates.find),
    "stale-row": ("Stale rows in the queue", ageing.stale_rows),
    "untouched": ("Long untouched", ageing.untouched),
    "unlinked-mention": ("Mentioned without a link", unlinked.mentions),
    "orphan": ("Orphans: no link leads to them or from them", unlinked.orphans),
}


def review(vault: Vault) -> tuple[list[ReviewItem], list[str]]:
    """Return the findings, ranked, and the projects whose repositories could not be looked at."""
    scope = ReviewScope(vault)
    items = [ReviewItem(kind, *remark) for kind, (_, find) in KINDS.items() for remark in find(scope)]
    return items, scope.unchecked
