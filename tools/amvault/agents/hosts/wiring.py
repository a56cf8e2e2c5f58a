"""The parts from which each host's entries are put together."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from amvault.agents.host_files.config_file import Entry
from amvault.base import files
from amvault.base.paths import slug, stem
from amvault.vault.vault import Vault

SECONDS = 20
PURPOSES = {"start": "memory on start", "compact": "memory on start", "tool": "guard"}
PURPOSES |= {"subagent": "memory for sub-agents", "prompt": "lessons for a prompt"}
ACCESS, DENY = "write access to the vault", "deny rule for the rules folder"


def windows_line(words: list[str], may_fail: bool) -> str:
    """Return a line that PowerShell and Git Bash read alike, since a host may choose either."""
    line = " ".join(map(_for_both_shells, words))
    return line if may_fail else f"{line} ; exit 0"


def _for_both_shells(word: str) -> str:
    """Quote a path from its first unusual name on. PowerShell would not run one that begins with a quote."""
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    cut = re.split(r"[^\w./:-]", word)[0].rfind("/") + 1
    rest = re.sub(r"[$`“”„]+", lambda signs: f"\"'{signs[0]}'\"", word[cut:])
    return f'{word[:cut]}"{rest}"'


class Wiring:
    def __init__(self, vault: Vault, host: str, log_chats: bool) -> None:
        self.vault, self.host, self.log_chats = vault, host, log_chats
        self.root = vault.root.as_posix()
        self.rules = f"{self.root}/{vault.folders['rules']}"
        self.has_mcp = find_spec("mcp") is not None
        # -P keeps a code repository's own files from shadowing ours.
        self.program = [Path(sys.executable).as_posix(), "-P", "-m", "amvault"]
        self.toolkit_is_gone = (
            "amvault: the toolkit cannot be started, so no lesson is enforced. "
            f"In {self.root}, run `python3 tools/run.py connect`, or install the toolkit again."
        )
        self.server = [*self.program, "mcp", "--agent", host, "--vault", self.root]

    @property
    def may_deny(self) -> bool:
        """Tell whether all rules are protected. A host's own deny rule cannot make exceptions."""
        folder = self.vault.folders["rules"]
        named = [path.removeprefix("./") for path in self.vault.settings["guard"]["unprotect"]]
        inside = [folder, *files.list_files(self.vault.root, folder).files]
        has_exception = any(path.startswith(f"{folder}/") for path in named)
        return not has_exception and all(map(self.vault.is_protected, inside))

    def arguments(self, event: str) -> list[str]:
        words = [*self.program, "hook", event, "--host", self.host, "--vault", self.root]
        return [*words, "--log-chats"] if self.log_chats and event in ("prompt", "reply", "stop") else words

    def command(self, event: str, otherwise: list[str], *, may_fail: bool = False) -> str:
        """Return a hook's line for the shell, which prints `otherwise` if Python or the toolkit is gone.

        It succeeds even then, as a host may take a failure for a refusal of every tool.
        """
        words = self.arguments(event)
        if os.name == "nt":  # The two shells there share no `||`, so the host reports a failed start itself.
            return windows_line(words, may_fail or bool(otherwise))
        if otherwise:
            return " || ".join(map(shlex.join, [words, ["printf", r"%s\n", *otherwise]]))
        return shlex.join(words) if may_fail else f"{shlex.join(words)} || true"

    def purpose(self, event: str) -> str:
        is_logged = self.log_chats and event in ("prompt", "reply")
        return "chat log" if is_logged else PURPOSES.get(event, "reminder of what a lesson requires")

    def mcp(self, file: Path, section: str = "mcpServers", **extra: Any) -> Iterator[Entry]:
        if self.has_mcp:
            launch = {} if "command" in extra else {"command": self.server[0], "args": self.server[1:]}
            yield Entry("MCP server", str(file), (section, "amvault"), launch | extra)

    def plugin(self, file: Path, tools: str) -> Entry:
        commands = {event: self.arguments(event) for event in ("start", "prompt", "tool", "stop")}
        parts = [Path(__file__).with_name(name) for name in ("call.js", f"{self.host}.js")]
        source = "\n".join(part.read_text("utf-8") for part in parts)
        what = ", ".join(dict.fromkeys(map(self.purpose, commands)))
        source = (
            source.replace("__TOOLS__", tools)
            .replace("__GONE__", json.dumps(self.toolkit_is_gone))
            .replace("__COMMANDS__", json.dumps(commands))
        )
        return Entry(what, str(file), (), source)

    def skills(self, folder: Path | None = None) -> Iterator[Entry]:
        """Turn each of the vault's prompts into a skill."""
        from amvault.base.markdown.properties import quoted
        from amvault.vault.note import load_note

        folder = folder or Path.home() / ".agents/skills"
        for path in files.list_notes(self.vault.root, self.vault.folders["prompts"]):
            note, name = load_note(self.vault, path), f"amvault-{slug(stem(path))}"[:64].rstrip("-")
            description = note.value("description")[:1000]
            if description and name.isascii():
                head = f"---\nname: {name}\ndescription: {quoted(description)}\n---"
                foot = (
                    f"The memory vault is at {self.root}. `amvault connect` made this from its {path}.\n"
                    f"If the shell does not find `amvault`, write this for it: {shlex.join(self.program)}"
                )
                yield Entry("skills", str(folder / name / "SKILL.md"), (), f"{head}\n{note.body}\n\n{foot}\n")
