"""Whether a written file is one that the last commit has, or a new one."""

import os
from collections.abc import Sequence

from amvault.base import git
from amvault.lessons.acts import Act

PLACEHOLDER = "committed|new"


def as_meant(typed: str) -> list[str]:
    return [typed.strip().lower()]


def fault(pattern: str) -> str | None:
    """Say why a pattern cannot work, or return None."""
    return (
        None
        if pattern in PLACEHOLDER.split("|")
        else "the only possible values are committed and new. Write one of them"
    )


def first_match(patterns: list[str], act: Act, exceptions: Sequence[str] = ()) -> str | None:
    if not act.write:
        return None
    if (
        "new" in patterns
        and not os.path.lexists(act.write.path)
        and (act.write.content or not act.write.unlinks)
    ):
        return "new"
    return "committed" if "committed" in patterns and git.is_committed(act.place.root, act.file) else None
