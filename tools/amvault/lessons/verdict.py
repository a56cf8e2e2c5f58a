"""Judging a tool call by the checks of the lessons in force."""

from functools import cache
from typing import Literal, NamedTuple

from amvault.base.cache import digest
from amvault.calls.tool_call import ToolCall
from amvault.lessons import in_force
from amvault.lessons.acts import Act, acts_of
from amvault.lessons.checks import ASK, BEFORE, CHECKS, MUST, NEVER, Checks
from amvault.lessons.debts import AFRESH, Debt, has_debt
from amvault.lessons.lesson import Lesson
from amvault.lessons.matching import met
from amvault.lessons.session import Session, since_last
from amvault.vault.projects import Project, Workplace
from amvault.vault.vault import Vault

MAX_LESSONS = 3  # in one verdict
TURNS, PROMPT = "turns", "prompt"  # the session's events of the person's messages, and of denied calls
IN_FULL = "in-full"  # how an agent has got a lesson that needs no reminder

Outcome = Literal[
    "stopped",
    "exception",  # The agent has repeated a stopped call, so the person is asked.
    "asked",
    "ask-first",  # The host cannot ask, so the agent must.
    "held",  # once, to give a lesson
    "told",  # The lesson goes along with the call.
    "allowed",
]
DENIALS = ("stopped", "ask-first", "held")  # the outcomes with which the call does not run


class Abilities(NamedTuple):
    """What a host lets a hook do besides denying a call."""

    can_ask: bool = True
    can_tell: bool = True


class Hit(NamedTuple):
    lesson: Lesson
    verb: str
    reason: str  # the check that matched, or what is owed
    is_command: bool = True


class Verdict(NamedTuple):
    outcome: Outcome
    hits: list[Hit]
    too_slow: list[Lesson]  # those with an expression that ran out of time


def judge(vault: Vault, active: Workplace, call: ToolCall, session: Session, host: Abilities) -> Verdict:
    """Decide what becomes of a call, and note in the session what later verdicts need to know."""
    trial = _Trial(vault, session)
    for act in acts_of(vault, active, call):
        trial.add(act)
    outcome, hits = _decided(trial.hits, call, session, host)
    if outcome not in DENIALS:
        # The person may yet refuse a call that they are asked about.
        is_sure = outcome in ("allowed", "told")
        session.note(*(event for debt in trial.debts.values() for event in debt.events(may_open=is_sure)))
    return Verdict(outcome, hits, trial.too_slow)


class _Trial:
    """The checks that the acts of one call meet, and what the call would do to the session's debts."""

    def __init__(self, vault: Vault, session: Session) -> None:
        self.session = session
        self.hits: list[Hit] = []
        self.debts: dict[str, Debt] = {}
        self.too_slow: list[Lesson] = []
        self._checked = cache(lambda name: in_force.with_checks(vault, name and Project(vault, name)))

    def add(self, act: Act) -> None:
        for lesson in self._checked(act.place.project and act.place.project.name):
            try:
                for checks in lesson.checks if lesson not in self.too_slow else ():
                    for name, pattern in met(checks, act):
                        self.hits.append(Hit(lesson, CHECKS[name].verb, f"{name}: {pattern}", bool(act.run)))
                    if has_debt(checks):
                        self._account(lesson, checks, act)
            except TimeoutError:
                self.too_slow.append(lesson)

    def _account(self, lesson: Lesson, checks: Checks, act: Act) -> None:
        debt = Debt(lesson, checks, act.place, self.session)
        debt = self.debts.setdefault(debt.name, debt)
        if debt.is_due_at(act):
            if owed := debt.owed():
                self.hits.append(Hit(lesson, MUST, " and ".join(owed)))
            debt.new.append(AFRESH)
        debt.follow(act)


def _decided(hits: list[Hit], call: ToolCall, session: Session, host: Abilities) -> tuple[Outcome, list[Hit]]:
    if not hits:
        return "allowed", []
    turns, attempt = session.values(TURNS), digest(call.script or repr(call.writes or call.runs[0].words))
    if denying := _of(hits, NEVER, MUST):
        if host.can_ask and attempt in since_last(PROMPT, turns):
            return "exception", denying
        session.note((TURNS, attempt))
        return "stopped", denying
    if asking := _of(hits, ASK):
        if host.can_ask:
            return "asked", asking
        # Once the person has answered, the same call goes through one time.
        if since_last(f"ask-{attempt}", turns).count(PROMPT) != 1 or f"ask-{attempt}" not in since_last(
            attempt, turns
        ):
            session.note((TURNS, f"ask-{attempt}"))
            return "ask-first", asking
        session.note((TURNS, attempt))
    reminders = _of([hit for hit in hits if not session.remembers(IN_FULL, hit.lesson)], BEFORE)
    if not reminders:
        return "allowed", []
    is_noted = session.note_given(IN_FULL, (hit.lesson.title for hit in reminders))
    # A call that is held back without a note of it would be held back for ever.
    is_held = is_noted and (not host.can_tell or any(hit.is_command for hit in reminders))
    return "held" if is_held else "told", reminders


def _of(hits: list[Hit], *verbs: str) -> list[Hit]:
    """Return the first hit of each lesson that has one of these verbs."""
    first: dict[str, Hit] = {}
    for hit in hits:
        if hit.verb in verbs:
            first.setdefault(hit.lesson.title, hit)
    return list(first.values())[:MAX_LESSONS]
