"""What the toolkit knows of a host. Each host overrides what differs from these defaults."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from amvault.agents.host_files.config_file import Entry
from amvault.agents.hosts.own_memory import OwnMemory
from amvault.agents.hosts.wiring import Wiring
from amvault.calls.tool_call import ToolKind, first_text
from amvault.vault.vault import Vault

Answer = dict[str, Any] | None  # what a hook prints
EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit", "tool": "PreToolUse", "stop": "Stop"}
EVENTS |= {"subagent": "SubagentStart"}
CLIENT = {"name": "amvault", "version": "1"}  # how the doctor introduces itself to a server


class Diagnosis(NamedTuple):
    """One line of `amvault doctor`."""

    subject: str
    what: str
    result: Literal["ok", "failed", "note"] = "ok"
    fix: str = ""


class Host:
    title = ""
    home = ""  # the folder of its settings
    home_variable = ""  # the environment variable that moves that folder
    subfolder = ""  # its own folder in `home`, if that is shared with other programs
    afterwards = ""  # what to tell the user once it is connected
    events: ClassVar = EVENTS  # its names for our events; none for a host without hooks
    tools: ClassVar[dict[str, ToolKind]] = {}  # those that write or run something, by its own names
    memory = OwnMemory  # how it keeps memories of its own, for `amvault import`
    hooks_switch: tuple[str, tuple[str, ...], bool] | None = None  # file, keys and value that turn hooks off
    grants_file = ""  # the file in which it grants access for one repository at a time
    starts_without_vault = True
    tells_shell_folder = True
    can_ask = False  # whether `ask` reaches the human, and denies the call where there is none
    takes_context_with_prompt = True
    subagent_tool: str | None = None  # the tool that starts a sub-agent, where no event tells of that
    repeats_answer_after_nudge = False

    def __init__(self, name: str) -> None:
        self.name = name

    def folder(self) -> Path:
        home = os.path.expanduser(os.environ.get(self.home_variable) or self.home)
        return Path(os.path.abspath(home), self.subfolder)

    def is_installed(self) -> bool:
        from shutil import which

        return bool(which(self.name)) or self.folder().is_dir()

    def own_memory(self) -> OwnMemory:
        return self.memory(self.name, self.title, self.folder())

    @property
    def matcher(self) -> str:
        """The pattern of the tools for which it calls the tool hook."""
        return "|".join(filter(None, [*self.tools, self.subagent_tool]))

    def entries(self, wiring: Wiring) -> Iterable[Entry]:
        """Return what `connect` adds to its settings."""
        return ()

    def diagnose(self, scratch: Path) -> Iterable[Diagnosis]:
        """Return the lines of `amvault doctor` that only this host needs."""
        return ()

    def windows_shell(self) -> list[str]:
        """Return the program and options with which it runs a hook's line on Windows, if that is here."""
        from shutil import which

        program = which("pwsh") or which("powershell")
        return [program, "-NoProfile", "-Command"] if program else []

    def heard_by(self, payload: dict[str, Any]) -> str:
        """Return the name of the host that reads the answer, as another may have taken over its hooks."""
        return self.name

    def inject(self, event: str, text: str) -> Answer:
        return {"hookSpecificOutput": {"hookEventName": EVENTS[event], "additionalContext": text}}

    def deny(self, reason: str) -> Answer:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": EVENTS["tool"], **decision}}

    def ask(self, reason: str) -> Answer:
        decision = {"permissionDecision": "ask", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": EVENTS["tool"], **decision}}

    def brief(self, arguments: dict[str, Any], text: str) -> Answer:
        """Put `text` before the task in a call of `subagent_tool`."""
        return {
            "hookSpecificOutput": {
                "tool_input": arguments | {"prompt": f"{text}\n\n--- Your task ---\n{arguments['prompt']}"}
            }
        }

    def with_line_for_human(self, answer: Answer, line: str) -> Answer:
        return {**(answer or {}), "systemMessage": line}

    def nudge(self, text: str) -> Answer:
        return {"decision": "block", "reason": text}

    def silence(self, event: str) -> Answer:
        """Return the answer of a hook that has nothing to say."""
        return None

    def last_reply(self, payload: dict[str, Any]) -> str:
        return first_text(payload, "last_assistant_message", "prompt_response", "text")

    def loads_agents_md(self, vault: Vault) -> bool:
        """Tell whether it reads AGENTS.md by itself when it is started in the vault."""
        return True

    def without_tools(self, command: list[str]) -> list[str]:
        """Return its command with the flags for one answer, with no tools and no saved session."""
        return command


def with_flags(command: list[str], *flags: str) -> list[str]:
    return [*command, *(flag for flag in flags if flag not in command)]
