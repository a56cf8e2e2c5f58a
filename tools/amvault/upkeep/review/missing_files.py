"""Files that a project's memory names, and that its repositories no longer have."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from amvault.base import git
from amvault.base.text import one_line
from amvault.upkeep.review.scope import Remarks, ReviewScope
from amvault.vault import checkouts, decisions
from amvault.vault.projects import Project, is_archived

FILE_NAME = re.compile(
    r"(?<![\w/.:@~$\\*<{-])(`)?(?:\./)?((?:[\w.-]+/)*[\w.-]*\w\.[A-Za-z]\w{0,9})(?![\w/(*-])"
)
ADDRESS = re.compile(r"[\w-]+(?:\.[\w-]+)+/|\.\./")

# A note and a file that it names, and whether that is plainly a path: in backticks, and with a folder.
NamedFiles = dict[tuple[str, str], bool]


def find(scope: ReviewScope) -> Remarks:
    places = checkouts.by_project(scope.vault, scope.projects)
    for project in scope.projects:
        named, own = _files_named(scope, project), places.get(project.name, [])
        if named and checkouts.has_all(project, own):
            yield from _missing(named, own)
        elif named and project.overview.values("repos"):
            scope.unchecked.append(project.name)


def _files_named(scope: ReviewScope, project: Project) -> NamedFiles:
    named: NamedFiles = {}
    for note in [*scope.under(project, project.memory), *scope.under(project, project.compacted)]:
        if is_archived(scope.vault, note.path):
            continue
        text = note.body
        if note.path == project.file("decisions"):
            standing = decisions.standing(note.text)
            text = "\n".join(f"{decision.title}\n{decision.body}" for decision in standing)
        for backtick, name in FILE_NAME.findall(text):
            # The vault has a README and a docs folder of its own, which no project's memory means.
            in_vault = scope.view.resolver.resolve(note.path, name)
            if not ADDRESS.match(name) and (not in_vault or scope.belongs_to_toolkit(in_vault)):
                named[note.path, name] = named.get((note.path, name)) or bool(backtick and "/" in name)
    return named


def _missing(named: NamedFiles, places: list[Path]) -> Remarks:
    lost = _endings(places, git.deleted_on_disk)
    deleted = _endings(places, git.deleted_in_history) | lost
    present = _endings(places, git.pushable) - lost
    gone: dict[str, list[str]] = {}
    for (path, name), is_path in named.items():
        if name in present or any(os.path.exists(place / name) for place in places):
            continue
        top = name.partition("/")[0]
        was_there = is_path or name in deleted or any(os.path.isdir(place / top) for place in places)
        # A file that git ignores is made by a build, or kept on another machine.
        if was_there and not any(git.ignored_among(place, [name]) for place in places):
            gone.setdefault(path, []).append(name)
    for path, names in gone.items():
        yield (
            [path],
            (
                f"This note names {one_line(', '.join(names), 300)}, which the repository no longer has. "
                "Update the note."
            ),
        )


def _endings(places: list[Path], question: Callable[[Path], Iterable[str]]) -> set[str]:
    """Return the paths that git lists, each also without its first folders, as a note may name it."""
    paths = [path.split("/") for place in places for path in question(place)]
    return {"/".join(parts[start:]) for parts in paths for start in range(len(parts))}
