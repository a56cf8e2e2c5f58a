"""What time has overtaken: review dates, untouched notes, waiting rows, and files that are gone."""

import re
from datetime import date, timedelta
from pathlib import Path

from amvault.core import git
from amvault.core.note import day_in
from amvault.core.projects import MEMORY, Project, is_archived
from amvault.core.secrets import redact
from amvault.core.text import one_line
from amvault.memory import checkouts, decisions
from amvault.memory.review.shelf import Findings, Shelf

UNTOUCHED, STALE_ROW = timedelta(days=180), timedelta(days=60)
FILE_NAME = re.compile(
    r"(?<![\w/.:@~$\\*<{-])(`)?(?:\./)?((?:[\w.-]+/)*[\w.-]*\w\.[A-Za-z]\w{0,9})(?![\w/(*-])"
)
ADDRESS = re.compile(r"[\w-]+(?:\.[\w-]+)+/|\.\./")


def due(shelf: Shelf) -> Findings:
    dated = [(day, note.path) for note in shelf.current if (day := day_in(note.text("review_by")))]
    for day, path in sorted(dated):
        if day <= date.today():
            yield [path], f"It was to be reviewed by {day}."


def untouched(shelf: Shelf) -> Findings:
    """Only what agents are given as true: a clip or a finished document does not go stale."""
    vault, since = shelf.vault, date.today() - UNTOUCHED
    log = ("log", f"--since={since}", "--diff-filter=M", "--name-only", "--relative", "--format=", "-z")
    edited = set(git.fields(git.ask_git(vault.root, *log))) if git.in_repository(vault.root) else set()
    found = []
    for note in shelf.current:
        is_fact = f"/{MEMORY}/" in note.path and not note.path.endswith(("-decisions.md", "-distilled.md"))
        if (
            (is_fact or vault.holds("rules", note.path))
            and note.path not in edited
            and not note.text("review_by")
        ):
            day = note.touched or date.fromtimestamp(shelf.view.listing.files[note.path][0] / 1e9)
            found += [(day, note.path)] * (day < since and note.path != vault.rules_index)
    for day, path in sorted(found):
        yield [path], f"Untouched since {day}. If it still holds, set `updated` or `review_by`."


def stale_rows(shelf: Shelf) -> Findings:
    for row in shelf.rows:
        days = [day for path in row.evidence if path in shelf.notes and (day := shelf.notes[path].touched)]
        name = row.id if redact(row.rule) == row.rule else f"Line {row.line}"
        if row.status == "approved":
            yield [shelf.vault.queue], f"{name} is approved, and waits for `amvault queue graduate`."
        elif row.status == "watching" and days and max(days) < date.today() - STALE_ROW:
            yield (
                [shelf.vault.queue],
                f"{name} has had no new evidence since {max(days)}. Approve or reject it.",
            )
        elif row.status == "watching" and len(row.projects) < 2:
            yield [shelf.vault.queue], f"{name} lacks evidence from two projects. Add some, or reject it."


def missing_files(shelf: Shelf) -> Findings:
    places = checkouts.by_project(shelf.vault, shelf.projects)
    for project in shelf.projects:
        if not (named := _named_files(shelf, project)):
            continue
        if checkouts.has_all(project, own := places.get(project.name, [])):
            yield from _gone(named, own)
        elif project.overview.items("repos"):
            shelf.unchecked.append(project.name)


def _named_files(shelf: Shelf, project: Project) -> dict[tuple[str, str], bool]:
    """Note and file, and whether it is plainly a path: in backticks, and with a folder."""
    named: dict[tuple[str, str], bool] = {}
    for note in [*shelf.under(project, project.memory), *shelf.under(project, project.compacted)]:
        text = note.body
        if note.path == project.file("decisions"):
            text = "\n".join(
                f"{each.title}\n{each.body}" for each in decisions.read(note.whole) if not each.superseded
            )
        for tick, name in [] if is_archived(shelf.vault, note.path) else FILE_NAME.findall(text):
            if not ADDRESS.match(name) and not shelf.view.resolver.resolve(note.path, name):
                named[note.path, name] = named.get((note.path, name)) or bool(tick and "/" in name)
    return named


def _gone(named: dict[tuple[str, str], bool], places: list[Path]) -> Findings:
    def endings(*command: str) -> set[str]:
        paths = (
            path.strip().split("/") for place in places for path in git.fields(git.ask_git(place, *command))
        )
        return {"/".join(parts[at:]) for parts in paths for at in range(len(parts))}

    deleted = endings(
        "log", "-n", "5000", "--diff-filter=D", "--no-renames", "--name-only", "--format=", "-z"
    )
    deleted |= (lost := endings("ls-files", "-z", "--deleted"))
    present = endings("ls-files", "-z", "--cached", "--others", "--exclude-standard") - lost
    gone: dict[str, list[str]] = {}
    for (path, name), is_path in named.items():
        if name in present or any((place / name).exists() for place in places):
            continue
        in_known_folder = "/" in name and any((place / name.partition("/")[0]).is_dir() for place in places)
        # A file that git ignores is made by a build, or kept on another machine.
        if (name in deleted or is_path or in_known_folder) and not any(
            git.ask_git(place, "check-ignore", "--", name) for place in places
        ):
            gone.setdefault(path, []).append(name)
    for path, names in gone.items():
        yield [path], f"It names {one_line(', '.join(names), 300)}, which the repository no longer has."
