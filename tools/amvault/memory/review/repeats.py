"""What has come up twice: corrections that came back, and decisions on one subject."""

from datetime import date

from amvault.core.note import Note, escaped
from amvault.core.projects import Project, is_archived, is_raw_feedback
from amvault.core.queue import stands_behind
from amvault.core.text import counted, one_line
from amvault.core.vault import is_under
from amvault.memory import compact, decisions
from amvault.memory.read_order import DROPPED
from amvault.memory.review.shelf import Findings, Shelf
from amvault.memory.similarity import Corpus, stems

SAME_LESSON = SAME_SUBJECT = 0.3
LATELY = 90  # days for which an archived correction still counts against a principle

# A lesson in force: its file, its wording, and the notes that it was drawn from.
Taught = tuple[str, Note, frozenset[str]]


def came_back(shelf: Shelf) -> Findings:
    principles = [
        _taught(shelf, note) for note in shelf.current if is_under(note.path, shelf.vault.principles)
    ]
    returns: dict[Taught, list[str]] = {}
    for project in shelf.projects:
        for taught, path in _returns(shelf, project, principles):
            returns.setdefault(taught, []).append(path)
    ranked = sorted(returns.items(), key=lambda item: (item[0] not in principles, -len(item[1])))
    for taught, paths in ranked:
        how = "graduated" if taught in principles else "compacted"
        wording = one_line(taught[1].title, 100)
        yield [taught[0], *paths], f'"{wording}" came back {counted(len(paths), "time")} after it was {how}.'


def _taught(shelf: Shelf, principle: Note) -> Taught:
    """A row can gain evidence after it graduates, so the principle's own links say what came before."""
    evidence = shelf.links[principle.path] or {
        path for row in shelf.rows if stands_behind(row, principle) for path in row.evidence
    }
    return principle.path, principle, frozenset(evidence)


def _returns(shelf: Shelf, project: Project, principles: list[Taught]) -> list[tuple[Taught, str]]:
    vault, today = shelf.vault, date.today()
    corrections = [
        note
        for note in shelf.under(project, project.feedback)
        if is_raw_feedback(vault, note.path)
        or (is_archived(vault, note.path) and (today - (note.created or date.min)).days <= LATELY)
    ]
    compacted = DROPPED.sub("", shelf.notes.get(project.compacted, Note("", "")).whole)
    lessons = [
        (project.compacted, Note("", f"# {escaped(text)}"), frozenset(cited))
        for text, cited in (
            compact.lessons_in(shelf.view, project.compacted, compacted) if corrections else []
        )
    ]
    # A correction is compared with a lesson's wording, and with the earlier corrections behind it.
    references = [
        (taught, note)
        for taught in [*principles, *lessons]
        for note in [
            taught[1],
            *(shelf.notes[path] for path in sorted(taught[2])[-3:] if path in shelf.notes),
        ]
    ]
    corpus = Corpus([*(note for _, note in references), *corrections])
    found = []
    for index, note in enumerate(corrections, len(references)):
        near = [
            (score, references[other][0])
            for score, other in corpus.neighbours(index, 40)
            if other < len(references)
        ]
        later = [
            taught
            for score, taught in near
            if score >= max(SAME_LESSON, near[0][0] * 0.6)
            and _is_after(shelf, note, taught, taught in principles)
        ]
        if later:
            found.append((min(later, key=lambda taught: taught not in principles), note.path))
    return found


def _is_after(shelf: Shelf, note: Note, taught: Taught, is_principle: bool) -> bool:
    if note.path in taught[2]:
        return False
    if is_principle and taught[1].created and note.created:
        return note.created >= taught[1].created
    return is_raw_feedback(shelf.vault, note.path)


def conflicts(shelf: Shelf) -> Findings:
    found = []
    for project in shelf.projects:
        path = project.file("decisions")
        standing = [
            each for each in decisions.read(shelf.notes.get(path, Note("", "")).whole) if not each.superseded
        ]
        corpus, subjects = (
            Corpus([each.as_note(path) for each in standing]),
            [stems(each.title) for each in standing],
        )
        for index, later in enumerate(standing):
            for score, other in corpus.neighbours(index):
                shared = len(subjects[index] & subjects[other]) / max(
                    len(subjects[index]), len(subjects[other]), 1
                )
                if other < index and (score >= SAME_SUBJECT or shared >= 0.5):
                    headings = (one_line(each.heading, 90) for each in (standing[other], later))
                    found.append((score + shared, path, '"{}" and "{}"'.format(*headings)))
                    break
    yield from (([path], message) for _, path, message in sorted(found, reverse=True))
