"""The lessons that do not work as meant: often overridden, at odds with another, or said twice."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import combinations
from typing import NamedTuple

from amvault.base.similarity import Corpus
from amvault.base.text import counted
from amvault.lessons import in_force
from amvault.lessons.history import OVERRIDDEN, STOPPED, Tally
from amvault.lessons.lesson import Lesson
from amvault.lessons.likeness import CERTAIN, TITLE_WEIGHT, are_opposite
from amvault.lessons.matching import forbids_what_is_required
from amvault.vault.projects import Project, list_projects
from amvault.vault.vault import Vault

OFTEN = 3  # exceptions, if they are also half of a lesson's stops
LATELY = timedelta(days=90)


class Trouble(NamedTuple):
    kind: str  # "overridden", "contradiction" or "repeated"
    paths: tuple[str, ...]
    message: str


def find(vault: Vault) -> list[Trouble]:
    tally, found = Tally(), []
    for project in (None, *list_projects(vault)):
        checked = in_force.with_checks(vault, project)
        found += [
            *_overridden(checked, tally),
            *_contradictions(checked),
            *(_repeated(project) if project else ()),
        ]
    return list(dict.fromkeys(found))


def _overridden(lessons: list[Lesson], tally: Tally) -> Iterator[Trouble]:
    for lesson in lessons:
        exceptions, stops = tally.of(OVERRIDDEN, lesson), tally.of(STOPPED, lesson)
        if exceptions >= OFTEN and 2 * exceptions >= stops:
            times = f"after {exceptions} of the check's {counted(stops, 'stop')}"
            advice = (
                "The lesson's check may stop too much. "
                "To add an exception, give the lesson the property `unless`."
            )
            yield Trouble(
                "overridden",
                (lesson.path,),
                f'The lesson "{lesson.title}" is often overridden: '
                f"an agent asked you for an exception {times}. {advice}",
            )


def _contradictions(lessons: list[Lesson]) -> Iterator[Trouble]:
    for one, other in combinations(lessons, 2):
        pairs = [(first, second) for first in one.checks for second in other.checks]
        is_stuck = any(
            forbids_what_is_required(*pair) or forbids_what_is_required(*pair[::-1]) for pair in pairs
        )
        if is_stuck or (one.is_enforced and other.is_enforced and are_opposite(one.title, other.title)):
            has_rule = one.is_global != other.is_global
            advice = (
                (
                    "Withdraw one of the two, "
                    "or exempt this project by naming it in the rule's property `not_in`."
                )
                if has_rule
                else "Withdraw one of the two lessons, or make its check apply in fewer cases."
            )
            message = f'The checks of "{one.title}" and "{other.title}" contradict each other. {advice}'
            yield Trouble("contradiction", (one.path, other.path), message)


def _repeated(project: Project) -> Iterator[Trouble]:
    """Yield each recent correction that tells a new incident of an earlier lesson."""
    notes = sorted(
        in_force.all_notes(project), key=lambda note: (note.created, not note.superseded, note.path)
    )
    recent = [
        at
        for at, note in enumerate(notes)
        if not note.superseded and note.created >= str(date.today() - LATELY)
    ]
    corpus = Corpus([(note.title, "") for note in notes] if recent else [], title_weight=TITLE_WEIGHT)
    for at in recent:
        for score, other in corpus.neighbours(at, 4):
            first, again = notes[other], notes[at]
            is_new_incident = again.text != first.text or not first.superseded
            if (
                other < at
                and score >= CERTAIN
                and is_new_incident
                and not are_opposite(first.title, again.title)
            ):
                advice = (
                    ""
                    if again.checks or first.checks
                    else " Consider adding a check to the lesson, which stops or reminds the agent."
                )
                message = f'The lesson "{first.title}" had to be repeated, as "{again.title}".{advice}'
                yield Trouble("repeated", (first.path, again.path), message)
                break
