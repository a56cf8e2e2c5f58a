"""The model: the user's own agent command, given a prompt on standard input."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from amvault.agents import child_process
from amvault.agents.hooks.events import MUTE
from amvault.agents.hosts import host_named
from amvault.base.errors import VaultError
from amvault.base.secrets import redact
from amvault.base.text import one_line

MAX_TRIES = 1000  # places in an answer where JSON seems to begin, and does not


class ModelError(Exception):
    """This answer is of no use. The same chats are tried again on the next run."""


class Model:
    def __init__(self, command: str, seconds: int) -> None:
        words = _words(command)
        self.command = host_named(Path(words[0]).stem.lower()).without_tools(words)
        self.seconds, self.calls = seconds, 0

    def ask(self, prompt: str, key: str) -> dict[str, Any]:
        """Run the model, and return the last JSON object in its answer that has a list under `key`."""
        self.calls += 1
        muted = os.environ | {MUTE: "1"}
        try:
            # In an empty folder it finds no project's instructions, and can harm no files.
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
                done = child_process.run(self.command, Path(empty), prompt, self.seconds, muted)
        except OSError as error:
            raise ModelError(f"the model could not be started ({error.strerror})") from None
        except subprocess.TimeoutExpired:
            raise ModelError(f"the model gave no answer in {self.seconds} seconds") from None
        if code := done.returncode:
            last = one_line(redact(done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2], 200)
            raise ModelError(f"the model's command ended with code {code} ({last or 'no message'})")
        answers = [value for value in _objects(done.stdout, prompt) if isinstance(value.get(key), list)]
        if not answers:
            raise ModelError(
                f'the model\'s answer was not in the form asked for (JSON with a list of "{key}")'
            )
        return answers[-1]


def _objects(output: str, prompt: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects in an answer, also those within strings, but none of an echoed prompt."""
    pending: list[Any] = [output]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            pending += reversed(_json_in(value.replace(prompt.strip(), "")))
        elif isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            yield value
            pending += reversed(value.values())


def _json_in(text: str) -> list[Any]:
    values, end, failures = [], 0, 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end and failures < MAX_TRIES:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
                values.append(value)
            except (ValueError, RecursionError):
                failures += 1
    return values


def _words(command: str) -> list[str]:
    """Split the command into words, with whole paths, since it runs in another folder."""
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError as error:
        raise VaultError(
            f"The command that starts your agent cannot be read: {error}. "
            "Make sure that each quotation mark in it is closed."
        ) from None
    words = [os.path.expanduser(word.strip("\"'") if os.name == "nt" else word) for word in words]
    if not words:
        raise VaultError(
            "Distilling needs the command that starts your agent. "
            'Put a line such as command = "claude -p" under [distill] in vault.toml, or give --command.'
        )
    if not (program := shutil.which(words[0])):
        raise VaultError(
            f"The program {words[0]}, which should start your agent, was not found on PATH. "
            "Give its whole path, because a scheduled run searches few folders. "
            "Shell aliases do not work here."
        )
    files = {word for word in words if ("." in word or "/" in word) and os.path.isfile(word)}
    arguments = [os.path.abspath(word) if word in files else word for word in words[1:]]
    return [os.path.abspath(program), *arguments]
