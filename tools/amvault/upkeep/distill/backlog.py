"""The messages that are not distilled yet. The record lies with the chats, and goes when they do."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from amvault.agents import chat_log
from amvault.agents.chat_log import Message
from amvault.agents.hosts.host import Host
from amvault.base import files
from amvault.base.secrets import masked
from amvault.base.text import printable
from amvault.upkeep.distill.privacy import PrivacyFilter
from amvault.vault.projects import find_project, named_project

VERSION = 1


class Pending(NamedTuple):
    log: str
    number: int
    message: Message


class Backlog:
    def __init__(self, privacy: PrivacyFilter) -> None:
        self.privacy = privacy
        self.file = chat_log.folder().with_name("distilled.json")
        self.done: dict[str, set[int]] = {}
        self.chats_read: set[str] = set()  # in this run, wholly or in part
        self.by_project: dict[str, list[Pending]] = {}  # the oldest first
        stored, project_of = self._stored(), cache(self._project_of)
        for path in reversed(chat_log.logs()):
            if not (messages := chat_log.read(path)):
                continue
            chat = masked(path.stem)
            # A session that is resumed after its log has expired begins a new log of the same name.
            log = f"{chat} {masked(messages[0].time)}"
            self.done[log] = stored.get(log, set())
            for number, message in enumerate(messages):
                name = None if number in self.done[log] else project_of(message.project, message.cwd)
                if (
                    name
                    and Host("").typed({"prompt": message.text}) is not None
                    and not privacy.denies(message.text)
                ):
                    pending = Pending(log, number, message._replace(chat=chat))
                    self.by_project.setdefault(name, []).append(pending)

    def _project_of(self, name: str | None, cwd: str) -> str | None:
        """Return the project of a message, or None if it has none yet or is kept private."""
        vault, folder = self.privacy.vault, Path(printable(cwd))
        project = named_project(vault, name) if name else None
        if not project and folder.is_absolute():
            project = find_project(vault, None, folder)
        if not project or self.privacy.denies(f"{project.name} {project.title}"):
            return None
        return None if chat_log.is_excluded(vault, folder, project.name) else project.name

    def finish(self, project: str, count: int) -> None:
        for log, number, message in self.by_project[project][:count]:
            self.done[log].add(number)
            self.chats_read.add(message.chat)
        del self.by_project[project][:count]

    def _stored(self) -> dict[str, set[int]]:
        try:
            stored = json.loads(self.file.read_bytes())["chats"]
            return {log: set().union(*(range(*span) for span in stored[log])) for log in stored}
        except (OSError, ValueError, LookupError, TypeError):
            return {}

    def save(self) -> None:
        spans = {log: _spans(numbers) for log, numbers in self.done.items() if numbers}
        files.replace(self.file, json.dumps({"version": VERSION, "chats": spans}).encode(), 0o600)


def _spans(numbers: set[int]) -> list[tuple[int, int]]:
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    ends = sorted(number + 1 for number in numbers if number + 1 not in numbers)
    return list(zip(starts, ends, strict=True))
