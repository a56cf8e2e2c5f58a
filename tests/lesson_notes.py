"""Writing lessons as an agent with only file tools would, and calling the hooks as Claude Code does."""

import json
from datetime import date, timedelta

from amvault.agents.hooks import events
from amvault.agents.hosts import host_named, tool_kind
from amvault.base.paths import slug
from amvault.calls import tool_call


def read_call(tool, arguments, folder):
    return tool_call.read_call(tool_kind(host_named("claude"), tool), arguments, folder)


def write_lesson(vault, title, body="", *, project="shop", days_ago=30, folder="_feedback", **properties):
    day = date.today() - timedelta(days_ago)
    head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in properties.items())
    text = f"---\ntype: feedback\ncreated: {day}\n{head}---\n# {title}\n\n{body}\n"
    return vault.write(f"01-Projects/{project}/{folder}/{day}-{slug(title)}.md", text)


class Agent:
    """One session of a host in a folder."""

    def __init__(self, vault, folder, session="one", host="claude"):
        self.vault, self.folder, self.session, self.host = vault, folder, session, host

    def hook(self, event, **fields):
        payload = {"cwd": str(self.folder), "session_id": self.session, **fields}
        answer = events.answer(self.host, event, str(self.vault), payload, log_chats=False) or {}
        return answer | answer.get("hookSpecificOutput", {})

    def context(self):
        return self.hook("start")["additionalContext"]

    def hears(self, prompt):
        return self.hook("prompt", prompt=prompt).get("additionalContext", "")

    def calls(self, tool, **arguments):
        """The decision, and its reason. Both are empty for a call that goes through."""
        answer = self.hook("tool", tool_name=tool, tool_input=arguments)
        return answer.get("permissionDecision", ""), answer.get("permissionDecisionReason", "")

    def runs(self, command):
        return self.calls("Bash", command=command)[0]
