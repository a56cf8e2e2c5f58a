"""What has come up twice: corrections that came back, and decisions on one subject."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from amvault.base.paths import is_under
from amvault.base.similarity import Corpus, stems
from amvault.base.text import counted, one_line
from amvault.lessons import in_force
from amvault.lessons.queue_table import stands_behind
from amvault.upkeep.review.scope import Remarks, ReviewScope
from amvault.vault import decisions
from amvault.vault.note import Note, escaped
from amvault.vault.projects import Project, is_archived, is_raw_feedback

SAME_LESSON, SAME_SUBJECT, SAME_TITLE = 0.25, 0.2, 0.5
NEARLY_BEST = 0.6
LATELY = timedelta(days=90)  # for how long an archived correction still counts against a principle


class Taught(NamedTuple):
    """A principle or a compacted lesson."""

    note: Note
    evidence: frozenset[str]
    is_principle: bool


def came_back(scope: ReviewScope) -> Remarks:
    principles = []
    for note in scope.current:
        if is_under(note.path, scope.vault.principles):
            # Its own links count first, as its row can gain evidence later.
            of_rows = (path for row in scope.rows if stands_behind(row, note) for path in row.evidence)
            principles.append(Taught(note, frozenset(scope.links[note.path] or of_rows), True))
    repeats: dict[Taught, list[str]] = {}
    for project in scope.projects:
        for taught, path in _repeated(scope, project, principles):
            repeats.setdefault(taught, []).append(path)
    for taught in sorted(repeats, key=lambda taught: (not taught.is_principle, -len(repeats[taught]))):
        wording, times = one_line(taught.note.title, 100), counted(len(repeats[taught]), "time")
        how = "made a rule" if taught.is_principle else "compacted"
        yield (
            [taught.note.path, *repeats[taught]],
            f'The lesson "{wording}" came back {times} after it was {how}. Reword it, or give it a check.',
        )


def troubles(kind: str, scope: ReviewScope) -> Remarks:
    for trouble in scope.troubles:
        # `came_back` reports the repeats of a compacted lesson.
        if trouble.kind == kind and not (kind == "repeated" and is_archived(scope.vault, trouble.paths[0])):
            yield list(trouble.paths), trouble.message


def _compacted(project: Project) -> list[Taught]:
    paths = {note.notes[0]: note.path for note in in_force.feedback_notes(project)}
    taught = []
    for item in in_force.of_project(project):
        if item.kind == "compacted":
            note = Note(item.path, f"# {escaped(f'{item.title} {item.text}')}")
            taught.append(Taught(note, frozenset(paths[name] for name in item.notes), False))
    return taught


def _is_recent(scope: ReviewScope, note: Note) -> bool:
    if is_archived(scope.vault, note.path):
        return (note.created or date.min) >= date.today() - LATELY
    return is_raw_feedback(scope.vault, note.path)


def _repeated(scope: ReviewScope, project: Project, principles: list[Taught]) -> Iterator[tuple[Taught, str]]:
    """Yield each recent correction that is like a lesson, or like the last corrections behind one."""
    corrections = [note for note in scope.under(project, project.feedback) if _is_recent(scope, note)]
    if not corrections:
        return
    references = []
    for taught in principles + _compacted(project):
        behind = [scope.notes[path] for path in sorted(taught.evidence)[-3:] if path in scope.notes]
        references += [(taught, note) for note in (taught.note, *behind)]
    corpus = Corpus([note.titled for _, note in references] + [note.titled for note in corrections])
    for index, note in enumerate(corrections, len(references)):
        near = [(score, other) for score, other in corpus.neighbours(index, 40) if other < len(references)]
        enough = max(SAME_LESSON, near[0][0] * NEARLY_BEST if near else 0)
        alike = [references[other][0] for score, other in near if score >= enough]
        if earlier := [taught for taught in alike if _is_after(scope, note, taught)]:
            yield max(earlier, key=lambda taught: taught.is_principle), note.path


def _is_after(scope: ReviewScope, note: Note, taught: Taught) -> bool:
    if note.path in taught.evidence:
        return False
    if taught.note.created and note.created and taught.is_principle:
        return note.created >= taught.note.created
    return is_raw_feedback(scope.vault, note.path)


def conflicts(scope: ReviewScope) -> Remarks:
    pairs = [pair for project in scope.projects for pair in _conflicts(scope, project.file("decisions"))]
    return (([path], message) for _, path, message in sorted(pairs, reverse=True))


def _conflicts(scope: ReviewScope, path: str) -> Iterator[tuple[float, str, str]]:
    """Yield a score, the path and the headings for each decision and the earlier one most like it."""
    standing = decisions.standing(scope.text(path))
    titles = [stems(decision.title) for decision in standing]
    # Every decision from the trail ends in the same words, which are no subject.
    corpus = Corpus([(decision.title, decision.body.partition("Source: ")[0]) for decision in standing])
    for later, decision in enumerate(standing):
        for score, other in corpus.neighbours(later):
            shared = len(titles[later] & titles[other]) / max(len(titles[later]), len(titles[other]), 1)
            if other < later and (score >= SAME_SUBJECT or shared >= SAME_TITLE):
                first, second = one_line(standing[other].heading, 90), one_line(decision.heading, 90)
                yield score + shared, path, f'"{first}" and "{second}"'
                break
