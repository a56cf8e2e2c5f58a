"""Reading the lessons out of one file: a feedback note, a compacted.md, a principle or the queue."""

import re

from amvault.base.markdown import conflicts
from amvault.base.markdown.links import Resolver
from amvault.base.paths import is_under, stem
from amvault.base.secrets import masked
from amvault.base.similarity import stems
from amvault.base.text import fold, one_line
from amvault.base.words import words
from amvault.vault.example import is_made_up
from amvault.vault.lesson_checks import FENCED, MISPLACED, Checks, faults, misplaced, working
from amvault.vault.lessons.compacted import Item, in_force
from amvault.vault.lessons.lesson import Lesson
from amvault.vault.note import COMMENT, DAY, Note, load_note, masked_text
from amvault.vault.projects import COMPACTED
from amvault.vault.queue_table import CLOSED, Row, read_queue
from amvault.vault.vault import Vault

MAX_TITLE, MAX_TEXT = 160, 1500
SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+(?=[A-Z])|(?<=[。！])")
# What Obsidian calls a new note, which stays in its heading after a renaming, and a template that never ran.
NO_TITLE = re.compile(r"Untitled(?: \d+)?|<% tp\.file\.title %>")


def read_lessons(vault: Vault, path: str) -> list[Lesson]:
    """Return the lessons in a file, without their secrets."""
    note, shown = load_note(vault, path), masked(path)
    if path == vault.queue:
        rows = read_queue(vault, note.text, Resolver([])).rows
        # A closed row is given as superseded, since another machine may have graduated it meanwhile.
        lessons = [_row(shown, row) for row in rows if row.status in ("approved", *CLOSED) or row.is_disputed]
    elif path.endswith(f"/{COMPACTED}"):
        lessons = [_item(shown, item) for item in in_force(note)]
    elif stem(path) in ("_index", "README") or not _says_something(vault, note):
        lessons = []
    else:
        lessons = [_note(vault, shown, note)]
    if lessons and path != vault.queue and (fault := _fault(note)):
        lessons[0] = lessons[0]._replace(fault=f"{shown}: {fault}")
    return list(map(_with_stems, lessons))


def _says_something(vault: Vault, note: Note) -> bool:
    """A name alone may state a lesson, as in Obsidian it is the title."""
    if _text(note) or _heading(note) or working(note.properties):
        return True
    return bool(_name(note) and (note.fault or not is_made_up(note.path, vault.read(note.path))))


def _fault(note: Note) -> str:
    """Say what keeps a note's text or one of its checks from counting."""
    causes = [note.fault]
    if not note.path.endswith(f"/{COMPACTED}"):
        causes += [cause for _, cause in faults(note.properties)]
        cause = problem[1] if (problem := note.frontmatter.problem) else MISPLACED
        causes += [f"{name} does nothing, as {cause}" for name in misplaced(note.text, note.properties)]
    return next(filter(None, causes), "")


def _row(path: str, row: Row) -> Lesson:
    lesson = Lesson("approved", path, row.rule, "", row.when, [working(row.checks)], [])
    return lesson._replace(superseded=row.status != "approved", row_id=fold(row.shown_id) or str(row.line))


def _item(path: str, item: Item) -> Lesson:
    """The first sentence serves as its title."""
    title = one_line(SENTENCE_END.split(item.text, 1)[0], MAX_TITLE)
    return Lesson("compacted", path, title, item.text.removeprefix(title).strip(), "", [], sorted(item.cited))


def _note(vault: Vault, path: str, note: Note) -> Lesson:
    kind, notes = ("principle", []) if is_under(path, vault.principles) else ("feedback", [fold(stem(path))])
    title = one_line(_heading(note) or note.value("title") or _made_title(note), MAX_TITLE)
    lesson = Lesson(kind, path, title, _text(note), note.value("when"), _checks(vault, note), notes)
    return lesson._replace(
        created=str(note.created or ""),
        superseded=bool(note.successor),
        row_id=fold(note.value("queue")),
    )


def _heading(note: Note) -> str:
    return "" if NO_TITLE.fullmatch(note.heading) else note.heading


def _name(note: Note) -> str:
    """Return the words of a note's name, if they are enough to say something."""
    name = DAY.sub("", masked(stem(note.path))).strip(" -_")
    name = name if " " in name else re.sub("[-_]", " ", name)
    return name if sum(not word.isdigit() for word in words(name)) > 1 else ""


def _made_title(note: Note) -> str:
    """Title a note that has none. Its name or its opening may be the lesson, and the other the incident."""
    headings = re.findall(r"(?m)^#+ +(.*\S)", re.sub(FENCED, "", note.prose))
    name, opening = _name(note), headings[0] if len(headings) == 1 else note.summary
    if note.value("summary") or (opening and stems(name) <= stems(opening)):
        return note.value("summary") or opening
    return ": ".join(filter(None, [name, opening])) or masked(stem(note.path))


def _checks(vault: Vault, note: Note) -> list[Checks]:
    """Return a note's checks. Where a merge left two versions of them, both hold."""
    if note.fault and conflicts.has_conflict(text := vault.read(note.path)):
        sides = (Note(note.path, masked_text(conflicts.only(text, side))) for side in ("ours", "theirs"))
        return [working(side.properties) for side in sides]
    return [working(note.properties)]


def _text(note: Note) -> str:
    return (COMMENT.sub("", note.prose[: 3 * MAX_TEXT]).strip() or note.value("summary"))[:MAX_TEXT]


def _with_stems(lesson: Lesson) -> Lesson:
    title, text, when = (" ".join(sorted(stems(part))) for part in (lesson.title, lesson.text, lesson.when))
    return lesson._replace(title_stems=title, text_stems=text, when_stems=when)
