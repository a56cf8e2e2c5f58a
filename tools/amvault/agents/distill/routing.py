"""A lesson that two projects have taught goes to the queue. Code finds it, so no model sees both."""

from contextlib import suppress

from amvault.agents.distill.memory_map import MemoryMap
from amvault.core.errors import Refused
from amvault.core.note import Note, escaped
from amvault.core.projects import Project, list_projects, project_of
from amvault.core.vault import stem
from amvault.memory import lessons, queue
from amvault.memory.change import Change
from amvault.memory.masked import masked_note
from amvault.memory.similarity import Corpus


def propose(change: Change, general: list[tuple[Project, str]]) -> None:
    if not general:
        return
    vault, summary = change.vault, change.summary
    taught = [_line(project.file("distilled"), text) for project, text in general] + _taught(change)
    corpus = Corpus(taught)
    for index, (project, text) in enumerate(general):
        near = corpus.neighbours(index, 40)
        alike = [taught[other].path for score, other in near if score >= lessons.CERTAIN]
        others = [path for path in alike if project_of(vault, path) != project.name and change.exists(path)]
        if others:
            # The human may have rejected it, which the queue refuses and which is no fault of this run.
            with suppress(Refused):
                _enqueue(change, text, [project.file("distilled"), *others[:3]])
    change.summary = summary


def _taught(change: Change) -> list[Note]:
    """Every project's distilled lines, and the latest corrections."""
    vault = change.vault
    distilled = filter(vault.relative, (project.file("distilled") for project in list_projects(vault)))
    lines = [_line(path, text) for path in distilled for text in MemoryMap(change.read(path).text).wordings()]
    corrections = sorted(lessons.corrections(vault, change.listing.files), key=stem)
    notes = (masked_note(vault, path) for path in corrections[-lessons.MAX_HINT_NOTES :])
    return lines + [note for note in notes if not note.successor]


def _line(path: str, text: str) -> Note:
    return Note(path, f"# {escaped(text)}")


def _enqueue(change: Change, rule: str, evidence: list[str]) -> None:
    """A row in other words is the same row."""
    rows = queue.load(change).rows
    evidence = [path for path in dict.fromkeys(evidence) if change.exists(path)]
    corpus = Corpus([*(_line("", row.rule) for row in rows), _line("", rule)])
    score, nearest = next(corpus.neighbours(len(rows)), (0.0, 0))
    if score < lessons.CERTAIN:
        change.notices.append(f"Proposed a rule for you to judge: {queue.add(change, rule, evidence).id}")
    elif rows[nearest].status == "watching":
        queue.bump(change, rows[nearest].id, evidence)
