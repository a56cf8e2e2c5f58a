"""The nightly distill, in PEEK's three stages: a model distils, a model maps, and code evicts."""

import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from amvault.agents import chats, state
from amvault.agents.chats import Message
from amvault.agents.distill import stages
from amvault.agents.distill.gate import Gate
from amvault.agents.distill.memory_map import MemoryMap, Revision
from amvault.agents.distill.model import Model, ModelError
from amvault.agents.distill.routing import propose
from amvault.core import files
from amvault.core.errors import VaultError
from amvault.core.projects import Project, find_project, named_project
from amvault.core.text import counted
from amvault.core.vault import Vault
from amvault.memory.change import Change
from amvault.memory.write import apply, locked

VERSION = 1
CALLS_PER_BATCH = 2


class Pending(NamedTuple):
    number: int  # of the message in its chat
    message: Message


class Night(NamedTuple):
    change: Change
    chats: list[str]
    calls: int
    failures: list[str]
    waiting: int  # chats


def distill(vault: Vault, command: str, *, dry_run: bool = False) -> Night:
    settings = vault.settings["distill"]
    if settings["max_calls"] < CALLS_PER_BATCH or settings["max_input"] < stages.MIN_INPUT:
        raise VaultError(
            f"vault.toml: [distill] needs max_calls of {CALLS_PER_BATCH} and max_input of {stages.MIN_INPUT} at least."
        )
    model, gate = Model(command or settings["command"], settings["timeout"]), Gate(vault)
    with locked(vault, "distill", 0):
        if not dry_run:
            state.forget_older(chats.folder(), vault.settings["chats"]["keep_days"])
        progress = Progress()
        queues = _unprocessed(vault, gate, progress)
        revisions: dict[str, list[Revision]] = {}
        failures, done = [], set()
        turns = deque(queues)
        # The projects take turns, so that a busy one cannot use up every night's calls.
        while turns and model.calls + CALLS_PER_BATCH <= settings["max_calls"]:
            project = Project(vault, name := turns.popleft())
            present = MemoryMap(vault.read(project.file("distilled")))
            for revision in revisions.get(name, []):
                present.revise(revision)
            try:
                revision, taken = stages.run(
                    model, gate, present, [each.message for each in queues[name]], vault
                )
            except ModelError as error:
                failures.append(f"{name}: {error}")
                continue
            revisions.setdefault(name, []).append(revision)
            for number, message in queues[name][:taken]:
                progress.mark(message.chat, number)
                done.add(message.chat)
            del queues[name][:taken]
            turns += [name] * bool(queues[name])
        change, _ = apply(
            vault, lambda change: _write(change, revisions, len(done)), agent="distill", dry_run=dry_run
        )
        if done and not dry_run:
            progress.save()
    waiting = {each.message.chat for queue in queues.values() for each in queue}
    return Night(change, sorted(done), model.calls, failures, len(waiting))


class Progress:
    """Which messages of each chat are distilled. It lies with the chats, and goes when they do."""

    def __init__(self) -> None:
        self.file = chats.folder().with_name("distilled.json")
        try:
            stored = json.loads(self.file.read_bytes())["chats"]
            self.done = {
                chat: {number for start, end in spans for number in range(start, end)}
                for chat, spans in stored.items()
            }
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            self.done = {}

    def mark(self, chat: str, number: int) -> None:
        self.done.setdefault(chat, set()).add(number)

    def save(self) -> None:
        kept = {path.stem for path in chats.logs()}
        spans = {chat: list(_spans(numbers)) for chat, numbers in self.done.items() if chat in kept}
        files.replace(self.file, json.dumps({"version": VERSION, "chats": spans}).encode(), 0o600)


def _spans(numbers: set[int]) -> Iterator[tuple[int, int]]:
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    ends = sorted(number + 1 for number in numbers if number + 1 not in numbers)
    return zip(starts, ends, strict=True)


def _unprocessed(vault: Vault, gate: Gate, progress: Progress) -> dict[str, list[Pending]]:
    """By project, the oldest first. A chat outside every project waits until it has one."""
    owners: dict[tuple[str, str | None], str | None] = {}
    queues: dict[str, list[Pending]] = {}
    for path in reversed(chats.logs()):
        for number, message in enumerate(chats.read(path)):
            if number in progress.done.get(path.stem, ()):
                continue
            if (place := (message.cwd, message.project)) not in owners:
                project = (message.project and named_project(vault, message.project)) or find_project(
                    vault, None, Path(message.cwd)
                )
                owners[place] = (
                    project.name if project and gate.admits_project(project, Path(message.cwd)) else None
                )
            if (name := owners[place]) and not gate.denies(message.text):
                queues.setdefault(name, []).append(Pending(number, message._replace(chat=path.stem)))
    return queues


def _write(change: Change, revisions: dict[str, list[Revision]], chat_count: int) -> None:
    """Played again on the files as they are now, since the human may have edited them while the model ran."""
    change.summary = f"Distill {counted(chat_count, 'chat')}"
    general = []
    for name, own in revisions.items():
        project = Project(change.vault, name)
        memory = MemoryMap.opened(change, project)
        for revision in own:
            memory.revise(revision)
        memory.evict(change.vault.settings["budgets"]["distilled"])
        memory.save(change, project)
        general += [(project, edit.text) for revision in own for edit in revision.edits if edit.general]
    propose(change, general)
