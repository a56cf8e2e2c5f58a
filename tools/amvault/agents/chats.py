"""Chat logs: one JSON line for each message, and one file for each session, outside the vault."""

import json
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from amvault.agents import state
from amvault.core.errors import VaultError
from amvault.core.projects import find_project, named_project
from amvault.core.repository import identities, repository_id
from amvault.core.secrets import redact
from amvault.core.text import fold, printable
from amvault.core.vault import Vault

VERSION = 1
OPT_OUT = ".amvault-no-chats"
MAX_MESSAGE = 100_000


class Message(NamedTuple):
    chat: str
    time: str
    host: str
    cwd: str
    project: str | None
    role: str
    text: str


def folder() -> Path:
    return state.folder("chats")


def is_excluded(vault: Vault, cwd: Path, project: str | None) -> bool:
    """By a marker file in or above the folder, or by a project or a repository that vault.toml names."""
    if any(os.path.lexists(each / OPT_OUT) for each in (cwd, *cwd.parents)):
        return True
    if not (excluded := vault.settings["chats"]["exclude"]):
        return False
    remotes, folders = identities(cwd)
    own = {*map(repository_id, [*remotes, *folders]), fold(project or "")} - {""}
    return any(
        repository_id(name) in own or ((named := named_project(vault, name)) and named.name == project)
        for name in excluded
    )


def log(vault: Vault, chat: str, host: str, cwd: Path, role: str, text: str) -> None:
    project = found.name if (found := find_project(vault, None, cwd)) else None
    if is_excluded(vault, cwd, project):
        return
    path = folder() / f"{chat}.jsonl"
    state.forget_older(folder(), vault.settings["chats"]["keep_days"])
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    # Cut only after scrubbing, since half a key is no longer recognised.
    message = Message(
        chat, now, host, redact(printable(str(cwd))), project, role, redact(printable(text))[:MAX_MESSAGE]
    )
    state.append_line(path, json.dumps({"version": VERSION, **message._asdict()}, ensure_ascii=False))


def logs() -> list[Path]:
    """The latest first."""
    return sorted(folder().glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns, reverse=True)


def named(chat: str) -> Path:
    found = [path for path in logs() if path.stem == chat] or [path for path in logs() if chat in path.stem]
    if len(found) != 1:
        raise VaultError(
            f"{'Several chats match' if found else 'There is no chat'} {chat}. `amvault chats recent` lists them."
        )
    return found[0]


def parse(line: bytes) -> Message | None:
    """None for a line that is torn, or of a later version."""
    try:
        stored = json.loads(line)
        message = Message(*(stored[name] for name in Message._fields))
        whole = all(isinstance(value, str) for value in message._replace(project=message.project or ""))
        return message if whole and stored["version"] == VERSION else None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def read(path: Path) -> list[Message]:
    return list(filter(None, map(parse, path.read_bytes().split(b"\n"))))


def find(query: str) -> Iterator[Message]:
    """The messages that hold every word, the latest chat first."""
    wanted = fold(query).split()
    # JSON may escape any other character, so only these can rule a line out unparsed.
    plain = [
        word.encode()
        for word in wanted
        if word.isascii() and word.isprintable() and not set(word) & set('"\\/')
    ]
    for path in logs():
        data = path.read_bytes()
        lowered = data.lower()
        if not all(word in lowered for word in plain):
            continue
        for line, low in zip(data.split(b"\n"), lowered.split(b"\n"), strict=True):
            if all(word in low for word in plain) and (message := parse(line)):
                text = fold(message.text)
                if all(word in text for word in wanted):
                    yield message
