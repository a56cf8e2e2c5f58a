"""What an agent reads on start: the parts of the read order, before they are fitted to a budget."""

import re
from datetime import date
from typing import NamedTuple

from amvault.core import files
from amvault.core.note import COMMENT, Note, day_in
from amvault.core.projects import Project, is_archived, is_raw_feedback, list_projects
from amvault.core.text import counted, one_line
from amvault.core.vault import Vault, is_note, stem
from amvault.memory.masked import masked_note, open_note

RECENT_DAYS = 7
MAX_OPENED = 1000  # of one folder; far more than any budget has room to name
BOOKKEEPING = ("type", "created", "updated", "queue", "evidence", "source", "agent", "tags", "aliases")
CITATIONS = re.compile(r"(?:[ ,;(]*\[\[(?:[^\]\n]*/)?\d{4}-\d\d-\d\d[^\]\n]*\]\]\)?)+[. ]*$", re.MULTILINE)
DROPPED = re.compile(r"^#+ Dropped\b.*?(?=^#+ |\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE)
ITEM = re.compile(r"\n(?=(?:[-*+]|\d+\.) )")
DISTILLED_MARK = re.compile(r" %%[0-9a-f]{6} -?\d+%%$", re.MULTILINE)


class Part(NamedTuple):
    path: str
    text: str  # empty if it can only be named
    summary: str
    pieces: tuple[str, ...] = ()  # where the first few are of use without the rest


class Memory(NamedTuple):
    parts: list[Part]
    passed_over: list[str]  # what is no part of the read order, in words


def rules(vault: Vault) -> list[Part]:
    """Each is given whole. One that cannot be read is still named."""
    listing = files.list_files(vault.root, vault.folders["rules"])
    notes = files.list_notes(vault.root, vault.folders["rules"])
    unread = [*listing.unread, *(path for path in listing.files if is_note(path) and path not in notes)]
    in_order = sorted(notes, key=lambda path: (path != vault.rules_index, path.count("/"), path))
    parts = [whole(vault, path) for path in in_order]
    parts += [Part(path, "", "it cannot be read here") for path in sorted(unread)]
    return [part for part in parts if part.text or part.summary]


def whole(vault: Vault, path: str) -> Part:
    try:
        note = open_note(vault, path)
    except OSError as error:
        return Part(path, "", f"it cannot be read ({error.strerror})")
    if not note.whole.strip():
        return Part(path, "", "")
    # A rule may stand in its properties alone.
    said = [f"{name}: {note.text(name)}" for name in note.properties if name not in BOOKKEEPING]
    return Part(path, "\n".join([*said, note.body]).strip() or note.whole.strip(), _described(note))


def project_memory(project: Project) -> Memory:
    vault = project.vault
    feedback, older = _feedback(project)
    listed = files.list_notes(vault.root, project.memory)
    paths = sorted((path for path in listed if not is_archived(vault, path)), key=listed.__getitem__)
    special = {ending: project.file(ending) for ending in ("overview", "decisions", "distilled")}
    paths = [path for path in paths if path not in special.values()]
    notes = [masked_note(vault, path) for path in paths[-MAX_OPENED:]]
    notes.sort(key=lambda note: (note.touched or date.min, listed[note.path][0]), reverse=True)
    readable = {*listed, *files.list_notes(vault.root, project.feedback)}
    collections = [
        reader(masked_note(vault, path)) if path in readable else None
        for reader, path in (
            (_lessons, project.compacted),
            (_plain, special["overview"]),
            (_decisions, special["decisions"]),
            (_lessons, special["distilled"]),
        )
    ]
    parts = [collections[0], *feedback, *collections[1:], *(_plain(n) for n in notes if not n.successor)]
    passed_over = [
        counted(number, noun)
        for number, noun in ((older, "older feedback note"), (len(paths) - len(notes), "older memory note"))
        if number
    ]
    return Memory([part for part in parts if part], passed_over)


def _feedback(project: Project) -> tuple[list[Part], int]:
    """The recent notes, newest first, and how many are older. An undated one is only named."""
    vault, today = project.vault, date.today()
    listed = files.list_notes(vault.root, project.feedback)
    raw = [path for path in listed if is_raw_feedback(vault, path)]
    raw.sort(key=lambda path: (day_in(stem(path)) or today, listed[path][0]), reverse=True)
    notes = [note for note in (masked_note(vault, path) for path in raw[:MAX_OPENED]) if not note.successor]
    recent = [note for note in notes if note.created and (today - note.created).days <= RECENT_DAYS]
    recent.sort(key=lambda note: note.created or today, reverse=True)
    undated = [Part(note.path, "", _described(note)) for note in notes if not note.created]
    older = len(notes) - len(recent) - len(undated) + len(raw[MAX_OPENED:])
    return [*filter(None, map(_plain, recent)), *undated], older


def _described(note: Note) -> str:
    said = [note.heading, note.summary if note.summary.rstrip(".") != note.heading else ""]
    return one_line(": ".join(filter(None, said)), 160)


def _shown(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", DISTILLED_MARK.sub("", COMMENT.sub("", text))).strip()


def _plain(note: Note) -> Part | None:
    text, summary = _shown(note.body), note.text("summary")
    if summary and one_line(summary).rstrip("…") not in one_line(text):
        text = f"Summary: {summary}\n{text}".strip()
    return Part(note.path, text, _described(note)) if text else None


def _lessons(note: Note) -> Part | None:
    """The links to the notes behind a lesson, and the lessons that were dropped, are for the human."""
    if not (text := _shown(CITATIONS.sub("", DROPPED.sub("", note.prose)))):
        return None
    return Part(note.path, text, _described(note), tuple(ITEM.split(text)))


def _decisions(note: Note) -> Part | None:
    from amvault.memory.decisions import read

    if not (found := read(note.whole)):
        return _plain(note) if _shown(note.prose) else None
    opening = _shown(note.prose.partition(f"## {found[0].heading}")[0])
    standing = [each for each in reversed(found) if not each.superseded]
    standing.sort(key=lambda each: each.day or date.min, reverse=True)
    pieces = (
        *(f"## {each.heading}\n{_shown(each.body)}".strip() for each in standing),
        *filter(None, [opening]),
    )
    summary = f"{counted(len(standing), 'decision')}, the newest: {standing[0].title}" if standing else ""
    return Part(note.path, "\n".join(pieces), one_line(summary, 160), pieces) if pieces else None


def project_list(vault: Vault) -> list[Part]:
    """For a session outside every project."""
    parts = []
    for project in list_projects(vault):
        path = project.file("overview")
        inside = vault.relative(path) is not None
        parts.append(Part(project.folder, "", _described(masked_note(vault, path)) if inside else ""))
    return parts
