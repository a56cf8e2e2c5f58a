"""Answering a host's hooks. Whatever goes wrong here, the user's work goes on."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from amvault.agents.hooks.guard import objection
from amvault.agents.hosts import host_named, sender_of, tool_kind
from amvault.agents.hosts.host import Answer, Host
from amvault.base.errors import VaultError
from amvault.base.paths import native
from amvault.calls.tool_call import ToolCall, first_text, read_call
from amvault.lessons import history, in_force, watch
from amvault.lessons.history import RECALLED, STOPPED
from amvault.lessons.lesson import Lesson
from amvault.lessons.session import NUDGE, REMINDER, Session, is_the_humans
from amvault.lessons.verdict import judge
from amvault.vault.projects import Workplace, workplace
from amvault.vault.vault import Vault

if TYPE_CHECKING:
    from amvault.recall.context import Context

EVENTS = ("start", "subagent", "compact", "prompt", "tool", "reply", "stop")  # each is a method of Hook
MUTE = "AMVAULT_MUTE"
MAX_LESSON = 800  # bytes of each lesson in a denial
MIN_BUDGET = 200  # enough to say where the rules are
OUR_CONTEXT = r"(?s)\A\s*(?:<hook_context>.*?</hook_context>\s*)+"  # Gemini puts it before the prompt.


def answer(host_name: str, event: str, root: str, payload: dict[str, Any], *, log_chats: bool) -> Answer:
    """Return what a hook prints, or None if it has nothing to say."""
    host = host_named(host_name)
    host = host_named(host.heard_by(payload))
    if (sender := sender_of(payload, host)) is not host:
        # The sender has its own hooks for the rest, but may take the guard's silence for a refusal.
        if event != "tool":
            return None
        return answer(sender.name, event, root, payload, log_chats=False) or sender.silence(event)
    if event not in EVENTS or (os.environ.get(MUTE) and event != "tool"):
        return None
    if not os.path.isdir(root):
        missing = f"The memory vault is not at {root}. Go on, but tell the human to run `amvault doctor`."
        return host.inject(event, missing) if event == "start" else None
    handle: Callable[[], Answer] = getattr(Hook(host, root, payload, log_chats), event)
    return handle()


class Hook:
    def __init__(self, host: Host, root: str, payload: dict[str, Any], log_chats: bool) -> None:
        self.host, self.payload, self.log_chats, self.fault = host, payload, log_chats, ""
        try:
            self.vault = Vault(root)
        except VaultError as error:
            # Without the settings, the opt-outs from logging are unknown.
            self.vault, self.log_chats, self.fault = Vault(root, read_settings=False), False, str(error)
        workspaces = payload.get("workspace_roots") or [""]
        self.folder = Path(os.path.expanduser(native(self._field("cwd") or workspaces[0])) or Path.cwd())
        session_id = self._field("conversation_id", "session_id", "sessionId")
        self.subagent_id = self._field("agent_id", "agentId")
        self.session = Session(host.name, session_id and session_id + self.subagent_id)

    def _field(self, *names: str) -> str:
        return first_text(self.payload, *names)

    @cached_property
    def workplace(self) -> Workplace:
        return workplace(self.vault, self.folder)

    def tool(self) -> Answer:
        tool, folder = self._field("tool_name", "toolName"), str(self.folder)
        arguments = self.payload.get("tool_input") or self.payload.get("toolArgs") or {}
        if tool == self.host.subagent_tool and not os.environ.get(MUTE):
            return self.host.brief(arguments, self._context().text)
        call = read_call(tool_kind(self.host, tool), arguments, folder)
        if reason := objection(self.vault, call, folder, self.host.tells_shell_folder):
            return self.host.deny(reason)
        if (call.runs or call.writes) and (denial := self._hold_to_lessons(call)):
            return denial
        # A host that reports a compaction does not run the start hook after it, even in mid-task.
        may_have_lost = "compact" in self.host.events and not os.environ.get(MUTE)
        return self.start("tool") if may_have_lost and self.session.lost_context() else None

    def _hold_to_lessons(self, call: ToolCall) -> Answer:
        outcome, given = judge(self.vault, self.workplace, call, self.session, self.host.can_ask)
        if outcome == "asked":
            return self.host.ask(
                _told("The agent wants to go against a lesson:", given, "Allow it this once?")
            )
        # Without a session's id, the reminder would hold the same call back for ever.
        if outcome == "reminded" and self.session.id:
            self._count(RECALLED, given)
            advice = "Do what it asks, if you have not yet. Then repeat this call, and it goes through."
            return self.host.deny(_told("First, a lesson from the human:", given, advice))
        if outcome != "stopped":
            return None
        self._count(STOPPED, given)
        way_out = (
            "repeat this very call, and they are asked" if self.host.can_ask else "they must do it themselves"
        )
        advice = f"Follow it, and do not work around it. If the human wants an exception, {way_out}."
        return self.host.deny(_told("Stopped by a lesson from the human:", given, advice))

    def _count(self, event: str, given: list[Lesson]) -> None:
        with suppress(OSError):
            for lesson in given:
                history.count(event, lesson)
        if event == STOPPED and self.workplace.project:
            # So that status shows it, if the agent now removes the check.
            watch.observe(self.vault, [None, self.workplace.project])

    def start(self, event: str = "start") -> Answer:
        from amvault.recall.status import headline
        from amvault.vault import checkouts

        if self._field("source") in ("compact", "clear"):
            self.compact()
        self.session.note("start")
        if project := self.workplace.project:
            checkouts.remember(self.vault, self.folder)
        context = self._context()
        answer = self.host.inject(event, context.text)
        line = headline(self.vault, project) if event == "start" else ""
        return self.host.with_line_for_human(answer, line) if line else answer

    def subagent(self) -> Answer:
        return self.host.inject("subagent", self._context().text)

    def _context(self) -> "Context":
        from amvault.recall import context

        notice = f"Tell the human: {self.fault}\n" if self.fault else ""
        budget = max(self.vault.settings["budgets"]["context"] - len(notice.encode()), MIN_BUDGET)
        has_agents_md = self.vault.relative(self.folder) == "" and self.host.loads_agents_md(self.vault)
        built = context.build(self.vault, self.workplace.project, budget, with_agents_md=not has_agents_md)
        return built._replace(text=notice + built.text)

    def compact(self) -> None:
        self.session.note("compact")

    def prompt(self) -> Answer:
        from amvault.agents.hooks.corrections import is_correction

        text = re.sub(OUR_CONTEXT, "", self._field("prompt"))
        if not self.session.id or self.subagent_id or not is_the_humans(text):
            return None
        corrects = is_correction(text)
        if corrects:
            self.session.note("correction")
        self._log("user", text)
        if self.session.lost_context():
            return self.start("prompt")
        # Only the first correction of a session holds the agent up at its end.
        said = [self._recalled(text), REMINDER if corrects and self.session.was_nudged else ""]
        return self.host.inject("prompt", "\n\n".join(filter(None, said))) if any(said) else None

    def _recalled(self, prompt: str) -> str:
        if not self.host.takes_context_with_prompt:
            return ""
        from amvault.lessons.for_prompt import applying_to, as_text

        applying = applying_to(prompt, in_force.standing(self.vault, self.workplace.project))
        new = [lesson for lesson in applying if self.session.is_first(f"recalled_{lesson.names[0]}")]
        self._count(RECALLED, new)
        return as_text(new) if new else ""

    def reply(self) -> None:
        if self.log_chats:
            self._log("assistant", self.host.last_reply(self.payload))

    def stop(self) -> Answer:
        if self.subagent_id:
            return None
        was_nudged = self.payload.get("stop_hook_active") or self.payload.get("loop_count")
        if not (was_nudged and self.host.repeats_answer_after_nudge):
            self.reply()
        if not self.session.id or was_nudged or self._field("status") in ("aborted", "error"):
            return None
        self.session.note("stop")
        return (
            self.host.nudge(NUDGE) if self.session.claim_nudge(self.vault, self.workplace.project) else None
        )

    def _log(self, role: str, text: str) -> None:
        if self.log_chats and self.session.id and text.strip():
            from amvault.agents import chat_log

            chat_log.log(self.vault, self.session.id, self.host.name, self.folder, role, text)


def _told(opening: str, given: list[Lesson], advice: str) -> str:
    return "\n\n".join(
        [
            f"{opening} {given[0].in_full(MAX_LESSON)}",
            *(more.in_full(MAX_LESSON) for more in given[1:]),
            advice,
        ]
    )
