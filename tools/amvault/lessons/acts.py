"""Splitting a tool call into its commands and writes, each with the project in which it acts."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from amvault.base import git
from amvault.base.remotes import code_checkout
from amvault.calls.shell_call import ELSEWHERE, UNKNOWN, Call
from amvault.calls.shell_writes import Write, git_command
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
            # A folder that the script has yet to make, such as a worktree, has a branch of its own.
            is_there = os.path.isdir(step.acts_in) and Path(step.acts_in).resolve().is_relative_to(place.root)
            yield Act(place, step, switched_to=branches.get(place.root, "") if is_there else UNKNOWN)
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
    if [run.program, *run.operands[:2]] == ["gh", "pr", "checkout"]:
        return UNKNOWN
    call = git_command(run) if run.program == "git" else None
    if not call or call.program not in ("switch", "checkout") or "--" in call.arguments:
        return ""
    words = call.arguments
    if made := [words[at + 1] for at, word in enumerate(words[:-1]) if word in NEW_BRANCH]:
        return made[0]
    if "-" in words or "--detach" in words:
        return UNKNOWN
    if len(call.operands) != 1 or (call.program == "checkout" and _is_path(call)):
        return ""
    return call.operands[0].partition("/")[2] if call.has("--track|-t$") else call.operands[0]


def _is_path(checkout: Call) -> bool:
    """Tell whether the operand of a `git checkout` names files. A branch may have a folder's name."""
    name, path = checkout.operands[0], checkout.paths[0]
    is_folder = os.path.isdir(path) and not git.commit_named(Path(checkout.folder), name)
    return bool(re.search(r"[*?]|/$", name)) or os.path.isfile(path) or is_folder
