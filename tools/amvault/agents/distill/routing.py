"""A lesson that two projects have taught goes to the queue. Code finds it, so no model sees both."""

from contextlib import suppress

from amvault.agents.distill.memory_map import MemoryMap
from amvault.core.errors import Refused
from amvault.core.note import Note, escaped
from amvault.core.projects import Project, list_projects, project_of
from amvault.memory import lessons, queue
from amvault.memory.change import Change
from amvault.memory.masked import masked_note
from amvault.memory.similarity import Corpus


def propose(change: Change, general: list[tuple[Project, str]]) -> None:
    if not general:
        return
    vault, summary = change.vault, change.summary
    taught = [_line(project.file("distilled"), text) for project, text in general]
    for project in list_projects(vault):
        if vault.relative(path := project.file("distilled")):
            taught += [_line(path, text) for text in MemoryMap(change.read(path).text).wordings()]
    newest = sorted(
        lessons.corrections(vault, change.listing.files), key=lambda path: path.rpartition("/")[2]
    )
    taught += [
        note for path in newest[-lessons.MAX_HINT_NOTES :] if not (note := masked_note(vault, path)).successor
    ]
    corpus = Corpus(taught)
    for index, (project, text) in enumerate(general):
        alike = [
            taught[other].path for score, other in corpus.neighbours(index, 40) if score >= lessons.CERTAIN
        ]
        if others := [
            path for path in alike if project_of(vault, path) != project.name and change.exists(path)
        ]:
            # The human may have rejected it, which the queue refuses and which is no fault of this run.
            with suppress(Refused):
                _enqueue(change, text, [project.file("distilled"), *others[:3]])
    change.summary = summary


def _line(path: str, text: str) -> Note:
    return Note(path, f"# {escaped(text)}")


def _enqueue(change: Change, rule: str, evidence: list[str]) -> None:
    """A row in other words is the same row."""
    rows = queue.load(change).rows
    evidence = [path for path in dict.fromkeys(evidence) if change.exists(path)]
    best = next(Corpus([_line("", rule), *(_line("", row.rule) for row in rows)]).neighbours(0), None)
    if not best or best[0] < lessons.CERTAIN:
        change.notices.append(f"Proposed a rule for you to judge: {queue.add(change, rule, evidence).id}")
    elif rows[best[1] - 1].status == "watching":
        queue.bump(change, rows[best[1] - 1].id, evidence)
