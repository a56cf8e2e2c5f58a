"""Judging a tool call by the checks of the lessons in force."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from amvault.base.cache import digest
from amvault.calls.tool_call import ToolCall
from amvault.lessons import in_force
from amvault.lessons.acts import Act, acts_of
from amvault.lessons.checks import BEFORE, CHECKS, NEVER, Checks
from amvault.lessons.lesson import Lesson
from amvault.lessons.session import Session
from amvault.lessons.subjects import file, text
from amvault.vault.projects import MEMORY, Project, Workplace
from amvault.vault.vault import Vault

MAX_LESSONS = 3  # in one verdict


class Verdict(NamedTuple):
    outcome: Literal["stopped", "asked", "reminded", "allowed"]
    lessons: list[Lesson]


def judge(vault: Vault, active: Workplace, call: ToolCall, session: Session, can_ask: bool) -> Verdict:
    """Decide what becomes of a call, and note in the session what the next verdict needs to know."""

    @cache
    def checked(project: str | None) -> list[Lesson]:
        return in_force.with_checks(vault, Project(vault, project) if project else None)

    met: dict[str, dict[str, Lesson]] = {NEVER: {}, BEFORE: {}}
    for act in acts_of(vault, active, call):
        for lesson in checked(act.place.project and act.place.project.name):
            for checks in lesson.checks:
                for verb in _verbs_met(checks, act):
                    met[verb].setdefault(lesson.title, lesson)
    if broken := list(met[NEVER].values())[:MAX_LESSONS]:
        attempt = f"denied_{digest(call.script or repr(call.writes))}"
        if can_ask and session.has(attempt):
            return Verdict("asked", broken)
        session.note(attempt)
        return Verdict("stopped", broken)
    reminding = list(met[BEFORE].values())[:MAX_LESSONS]
    new = [lesson for lesson in reminding if session.is_first(f"held_{lesson.names[0]}")]
    return Verdict("reminded" if new else "allowed", new)


def _verbs_met(checks: Checks, act: Act) -> Iterator[str]:
    for name, patterns in checks.items():
        verb, subject, _ = CHECKS[name]
        if verb and subject.first_match(patterns, act) and (subject is not text or _is_in(checks, name, act)):
            yield verb


def _is_in(checks: Checks, name: str, act: Act) -> bool:
    """Tell whether a check on a text covers this file. Memory may quote the text, unless it is named."""
    if narrowed := checks.get(f"{name}_in"):
        return bool(file.first_match(narrowed, act))
    return not act.file.startswith(f"{MEMORY}/")
