"""Trying each link between the vault and the agents, by running it as its host would."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from amvault.agents import connect, process
from amvault.agents.config_file import OUR_HOOK, ConfigFile
from amvault.agents.connect import Connection, Plan
from amvault.agents.hosts import HOSTS
from amvault.core import git
from amvault.core.errors import VaultError
from amvault.core.secrets import redact
from amvault.core.vault import Vault, find_vault
from amvault.memory import context
from amvault.memory.write import locked

# The file, and the keys in it, with which a user switches all of a host's hooks off.
SWITCHES = {
    "claude": ("settings.json", ("disableAllHooks",), True),
    "gemini": ("settings.json", ("hooksConfig", "enabled"), False),
    "codex": ("config.toml", ("features", "hooks"), False),
    "copilot": ("settings.json", ("disableAllHooks",), True),
}


class Check(NamedTuple):
    subject: str
    what: str
    result: str = "ok"  # or failed, or note
    fix: str = ""


def _judged(subject: str, works: object, good: str, bad: str, fix: str, result: str = "failed") -> Check:
    return Check(subject, good) if works else Check(subject, redact(bad), result, fix)


def examine(named: str | None) -> Iterator[Check]:
    try:
        vault, connections = find_vault(named), connect.load()
    except VaultError as error:
        yield Check("Vault", "it cannot be opened", "failed", redact(str(error)))
        with suppress(VaultError):
            if (gemini := connect.load().get("gemini")) and not os.path.isdir(gemini.vault):
                yield Check(HOSTS["gemini"].TITLE, "it cannot start", "failed", HOSTS["gemini"].AFTERWARDS)
        return
    yield from _vault(vault)
    for host in HOSTS:
        title, fix = HOSTS[host].TITLE, f"Run `amvault connect {host}` in the vault."
        if host in connections:
            try:
                yield from _host(vault, host, connections[host], fix)
            except VaultError as error:
                yield Check(title, "its settings cannot be read", "failed", redact(str(error)))
        elif host in connect.installed():
            yield Check(title, "it is installed, but not connected", "note", fix)
    if not connections:
        yield Check("Agents", "none is connected", "failed", "Run `amvault connect`.")


def _vault(vault: Vault) -> Iterator[Check]:
    try:
        with locked(vault, "write", 10):
            yield Check("Vault", f"{vault.root} can be written")
    except (OSError, VaultError):
        yield Check(
            "Vault", f"{vault.root} cannot be written", "failed", "Check its permissions and the free space."
        )
    missing = context.build(vault, None).rules_left_out
    left_out = f"left out of the start context: {', '.join(missing[:3])}"
    yield _judged(
        "Vault", not missing, "all rules fit the start context", left_out, "Shorten or retire a rule."
    )
    if not git.in_repository(vault.root):
        yield Check("Git", "the vault has no history", "note", "Run `git init` in it, if you want one.")
    else:
        identity = "Run `git config --global user.name NAME`, and the same for user.email."
        yield _judged(
            "Git",
            git.ask_git(vault.root, "var", "GIT_COMMITTER_IDENT"),
            "commits can be made",
            "git does not know you",
            identity,
            "note",
        )
        hooked = git.ask_git(vault.root, "config", "--local", "amvault.python")
        yield _judged(
            "Git",
            hooked,
            "a push is checked",
            "a push is not checked for secrets",
            "Run `vault-check --install-hook`.",
            "note",
        )


def _host(vault: Vault, host: str, connection: Connection, fix: str) -> Iterator[Check]:
    title = HOSTS[host].TITLE
    changes = [f"{path} ({', '.join(each)})" for path, each in Plan(host, vault).changes.items()]
    yield _judged(title, not changes, "its settings are in place", f"out of date: {'; '.join(changes)}", fix)
    if host in SWITCHES:
        name, keys, value = SWITCHES[host]
        file = ConfigFile(str(HOSTS[host].folder() / name))
        if file.find(keys) == (len(keys), value):
            yield Check(
                title,
                "all its hooks are switched off",
                "failed",
                f"Take {'.'.join(keys)} out of {file.path}.",
            )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        started = _run_hook(connection, "start", folder, {})
        yield _judged(
            title,
            f"--- {vault.folders['rules']}/" in started or "--- AGENTS.md" in started,
            "the start hook gives the rules",
            "the start hook gives no rules",
            fix,
        )
        probe = {"file_path": str(vault.root / ".amvault/doctor"), "content": ""}
        guarded = _run_hook(connection, "tool", folder, {"tool_name": "write", "tool_input": probe})
        yield _judged(
            title,
            '"deny"' in guarded,
            "the guard stops a write to a protected file",
            "the guard lets a protected file be written",
            fix,
        )
        yield _mcp(title, connection, folder, fix)
        if host == "codex":
            yield _codex_trust(title, folder)


def _run_hook(connection: Connection, event: str, folder: Path, payload: dict[str, object]) -> str:
    """Without a session's id, so that nothing is logged."""
    for entry in connection.entries:
        command: str | list[str] = ""
        if not entry.keys and (listed := re.search(r"^const COMMANDS = (.*);$", entry.value, re.MULTILINE)):
            command = json.loads(listed[1])[event]
        elif entry.listed and isinstance(entry.value, dict):
            hook = entry.value.get("hooks", [entry.value])[0]
            line = hook.get("command") or hook.get("bash") or hook.get("powershell")
            if f" hook {event} " in line:
                command = ["powershell", "-NoProfile", "-Command", line] if line.startswith("& ") else line
        if command:
            with suppress(OSError, subprocess.TimeoutExpired):
                sent = json.dumps({"cwd": str(folder), **payload}).encode()
                shell = isinstance(command, str)
                done = subprocess.run(
                    command, shell=shell, input=sent, capture_output=True, cwd=folder, timeout=20
                )
                return done.stdout.decode(errors="replace")
    return ""


def _mcp(title: str, connection: Connection, folder: Path, fix: str) -> Check:
    if not (
        launch := next((entry.value for entry in connection.entries if entry.what == "MCP server"), None)
    ):
        return Check(
            title, "it has no MCP server", "note", f"Install the toolkit with its extra, amvault[mcp]. {fix}"
        )
    command = [launch["command"], *launch["args"]] if "args" in launch else launch["command"]
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "doctor", "version": "1"},
    }
    requests: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "context", "arguments": {}}},
    ]
    result = process.converse(command, folder, [{"jsonrpc": "2.0", **request} for request in requests])
    return _judged(
        title,
        result and not result.get("isError"),
        "the MCP server answers",
        "the MCP server does not answer",
        fix,
    )


def _codex_trust(title: str, folder: Path) -> Check:
    fix = HOSTS["codex"].AFTERWARDS
    requests: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "amvault", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [os.fspath(folder)]}},
    ]
    program = shutil.which("codex")
    try:
        listed = process.converse([program or "codex", "app-server"], folder, requests)["data"][0]["hooks"]
        states = [
            hook["trustStatus"] for hook in listed if OUR_HOOK.search(str(hook)) and hook.get("enabled", True)
        ]
    except (LookupError, TypeError):
        return Check(title, "it could not be asked whether it trusts the hooks", "note", fix)
    trusted = len(states) >= len(HOSTS["codex"].EVENTS) and set(states) <= {"trusted", "managed"}
    return _judged(title, trusted, "it trusts the hooks", "its hooks are not trusted yet", fix)
