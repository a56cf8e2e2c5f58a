"""What an agent reads on start: the parts of the read order, before they are fitted to a budget."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from amvault.base import files
from amvault.base.paths import is_note, is_under, stem
from amvault.base.sync_copies import is_conflict_copy
from amvault.base.text import counted, one_line
from amvault.vault import decisions, lessons
from amvault.vault.lessons.compacted import DROPPED
from amvault.vault.lessons.lesson import Lesson
from amvault.vault.note import COMMENT, Note, load_note
from amvault.vault.projects import ENDINGS, Project, is_archived, list_projects
from amvault.vault.vault import Vault
from amvault.write import shipped

RECENT_DAYS = 7
MAX_TOPICS = 12
MAX_OPENED = 1000  # of one folder; far more than any budget has room to name
HUGE, HEAD = 200_000, 20_000  # bytes; of a huge note that cannot fit, only the head is read, for its summary
BOOKKEEPING = ("type", "created", "updated", "queue", "evidence", "source", "agent", "tags", "aliases")
CITATIONS = re.compile(r"(?m)(?:[ ,;(]{0,9}\[\[(?:[^\]\n]*/)?\d{4}-\d\d-\d\d[^\]\n]*\]\]\)?)+[. ]*$")
ITEM = re.compile(r"\n(?=(?:[-*+]|\d+\.) )")
BY_HAND = re.compile(r"(?ms)^## Read, in this order *$.*?(?=^#+ |\Z)")
DISTILLED_MARK = re.compile(r" %%[0-9a-f]{6} -?\d+%%$", re.MULTILINE)


class Part(NamedTuple):
    """One note of the read order."""

    path: str
    text: str  # empty if it can only be named
    summary: str
    pieces: tuple[str, ...] = ()  # where the first few are of use without the rest
    unread: int = 0  # the size of a huge note


class Memory(NamedTuple):
    """A project's side of the read order."""

    parts: list[Part]
    lessons: Sequence[Lesson] = ()  # each gets a line, unless its file is given whole
    first: Sequence[Part] = ()  # the overview and the decisions, which get room before any full text
    pointers: Sequence[Part] = ()  # the latest documents and the shared topics, which are only named
    unopened: int = 0  # memory notes


def instructions(vault: Vault) -> Part:
    """Read AGENTS.md without the template's own steps for reading by hand, whose result this is."""
    part = whole(vault, "AGENTS.md")
    shipped_text = shipped.localised(vault, "AGENTS.md", shipped.installed()["AGENTS.md"])[1]
    heading, *steps = "".join(BY_HAND.findall(shipped_text)).split("\n")

    def users_own(section: re.Match[str]) -> str:
        own = [line for line in section[0].split("\n")[1:] if line.rstrip() not in steps]
        return "\n".join([heading, "", *own, "\n"]) if own else ""

    return part._replace(text=BY_HAND.sub(users_own, part.text))


def rules(vault: Vault) -> list[Part]:
    """Read every rule whole. One that cannot be read is still named."""
    folder = vault.folders["rules"]
    if not (vault.root / folder).is_dir():
        return [Part(folder, "", "this folder is missing. If it was renamed, vault.toml must say so.")]
    if vault.relative(folder) is None:
        return [Part(folder, "", "it is a symlink that leaves the vault")]
    listing = files.list_files(vault.root, folder)
    notes = [
        path for path, stamp in listing.files.items() if is_note(path) and stamp.size <= files.SIZE_LIMIT
    ]
    unread = {*listing.unread, *filter(is_note, listing.files)} - set(notes)
    withheld = lessons.withheld_principles(vault)
    in_force = [path for path in notes if path not in withheld and not is_conflict_copy(path, listing.files)]
    in_force.sort(key=lambda path: (path != vault.rules_index, path.count("/"), path))
    # A merge can bring back the line that listed a retired principle in the index.
    gone = {f"- [[{stem(path)}]]" for path in (*withheld, *files.list_notes(vault.root, vault.retired))}
    gone -= {f"- [[{stem(path)}]]" for path in in_force}
    parts = [_without_lines(whole(vault, path), gone) for path in in_force]
    parts += [Part(path, "", "it cannot be read here") for path in sorted(unread)]
    if approved := [f"- {rule.title}" for rule in lessons.of_rules(vault) if rule.kind == "approved"]:
        heading = "Rules that the human has approved"
        parts.append(Part(vault.queue, "\n".join([f"{heading}:", *approved]), heading))
    return [part for part in parts if part.text or part.summary]


def _without_lines(part: Part, lines: set[str]) -> Part:
    return part._replace(text="\n".join(line for line in part.text.split("\n") if line not in lines))


def whole(vault: Vault, path: str) -> Part:
    note = _with_fault(load_note(vault, path))
    if not note.text.strip():
        return Part(path, "", note.fault)
    # A rule may stand in its properties alone.
    said = [f"{name}: {note.value(name)}" for name in note.properties if name not in BOOKKEEPING]
    return Part(path, "\n".join([*said, note.body]).strip() or note.text.strip(), _described(note))


def _with_fault(note: Note, fault: str = "") -> Note:
    """Say below the heading what is wrong with a file, so that no agent takes its text for sound."""
    if not (fault := note.fault or fault) or not note.text.strip():
        return note
    above = note.text[: note.text.rindex(note.prose)]
    return Note(note.path, f"{above}\n(Tell the human about this file: {fault}.)\n\n{note.prose}")


def project_memory(project: Project, budget: int) -> Memory:
    vault, standing = project.vault, lessons.of_project(project)
    stamps = files.list_notes(vault.root, project.memory) | files.list_notes(vault.root, project.feedback)
    special = [project.compacted, *map(project.file, ENDINGS)]
    huge = {path for path in stamps if stamps[path].size > max(HUGE, budget) and path not in special}

    faults = {lesson.path: lesson.fault.removeprefix(f"{lesson.path}: ") for lesson in standing}

    def opened(path: str) -> Note:
        note = load_note(vault, path, HEAD if path in huge else -1) if path in stamps else Note(path, "")
        return _with_fault(note, faults.get(path, ""))

    def present(*parts: Part | None) -> list[Part]:
        return [
            part._replace(text="", unread=stamps[part.path].size) if part.path in huge else part
            for part in filter(None, parts)
        ]

    compacted, overview, decided, distilled = map(opened, special)
    since = str(date.today() - timedelta(RECENT_DAYS))
    recent = [lesson.path for lesson in standing if lesson.kind == "feedback" and lesson.created >= since]
    live = (path for path in stamps if is_under(path, project.memory) and not is_archived(vault, path))
    facts, unopened = _facts({path: stamps[path] for path in live if path not in special}, opened)
    first = present(_plain(overview), _decisions(decided))
    parts = present(_compacted(project, compacted, standing), *map(_plain, map(opened, recent[:MAX_OPENED])))
    parts += [*first, *present(_list(distilled), *facts)]
    return Memory(parts, list(map(_flagged, standing)), first, _pointers(project), unopened)


def _flagged(lesson: Lesson) -> Lesson:
    """Add a fault to a lesson's line. A dead check looks alive, and few people run `vault-check`."""
    title = f"{lesson.title} (Tell the human about {lesson.fault}.)"
    return lesson._replace(title=title) if lesson.fault else lesson


def _compacted(project: Project, note: Note, standing: list[Lesson]) -> Part | None:
    """Give compacted.md as it is written, or if a lesson of it was withdrawn, only those that stand."""
    items = [f"- {lesson.title} {lesson.text}".strip() for lesson in standing if lesson.kind == "compacted"]
    if note.links and lessons.withdrawn_items(project):
        note = Note(note.path, "\n".join(items))
    part = _list(note)
    return part and part._replace(pieces=())  # Where it does not fit, its lessons have their lines.


def _pointers(project: Project) -> list[Part]:
    vault = project.vault
    paths = project.latest_documents()
    notes = [note for path in paths if not (note := load_note(vault, path, HEAD)).successor]
    topics = [other for other in list_projects(vault) if other.name != project.name and other.is_shared]
    return [
        *(Part(note.path, "", _described(note)) for note in notes),
        *(
            Part(f"{topic.memory}/", "", f"shared topic: {_described(topic.overview)}")
            for topic in topics[:MAX_TOPICS]
        ),
    ]


def _facts(stamps: dict[str, files.Stamp], opened: Callable[[str], Note]) -> tuple[list[Part | None], int]:
    """Return the notes, newest first, and how many were not opened."""
    paths = sorted(stamps, key=stamps.__getitem__, reverse=True)
    notes = [note for note in map(opened, paths[:MAX_OPENED]) if not note.successor]
    notes.sort(key=lambda note: note.touched or date.min, reverse=True)
    return list(map(_plain, notes)), len(paths[MAX_OPENED:])


def _described(note: Note) -> str:
    said = [note.heading, note.summary if note.summary.rstrip(".") != note.heading else ""]
    return one_line(": ".join(filter(None, said)), 160)


def _shown(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", DISTILLED_MARK.sub("", COMMENT.sub("", text))).strip()


def _plain(note: Note) -> Part | None:
    text, summary = _shown(note.body), note.value("summary")
    if summary and one_line(summary).rstrip("…") not in one_line(text):
        text = f"Summary: {summary}\n{text}".strip()
    return Part(note.path, text, _described(note)) if text else None


def _list(note: Note) -> Part | None:
    """Give a list of lessons without its links and dropped lessons, which are for the human."""
    if not (text := _shown(CITATIONS.sub("", DROPPED.sub("", note.prose)))):
        return None
    items = tuple(dict.fromkeys(ITEM.split(text)))  # A merge may have kept one twice.
    return Part(note.path, "\n".join(items), _described(note), items)


def _decisions(note: Note) -> Part | None:
    if not (found := decisions.read(note.text)):
        return _plain(note) if _shown(note.prose) else None
    opening = _shown(note.prose.partition(f"## {found[0].heading}")[0])
    standing = decisions.standing(note.text)[::-1]
    standing.sort(key=lambda each: each.day or date.min, reverse=True)
    pieces = tuple(f"## {each.heading}\n{_shown(each.body)}".strip() for each in standing)
    if opening:
        pieces = (opening, *pieces) if note.fault else (*pieces, opening)
    summary = f"{counted(len(standing), 'decision')}, the newest: {standing[0].title}" if standing else ""
    return Part(note.path, "\n".join(pieces), one_line(summary, 160), pieces) if pieces else None


def project_list(vault: Vault) -> list[Part]:
    """Name each project, for a session outside all of them."""
    parts = []
    for project in list_projects(vault):
        path = project.file("overview")
        inside = vault.relative(path) is not None
        parts.append(Part(project.folder, "", _described(load_note(vault, path)) if inside else ""))
    return parts
