"""Cursor, from its documentation alone."""

from collections.abc import Iterator
from typing import ClassVar

from amvault.agents.host_files.config_file import Entry
from amvault.agents.hosts.host import Answer, Host
from amvault.agents.hosts.wiring import SECONDS, Wiring
from amvault.calls.tool_call import ToolKind


class Cursor(Host):
    title = "Cursor"
    home = "~/.cursor"
    takes_context_with_prompt = shows_line = False
    web_tools: ClassVar = {"WebFetch": "WebFetch", "WebSearch": "WebSearch", "Task": "Agent"}
    tools: ClassVar = {
        **dict.fromkeys(("Write", "StrReplace"), ToolKind.EDIT),
        "Delete": ToolKind.DELETE,
        "Shell": ToolKind.SYSTEM_SHELL,
    }
    events: ClassVar = {
        "start": "sessionStart",
        "prompt": "beforeSubmitPrompt",
        "tool": "preToolUse",
        "reply": "afterAgentResponse",
        "stop": "stop",
    }

    def entries(self, wiring: Wiring) -> Iterator[Entry]:
        file = str(self.folder() / "hooks.json")
        yield Entry(wiring.purpose("start"), file, ("version",), 1, optional=True)
        for event, name in self.events.items():
            # It allows a tool after a failed hook, and refuses it after an empty answer.
            hook = {"command": self.hook_line(wiring, event, may_fail=True), "timeout": SECONDS}
            yield Entry(wiring.purpose(event), file, ("hooks", name), hook, listed=True)
        yield from wiring.mcp(self.folder() / "mcp.json")
        yield from wiring.skills()

    def inject(self, event: str, text: str) -> Answer:
        return {"additional_context": text} if event == "start" else None

    def usual_names(self, tool: str) -> list[str]:
        """It names an MCP tool without its server."""
        return [tool.replace("MCP:", "mcp__*__")] if tool.startswith("MCP:") else super().usual_names(tool)

    def deny(self, reason: str) -> Answer:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def send_back(self, text: str) -> Answer:
        return {"followup_message": text}

    def silence(self, event: str) -> Answer:
        answers: dict[str, Answer] = {"tool": {"permission": "allow"}, "prompt": {"continue": True}}
        return answers.get(event, {})
