"""What the hooks remember of one session: which lessons it has met, and whether it was nudged."""

import re
import time
from functools import cached_property
from hashlib import sha256
from itertools import takewhile
from pathlib import Path

from amvault.base import files, user_state
from amvault.vault.projects import Project
from amvault.vault.vault import Vault

LONG_SESSION = 8  # turns
KEEP_DAYS = 30
HOW_TO_SAVE = (
    "Title it with the lesson, say when it applies, and add a check if one fits (the save "
    "tool, or `amvault new feedback TITLE --body TEXT --when WORDS`). Outside a project, name or start one."
)
NUDGE = (
    "amvault: before you finish: if the human corrected you, or you settled something that the next agent "
    f"should know, save it now. If not, just stop. {HOW_TO_SAVE}"
)
HOSTS_NOTICE = (
    r"\s*(?:<system-reminder>\s*)?(?:\[SYSTEM NOTIFICATION|<(?:task|subagent|system)[-_]notification)"
)
REMINDER = f"amvault: if this message corrects you, save it as feedback. {HOW_TO_SAVE}"


def is_the_humans(prompt: str) -> bool:
    """Tell a person's words from our own nudge and a host's notices, which arrive as prompts too."""
    return NUDGE[:40] not in prompt and not re.match(HOSTS_NOTICE, prompt)


class Session:
    """The events of one conversation. Without a host's id, they last only as long as this process."""

    def __init__(self, host: str = "", session_id: str = "") -> None:
        self.id = session_id and f"{host}-{sha256(session_id.encode(errors='replace')).hexdigest()[:10]}"

    @cached_property
    def file(self) -> Path:
        return user_state.folder("sessions") / self.id

    @cached_property
    def events(self) -> list[tuple[str, int]]:
        """Each event's name and time, the oldest first."""
        try:
            text = self.file.read_text("utf-8", "replace") if self.id else ""
        except OSError:
            return []
        return [(event, int(moment)) for event, moment in re.findall(r"^(\w+) (\d+)$", text, re.MULTILINE)]

    def note(self, event: str) -> bool:
        """Add an event, and tell whether that worked."""
        moment, is_new = time.time_ns(), not self.events
        self.events.append((event, moment))
        try:
            if self.id and is_new:
                user_state.forget_older(self.file.parent, KEEP_DAYS)
            if self.id:
                user_state.append_line(self.file, f"{event} {moment}")
        except OSError:
            return False
        return True

    def is_first(self, event: str) -> bool:
        """Note an event, and tell whether it is new. If it cannot be noted, it never counts as new."""
        return not self.has(event) and self.note(event)

    def lost_context(self) -> bool:
        """Tell whether the session was compacted since it was last given the start context."""
        turns = [event for event, _ in self.events if event in ("start", "compact")]
        return bool(turns) and turns[-1] == "compact"

    def has(self, event: str) -> bool:
        """Tell whether something has happened that the agent can still remember."""
        latest_first = (name for name, _ in reversed(self.events))
        return event in takewhile(lambda name: name != "compact", latest_first)

    @property
    def was_nudged(self) -> bool:
        return self.file.with_suffix(".nudged").exists()

    def claim_nudge(self, vault: Vault, project: Project | None) -> bool:
        """Tell whether to nudge, once at most: after a correction or many turns, with nothing saved."""
        events = self.events
        corrections = [moment for event, moment in events if event == "correction"]
        is_long = project and sum(event == "stop" for event, _ in events) >= LONG_SESSION
        if not corrections and not is_long:
            return False
        since = corrections[-1] if corrections else events[0][1]
        stamps = files.list_notes(
            vault.root, project.folder if project else vault.folders["projects"]
        ).values()
        if any(stamp.modified >= since for stamp in stamps):
            return False
        try:
            self.file.with_suffix(".nudged").touch(0o600, exist_ok=False)
        except OSError:
            return False
        return True
