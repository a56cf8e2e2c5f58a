"""Splitting a tool call into its commands and writes, each with the project in which it acts."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from amvault.base.remotes import code_checkout
from amvault.calls.shell_call import ELSEWHERE, UNKNOWN, Call
from amvault.calls.shell_writes import Write
from amvault.calls.tool_call import ToolCall
from amvault.vault.projects import FEEDBACK, MEMORY, Workplace, workplace
from amvault.vault.vault import Vault

NOWHERE = Workplace(None, Path(ELSEWHERE))  # where examples are tried, so that no real file matters
NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--orphan")


class Act(NamedTuple):
    """One command that a call runs, or one file that it writes."""

    place: Workplace
    run: Call | None = None
    write: Write | None = None
    file: str = ""  # the written path from the root of `place`. A folder's path ends in a slash.
    is_in_vault: bool = False
    switched_to: str = ""  # the branch, if the same script has chosen one before

    @property
    def is_memory(self) -> bool:
        """Whether it writes a project's memory or feedback, which must be free to name what is forbidden."""
        return self.is_in_vault and self.file.startswith((f"{MEMORY}/", f"{FEEDBACK}/"))


def acts_of(vault: Vault, active: Workplace, call: ToolCall) -> Iterator[Act]:
    @cache
    def place_of(folder: str) -> Workplace:
        return _place(vault, active, Path(os.path.realpath(folder)))

    branches: dict[Path, str] = {}
    for step in call.steps:
        if isinstance(step, Call):
            place = place_of(step.acts_in)
            yield Act(place, step, switched_to=branches.get(place.root, ""))
            if branch := _branch_chosen_by(step):
                branches[place.root] = branch
            continue
        folder, name = os.path.split(os.path.normpath(step.path))
        path, place = Path(os.path.realpath(folder), name), place_of(folder)
        if path.is_relative_to(place.root):
            slash = "/" if step.whole_tree and not os.path.isfile(path) else ""
            file, is_in_vault = (
                path.relative_to(place.root).as_posix() + slash,
                path.is_relative_to(vault.root),
            )
            yield Act(place, None, step, file, is_in_vault, branches.get(place.root, ""))


def _place(vault: Vault, active: Workplace, folder: Path) -> Workplace:
    """Return whose lessons hold in a folder, and from where their file patterns count.

    The active project's hold also in a folder that belongs to no project and no other repository.
    """
    is_inside = folder.is_relative_to(active.root)
    may_be_active = (
        active.project and is_inside and not active.may_hold_others and vault.relative(folder) is None
    )
    if may_be_active and code_checkout(folder) == code_checkout(active.root):
        return active
    there = workplace(vault, folder)
    return active if not there.project and (is_inside or not code_checkout(folder)) else there


def _branch_chosen_by(run: Call) -> str:
    """Return the branch that a `git switch` or `git checkout` goes to, or nothing."""
    words = run.arguments[2:] if run.arguments[:1] == ["-C"] else run.arguments
    if run.program != "git" or words[:1] not in (["switch"], ["checkout"]) or "--" in words:
        return ""
    if made := [words[at + 1] for at, word in enumerate(words[:-1]) if word in NEW_BRANCH]:
        return made[0]
    operands = [word for word in words[1:] if word == "-" or not word.startswith("-")]
    if len(operands) != 1 or (
        words[0] == "checkout" and os.path.isfile(os.path.join(run.acts_in, operands[0]))
    ):
        return ""
    return "" if operands == ["."] else UNKNOWN if operands == ["-"] or "--detach" in words else operands[0]
