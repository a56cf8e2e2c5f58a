"""pi."""

from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from amvault.agents.host_files.config_file import Entry
from amvault.agents.hosts.host import Host, with_flags
from amvault.agents.hosts.own_memory import Memory, OwnMemory, spells_a_path
from amvault.agents.hosts.wiring import Wiring
from amvault.calls.tool_call import ToolKind


class PiMemory(OwnMemory):
    subfolder = "memory"

    def memory_at(self, folder: Path) -> Memory | None:
        of_repository = spells_a_path(folder)
        top = folder.parent if of_repository else folder
        is_memory = top in self.memories() or top.match(".pi/agent/memory")
        return Memory(folder, folder if of_repository else None) if is_memory else None


class Pi(Host):
    title = "pi"
    home, home_variable = "~/.pi/agent", "PI_CODING_AGENT_DIR"
    instructions = ("AGENTS.md",)
    memory = PiMemory
    tools: ClassVar = {
        **dict.fromkeys(("write", "edit"), ToolKind.EDIT),
        "bash": ToolKind.BASH,
        "powershell": ToolKind.POWERSHELL,
    }
    can_ask = True
    web_tools: ClassVar = {}

    def entries(self, wiring: Wiring) -> Iterator[Entry]:
        yield wiring.plugin(self.folder() / "extensions/amvault.js", self.matcher)
        yield from wiring.mcp(self.folder() / "mcp.json", exposure="direct")
        yield from wiring.skills()

    def without_tools(self, command: list[str]) -> list[str]:
        return with_flags(command, "-p", "--no-tools", "--no-session")
