"""GitHub Copilot CLI."""

import os
from collections.abc import Iterator
from pathlib import Path

from amvault.agents.config_file import Entry
from amvault.agents.hosts.wiring import ACCESS, SECONDS, Wiring, configured

TITLE = "Copilot CLI"
AFTERWARDS = "Copilot CLI can write the vault's notes even under --deny-tool, unless AMVAULT_MUTE=1 is set."
EVENTS = {
    "start": "sessionStart",
    "compact": "preCompact",
    "prompt": "userPromptSubmitted",
    "tool": "preToolUse",
    "stop": "agentStop",
}


def folder() -> Path:
    return configured("COPILOT_HOME", "~/.copilot")


def entries(wiring: Wiring) -> Iterator[Entry]:
    file, shell = str(folder() / "hooks/amvault.json"), "powershell" if os.name == "nt" else "bash"
    yield Entry(wiring.purpose("start"), file, ("version",), 1)
    for event, name in EVENTS.items():
        hook = {"type": "command", shell: wiring.command(event, powershell=True), "timeoutSec": SECONDS}
        what = f"guard, and {ACCESS}" if event == "tool" else wiring.purpose(event)
        yield Entry(what, file, ("hooks", name), hook, listed=True)
    yield from wiring.mcp(folder() / "mcp-config.json", type="local", tools=["*"])
    yield from wiring.skills()
