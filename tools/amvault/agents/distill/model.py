"""The model: the user's own agent command, given a prompt on standard input."""

import json
import os
import re
import shlex
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from amvault.agents import process
from amvault.agents.config_file import ConfigFile
from amvault.agents.hooks import MUTE
from amvault.agents.hosts import codex
from amvault.core.errors import VaultError
from amvault.core.secrets import redact
from amvault.core.text import one_line

CODEX_FEATURES = (
    "shell_tool view_image multi_agent apps plugins hooks goals image_generation sleep_tool tool_suggest "
    "browser_use computer_use"
)
CODEX_SETTINGS = [
    "sandbox_mode=read-only",
    "approval_policy=never",
    "web_search=disabled",
    "agents.enabled=false",
]
MAX_ANSWER = 200_000


class ModelError(Exception):
    """This answer is of no use. The same chats are tried again on the next run."""


class Model:
    def __init__(self, command: str, seconds: int) -> None:
        try:
            words = (
                [word.strip('"') for word in shlex.split(command, posix=False)]
                if os.name == "nt"
                else shlex.split(command)
            )
        except ValueError as error:
            raise VaultError(f"The model's command cannot be read: {error}. Check its quotes.") from None
        if not words:
            raise VaultError(
                'Name your agent\'s command: put command = "claude -p" under [distill] in vault.toml, or give --command.'
            )
        if not (program := shutil.which(os.path.expanduser(words[0]))):
            raise VaultError(
                f"The model's command {words[0]} is not on PATH. Give its whole path; a scheduler has a short PATH."
            )
        # It runs in an empty folder, where it finds no project's instructions and can harm no files.
        rest = [os.path.abspath(word) if "." in word and os.path.isfile(word) else word for word in words[1:]]
        self.command = _without_tools([os.path.abspath(program), *rest])
        self.seconds, self.calls = seconds, 0

    def ask(self, prompt: str, key: str) -> dict[str, Any]:
        """The JSON object in its answer that has a list under `key`."""
        self.calls += 1
        deadline = time.monotonic() + self.seconds
        try:
            with (
                tempfile.TemporaryDirectory() as empty,
                process.started(self.command, Path(empty), self.seconds, **{MUTE: "1"}) as model,
            ):
                output, errors = (
                    each.decode(errors="replace")
                    for each in model.communicate(prompt.encode(errors="replace"))
                )
        except OSError as error:
            raise ModelError(f"the model could not be started ({error.strerror})") from None
        if model.returncode and time.monotonic() >= deadline:
            raise ModelError(f"the model gave no answer in {self.seconds} seconds")
        if model.returncode:
            last = redact(errors.strip() or output.strip()).rpartition("\n")[2]
            raise ModelError(
                f"the model's command ended with code {model.returncode} ({one_line(last, 200) or 'no message'})"
            )
        output = output[-MAX_ANSWER:]
        for start in reversed([found.start() for found in re.finditer(r'\{\s*"', output)]):
            with suppress(ValueError, RecursionError):
                answer: dict[str, Any] = json.JSONDecoder().raw_decode(output, start)[0]
                if isinstance(answer.get(key), list):
                    return answer
        raise ModelError(f'the model\'s answer holds no JSON with a list of "{key}"')


def _without_tools(command: list[str]) -> list[str]:
    name = Path(command[0]).stem.lower()
    if name == "claude":
        return [
            *command,
            *["-p"] * ("-p" not in command),
            "--tools",
            "",
            "--strict-mcp-config",
            "--no-session-persistence",
            "--safe-mode",
        ]
    if name == "pi":
        return [*command, *["-p"] * ("-p" not in command), "--no-tools", "--no-session"]
    if name == "codex":
        servers = ConfigFile(str(codex.folder() / "config.toml")).data().get("mcp_servers", {})
        settings = [
            *CODEX_SETTINGS,
            *(f"features.{feature}=false" for feature in CODEX_FEATURES.split()),
            *(f"mcp_servers.{server}.enabled=false" for server in servers),
        ]
        flags = [flag for flag in ("--skip-git-repo-check", "--ephemeral") if flag not in command]
        own = [word for word in command if word != "-"] + ["exec"] * ("exec" not in command)
        return [*own, *flags, *(word for setting in settings for word in ("-c", setting)), "-"]
    return command
