"""Patterns for the git branch on which a call is made."""

import re
from collections.abc import Sequence

from amvault.base import git
from amvault.lessons.acts import Act
from amvault.lessons.subjects.command_words import matches_word
from amvault.lessons.subjects.typed import lines

PLACEHOLDER = "BRANCH"


def as_meant(typed: str) -> list[str]:
    # No branch's name holds a space, so a text that has some is a list.
    names = (name for line in lines(typed) for name in re.split(r"[\s,|]+", line.strip()))
    return [re.sub("^(?:refs/heads|origin)/", "", name) for name in names if name != "or"]


def fault(pattern: str) -> str | None:
    """Say why a pattern cannot work, or return None."""
    return (
        "no git branch can have such a name. Give a branch's name, in which * stands for any letters"
        if re.search(r"[~^:?\[\\]|^!", pattern)
        else None
    )


def first_match(patterns: list[str], act: Act, exceptions: Sequence[str] = ()) -> str | None:
    branch = act.switched_to or git.current_branch(act.place.root)
    return next((pattern for pattern in patterns if branch and matches_word(pattern, branch)), None)
