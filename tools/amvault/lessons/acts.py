"""Splitting a tool call into its commands and writes, each with the project in which it acts."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from amvault.base.remotes import code_checkout
from amvault.calls.shell_call import Call
from amvault.calls.shell_writes import Write
from amvault.calls.tool_call import ToolCall
from amvault.vault.projects import Workplace, is_feedback, workplace
from amvault.vault.vault import Vault


class Act(NamedTuple):
    """One command that a call runs, or one file that it writes."""

    place: Workplace
    run: Call | None = None
    write: Write | None = None
    file: str = ""  # the written path from the root of `place`. A folder's path ends in a slash.


def acts_of(vault: Vault, active: Workplace, call: ToolCall) -> Iterator[Act]:
    @cache
    def place_of(folder: str) -> Workplace:
        return _place(vault, active, Path(os.path.realpath(folder)))

    for run in call.runs:
        yield Act(place_of(run.folder), run)
    for write in call.writes:
        folder, name = os.path.split(os.path.normpath(write.path))
        path, place = Path(os.path.realpath(folder), name), place_of(folder)
        # A lesson must be free to name what it forbids.
        if path.is_relative_to(place.root) and not is_feedback(vault, f"{vault.relative(folder)}/"):
            slash = "/" if write.whole_tree and not path.is_file() else ""
            yield Act(place, write=write, file=path.relative_to(place.root).as_posix() + slash)


def _place(vault: Vault, active: Workplace, folder: Path) -> Workplace:
    """Return whose lessons hold in a folder, and from where their file patterns count.

    The active project's hold everywhere but in another project. Another's hold only if none is active.
    """
    is_inside = folder.is_relative_to(active.root)
    may_be_active = active.project and is_inside and vault.relative(folder) is None
    if may_be_active and code_checkout(folder) == code_checkout(active.root):
        return active
    there = workplace(vault, folder)
    if not there.project:
        return active if is_inside or not code_checkout(folder) else there._replace(project=None)
    is_another = active.project and active.project.name != there.project.name
    return there._replace(project=None) if is_another else there
