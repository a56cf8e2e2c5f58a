"""Answering a host's hooks. Whatever goes wrong here, the user's work goes on."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from amvault.core.errors import VaultError
from amvault.core.vault import Vault

if TYPE_CHECKING:
    from amvault.agents.session import Session

MUTE = "AMVAULT_MUTE"
CLAUDE_EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit", "tool": "PreToolUse"}
MAX_TRANSCRIPT_TAIL = 1_000_000

Answer = dict[str, Any] | None


def silence(host: str, event: str) -> Answer:
    """Only Cursor wants to be told that there is no objection."""
    answers: dict[str, Answer] = {"tool": {"permission": "allow"}, "prompt": {"continue": True}}
    return answers.get(event, {}) if host == "cursor" else None


def inject(host: str, event: str, text: str) -> Answer:
    if host in ("copilot", "cursor"):
        return {"additionalContext" if host == "copilot" else "additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": CLAUDE_EVENTS[event], "additionalContext": text}}


def deny(host: str, reason: str) -> Answer:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    dialects: dict[str, Answer] = {
        "gemini": {"decision": "deny", "reason": reason},
        "copilot": decision,
        "cursor": {"permission": "deny", "agent_message": reason, "user_message": reason},
    }
    return dialects.get(host, {"hookSpecificOutput": {"hookEventName": CLAUDE_EVENTS["tool"], **decision}})


def nudge(host: str, text: str) -> Answer:
    return {"followup_message": text} if host == "cursor" else {"decision": "block", "reason": text}


def answer(host: str, event: str, root: str, payload: dict[str, Any], *, log_chats: bool) -> Answer:
    # Cursor also runs Claude's hooks, and has its own.
    if (os.environ.get(MUTE) and event != "tool") or (host != "cursor" and "cursor_version" in payload):
        return None
    if not os.path.isdir(root):
        missing = f"The memory vault is not at {root}. Tell the human to run `amvault doctor`, and go on without it."
        return inject(host, event, missing) if event == "start" else None
    hook = Hook(host, root, payload, log_chats)
    handler = {"start": hook.start, "prompt": hook.prompt, "tool": hook.tool, "stop": hook.stop}
    handler |= {"reply": hook.reply, "compact": hook.compact}
    return handler[event]() if event in handler else None


class Hook:
    def __init__(self, host: str, root: str, payload: dict[str, Any], log_chats: bool) -> None:
        self.host, self.payload, self.log_chats, self.fault = host, payload, log_chats, ""
        try:
            self.vault = Vault(root)
        except VaultError as error:
            # Without the settings, the opt-outs from logging are unknown.
            self.vault, self.log_chats, self.fault = Vault(root, read_settings=False), False, str(error)
        self.folder = Path(
            self._field("cwd") or next(iter(payload.get("workspace_roots") or []), "") or Path.cwd()
        )

    def _field(self, *names: str) -> str:
        return next(
            (value for name in names if isinstance(value := self.payload.get(name), str) and value), ""
        )

    def _session(self) -> "Session | None":
        from amvault.agents.session import Session

        session_id = self._field("conversation_id", "session_id", "sessionId")
        return Session(self.host, session_id) if session_id else None

    def tool(self) -> Answer:
        from amvault.agents.guard import objection, stays_in_vault

        arguments = self.payload.get("tool_input") or self.payload.get("toolArgs") or {}
        call = (self.vault, self._field("tool_name", "toolName"), arguments, str(self.folder))
        if not (reason := objection(*call)):
            # Copilot's settings can grant access only for one repository at a time.
            return (
                {"permissionDecision": "allow"} if self.host == "copilot" and stays_in_vault(*call) else None
            )
        from amvault.core.secrets import redact

        return deny(self.host, redact(reason))

    def start(self, event: str = "start") -> Answer:
        from contextlib import suppress

        from amvault.core.projects import find_project
        from amvault.core.secrets import redact
        from amvault.memory import checkouts, context

        with suppress(OSError):
            if session := self._session():
                session.note("start")
        # Inside the vault a host finds AGENTS.md by itself. Claude needs CLAUDE.md or no such file, and Gemini a setting.
        loaded = self.host != "gemini" and self.vault.relative(self.folder) == ""
        if self.host == "claude" and (own := self.vault.read("CLAUDE.md")):
            loaded = loaded and "@AGENTS.md" in own
        notice = self.fault and f"Tell the human: {redact(self.fault)}\n"
        budget = self.vault.settings["budgets"]["context"] - len(notice.encode())
        if project := find_project(self.vault, None, self.folder):
            checkouts.remember(self.vault, self.folder)
        return inject(
            self.host,
            event,
            notice + context.build(self.vault, project, budget, with_agents_md=not loaded).text,
        )

    def compact(self) -> Answer:
        if session := self._session():
            session.note("compact")
        return None

    def prompt(self) -> Answer:
        from amvault.agents.session import CORRECTION, NUDGE

        text = re.sub(
            r"\A\s*(?:<hook_context>.*?</hook_context>\s*)+", "", self._field("prompt"), flags=re.DOTALL
        )
        if not (session := self._session()) or NUDGE[:40] in text:
            return None
        if CORRECTION.search(text[:500]):
            session.note("correction")
        self._log(session, "user", text)
        return self.start("prompt") if session.lost_context() else None

    def reply(self) -> Answer:
        if self.log_chats and (session := self._session()):
            text = self._field("last_assistant_message", "prompt_response", "text")
            self._log(session, "assistant", text or _last_message(self._field("transcriptPath")))
        return None

    def stop(self) -> Answer:
        from amvault.agents.session import NUDGE
        from amvault.core.projects import find_project

        was_nudged = self.payload.get("stop_hook_active") or self.payload.get("loop_count")
        if not (was_nudged and self.host == "gemini"):  # Gemini then repeats its first answer.
            self.reply()
        if was_nudged or self._field("status") in ("aborted", "error") or not (session := self._session()):
            return None
        session.note("stop")
        project = find_project(self.vault, None, self.folder)
        return nudge(self.host, NUDGE) if project and session.claim_nudge(project) else None

    def _log(self, session: "Session", role: str, text: str) -> None:
        if self.log_chats and text.strip():
            from amvault.agents import chats

            chats.log(self.vault, session.id, self.host, self.folder, role, text)


def _last_message(transcript: str) -> str:
    """Copilot gives its answer only in its own record of the session."""
    if not os.path.isfile(transcript):
        return ""
    with open(transcript, "rb") as file:
        file.seek(max(os.path.getsize(transcript) - MAX_TRANSCRIPT_TAIL, 0))
        lines = file.read().splitlines()
    for line in reversed(lines):
        try:
            if (event := json.loads(line))["type"] == "assistant.message":
                return str(event["data"]["content"])
        except (ValueError, LookupError, TypeError):
            continue
    return ""
