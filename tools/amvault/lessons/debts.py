"""What a session owes under the checks that require a command or an edit."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from amvault.base import git
from amvault.base.cache import digest
from amvault.lessons import in_force
from amvault.lessons.acts import Act
from amvault.lessons.checks import Checks
from amvault.lessons.lesson import Lesson
from amvault.lessons.matching import holds
from amvault.lessons.session import Event, Session, since_last
from amvault.lessons.subjects import command, file
from amvault.vault.projects import Project, Workplace
from amvault.vault.vault import Vault

# The values of a debt's events. A command that was run is noted by its pattern's hash.
OPENED, EDITED, AFRESH, SENT_BACK = "opened", "edited", "afresh", "sent-back"
PLACE = "debts-in"


class Debt:
    """The account of one set of checks in one project."""

    def __init__(self, lesson: Lesson, checks: Checks, place: Workplace, session: Session) -> None:
        self.lesson, self.checks, self.place = lesson, checks, place
        owner = place.project.name if place.project else place.root
        self.name = "debt-" + digest(f"{owner} {checks}")
        self.history = since_last(AFRESH, session.values(self.name))
        self.new: list[str] = []  # what the call that is being judged would add

    def owed(self) -> list[str]:
        """Return what is still to do, such as "run `npm test`"."""
        history = since_last(AFRESH, self.history + self.new)
        if OPENED not in history:
            return []
        runs, edits, ran = (
            self.checks.get("must_run", []),
            self.checks.get("must_edit", []),
            since_last(OPENED, history),
        )
        owed = []
        if runs and not any(all(digest(part) in ran for part in command.parts(item)) for item in runs):
            owed.append(f"run {' or '.join(f'`{item}`' for item in runs)}")
        if edits and EDITED not in history and not self._git_shows_an_edit():
            owed.append(f"change {' or '.join(f'`{item}`' for item in edits)}")
        return owed

    def _git_shows_an_edit(self) -> bool:
        try:
            return any(
                file.matches_file(self.checks["must_edit"], path) for path in git.uncommitted(self.place.root)
            )
        except git.GitError:
            return False

    def is_due_at(self, act: Act) -> bool:
        """Tell whether an act is one of the commands that need the debt paid."""
        return (
            "due" in self.checks and holds(self.checks, "due", act) and holds(self.checks, "on_branch", act)
        )

    def follow(self, act: Act) -> None:
        """Take account of an act that pays or opens the debt."""
        if act.run:
            parts = (part for item in self.checks.get("must_run", ()) for part in command.parts(item))
            self.new += [digest(part) for part in parts if command.is_run_by(part, act.run)]
            return
        if file.first_match(self.checks.get("must_edit", []), act):
            self.new.append(EDITED)
        if self._is_opened_by(act):
            self.new.append(OPENED)

    def _is_opened_by(self, act: Act) -> bool:
        assert act.write
        is_covered = (
            holds(self.checks, "after_edit", act) if "after_edit" in self.checks else not act.is_in_vault
        )
        # Where the output of the required command goes, as in `npm test | tee out.txt`, is no new edit.
        is_its_output = (
            self.new
            and self.new[-1] not in (OPENED, EDITED)
            and not act.write.content
            and not act.write.unlinks
            and not git.is_committed(act.place.root, act.file)
        )
        removes_nothing = act.write.unlinks and not act.write.content and not os.path.lexists(act.write.path)
        if (
            not is_covered
            or is_its_output
            or removes_nothing
            or act.file.startswith(".git/")
            or not holds(self.checks, "file_is", act)
        ):
            return False
        # A debt that is open, with nothing paid since, needs no question to git.
        return (self.history + self.new)[-1:] == [OPENED] or not git.ignored_among(act.place.root, [act.file])

    def events(self, *, may_open: bool) -> Iterator[Event]:
        """Yield what to note in the session once the call goes ahead."""
        for value in self.new:
            if may_open or value not in (OPENED, AFRESH):
                yield self.name, value
        if may_open and OPENED in self.new:
            yield PLACE, json.dumps([self.place.project and self.place.project.name, str(self.place.root)])


def has_debt(checks: Checks) -> bool:
    return "must_run" in checks or "must_edit" in checks


def at_turns_end(vault: Vault, session: Session) -> list[Debt]:
    """Return the debts for which the agent is to be sent back now, and note that it was."""
    unpaid: dict[str, Debt] = {}
    for stored in dict.fromkeys(session.values(PLACE)):
        with suppress(ValueError):  # A line may be torn.
            name, root = json.loads(stored)
            place = Workplace(name and Project(vault, name), Path(root))
            for lesson in in_force.with_checks(vault, place.project):
                for checks in filter(has_debt, lesson.checks):
                    debt = Debt(lesson, checks, place, session)
                    is_new = "due" not in checks and SENT_BACK not in since_last(OPENED, debt.history)
                    if is_new and debt.owed() and holds(checks, "on_branch", Act(place)):
                        unpaid.setdefault(debt.name, debt)
    return list(unpaid.values()) if session.note(*((name, SENT_BACK) for name in unpaid)) else []
