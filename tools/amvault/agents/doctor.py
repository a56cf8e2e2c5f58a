"""Trying each link between the vault and the agents, by running it as its host would."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from amvault.agents import child_process, failures
from amvault.agents.hooks.events import MUTE
from amvault.agents.host_files.config_file import ConfigFile, Entry
from amvault.agents.hosts import all_hosts, host_named, installed
from amvault.agents.hosts.host import CLIENT, Diagnosis, Host
from amvault.agents.hosts.wiring import SECONDS
from amvault.agents.plan import Plan
from amvault.agents.record import Connection, load
from amvault.base import files, git
from amvault.base.errors import VaultError
from amvault.checks import push_hook
from amvault.recall import context
from amvault.vault import git_state, merge_driver
from amvault.vault.vault import Vault, find_vault

PROBE = ".amvault/doctor"  # a protected path, which is never really written
STALE_LOCK_SECONDS = 600


def examine(named: str | None) -> Iterator[Diagnosis]:
    try:
        vault, connections = find_vault(named), load()
    except VaultError as error:
        yield Diagnosis("Vault", "it cannot be opened", "failed", str(error))
        with suppress(VaultError):
            for name, connection in load().items():
                host = host_named(name)
                if not host.starts_without_vault and not os.path.isdir(connection.vault):
                    yield Diagnosis(host.title, "it cannot start", "failed", host.afterwards)
        return
    yield from _vault(vault)
    yield from _git(vault)
    for host in all_hosts():
        fix = f"Run `amvault connect {host.name}` in the vault."
        if host.name in connections:
            try:
                yield from _settings(vault, host, fix)
                with tempfile.TemporaryDirectory() as scratch:
                    yield from _trial_run(vault, host, connections[host.name], Path(scratch), fix)
            except VaultError as error:
                yield Diagnosis(host.title, "its settings cannot be used", "failed", str(error))
        elif host.name in installed():
            yield Diagnosis(host.title, "it is installed, but not connected", "note", fix)
    for failure in failures.latest():
        advice = "If that happens again after `amvault update`, report it with these lines."
        yield Diagnosis("Hooks", failure.replace("\n", "\n       "), "note", advice)
    if not connections:
        yield Diagnosis("Agents", "none is connected", "failed", "Run `amvault connect`.")
    elif os.environ.get(MUTE):
        yield Diagnosis("Agents", "those started from this shell get no context", "failed", f"Unset {MUTE}.")


def _vault(vault: Vault) -> Iterator[Diagnosis]:
    if os.access(vault.root, os.W_OK):
        yield Diagnosis("Vault", f"{vault.root} can be written")
    else:
        yield Diagnosis("Vault", f"{vault.root} cannot be written", "failed", "Check its permissions.")
    if not files.list_notes(vault.root, vault.folders["rules"]):
        fix = "If you renamed that folder, give its name in vault.toml, as `rules` under [folders]."
        yield Diagnosis("Vault", f"there are no rules in {vault.folders['rules']}", "failed", fix)
    elif missing := context.build(vault, None).rules_left_out:
        what = f"left out of the start context: {', '.join(missing[:3])}"
        yield Diagnosis("Vault", what, "failed", "Shorten or retire a rule, so that all fit the budget.")
    else:
        yield Diagnosis("Vault", "all rules fit the start context")


def _git(vault: Vault) -> Iterator[Diagnosis]:
    if not git.checkout_of(vault.root):
        yield Diagnosis("Git", "the vault has no history", "note", "Run `git init` in it, if you want one.")
        return
    state = git_state.state_of(vault)
    for remark in git_state.remarks(state) if state else ():
        yield Diagnosis("Git", remark.what, "failed" if remark.stops_writes else "note", remark.way_out)
    locks = git.locks(vault.root)
    for lock in locks:
        fix = "If no git program is running in this vault, delete that file. Then run `vault-check --fix`."
        with suppress(OSError):  # A git that was at work has just removed it.
            is_stale = time.time() - lock.stat().st_mtime > STALE_LOCK_SECONDS
            yield Diagnosis("Git", f"the lock {lock} can stop commits", "failed" if is_stale else "note", fix)
    if not git.has_identity(vault.root):
        fix = "Run `git config --global user.name NAME`, and the same for user.email."
        yield Diagnosis("Git", "git does not know you", "note", fix)
    elif not locks and not (state and state.operation):
        yield Diagnosis("Git", "commits can be made")
    if state and git.remotes(vault.root) and not merge_driver.is_registered(vault):
        what = "queue rows from two machines do not merge by themselves"
        yield Diagnosis("Git", what, "note", "Run `vault-check --install-hook`.")
    if push_hook.is_on(vault):
        yield Diagnosis("Git", "a push is checked")
    else:
        yield Diagnosis(
            "Git", "a push is not checked for secrets", "note", "Run `vault-check --install-hook`."
        )


def _settings(vault: Vault, host: Host, fix: str) -> Iterator[Diagnosis]:
    plan = Plan(host.name, vault)
    if not plan.changes:
        yield Diagnosis(host.title, "its settings are in place")
    elif set(plan.changes) == {str(host.folder() / host.grants_file)}:
        yield Diagnosis(host.title, "it asks for access to the vault in some repositories", "note", fix)
    else:
        changes = [f"{path} ({', '.join(steps)})" for path, steps in plan.changes.items()]
        yield Diagnosis(host.title, f"out of date: {'; '.join(changes)}", "failed", fix)
    for entry in plan.skipped:
        advice = f"Your own setting in {entry.file} is in its place. Take that out, and connect again."
        yield Diagnosis(host.title, f"it has no {entry.what}", "note", advice)
    if host.hooks_switch:
        name, keys, off = host.hooks_switch
        file = ConfigFile(str(host.folder() / name))
        if file.find(keys) == (len(keys), off):
            advice = f"Take {'.'.join(keys)} out of {file.path}."
            yield Diagnosis(host.title, "its hooks are switched off", "failed", advice)


def _trial_run(
    vault: Vault, host: Host, connection: Connection, folder: Path, fix: str
) -> Iterator[Diagnosis]:
    """Run the hooks and the MCP server, as far as the host would find them in its files."""

    def judged(works: bool, good: str, bad: str) -> Diagnosis:
        return Diagnosis(host.title, good) if works else Diagnosis(host.title, bad, "failed", fix)

    present = [entry for entry in connection.entries if ConfigFile(entry.file).has(entry)]
    if host.events:
        # The start of a sub-agent imports nothing, and uses up no news that is meant for the person.
        has_rules = "Memory vault: " in str(_run_hook(host, present, "start", folder, agent_id="doctor"))
        yield judged(has_rules, "the start hook gives the rules", "the start hook gives no rules")
        # Unlike a file tool, this needs both shells' grammars.
        write = {"command": f"Set-Content {PROBE}", "cwd": str(vault.root)}
        stops = _fits(
            _run_hook(host, present, "tool", folder, tool_name="powershell", tool_input=write), host.deny("")
        )
        yield judged(stops, "the guard stops a protected write", "the guard lets a protected file be written")
    if servers := [entry for entry in connection.entries if entry.keys[1:] == ("amvault",)]:
        answers = any(_mcp_answers(entry.value, folder) for entry in servers if entry in present)
        yield judged(answers, "the MCP server answers", "the MCP server does not answer")
        for entry in filter(_is_switched_off, servers):
            advice = f"Switch amvault on in its settings, or in {entry.file}."
            yield Diagnosis(
                host.title, "its MCP server is switched off", "note" if host.events else "failed", advice
            )
    else:
        yield Diagnosis(host.title, "it has no MCP server", "note", f"Install the extra amvault[mcp]. {fix}")
    yield from host.diagnose(folder)


def _is_switched_off(server: Entry) -> bool:
    file, depth = ConfigFile(server.file), len(server.keys) + 1
    switches = {"enabled": False, "disabled": True}
    return any(file.find((*server.keys, key)) == (depth, off) for key, off in switches.items())


def _fits(answer: Any, form: Any) -> bool:
    """Tell whether an answer has the given form, in which an empty text stands for any."""
    if isinstance(form, dict):
        return isinstance(answer, dict) and all(_fits(answer.get(key), form[key]) for key in form)
    return form in ("", answer)


def _hook_command(host: Host, entries: list[Entry], event: str) -> str | list[str]:
    """Return an event's line for the shell, or its program and arguments, or nothing."""
    for entry in entries:
        if entry.is_hook:
            hook = entry.value.get("hooks", [entry.value])[0]
            line: str = hook.get("command") or hook.get("bash") or hook["powershell"]
            if f"amvault hook {event} " in line:
                shell = host.windows_shell() if os.name == "nt" else []
                return [*shell, line] if shell else line
        elif not entry.keys and (plugin := re.search(r"^const COMMANDS = (.*);$", entry.value, re.MULTILINE)):
            return list(json.loads(plugin[1])[event])
    return ""


def _run_hook(host: Host, entries: list[Entry], event: str, folder: Path, **payload: object) -> Any:
    """Return a hook's answer, or None. It is given no session's id, so that nothing is logged."""
    command, sent = _hook_command(host, entries, event), json.dumps({"cwd": str(folder), **payload})
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):
        return json.loads(child_process.run(command, folder, sent, SECONDS).stdout)


def _mcp_answers(launch: dict[str, Any], folder: Path) -> bool:
    command = [launch["command"], *launch["args"]] if "args" in launch else launch["command"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}
    requests: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "context", "arguments": {}}},
    ]
    result = child_process.converse(command, folder, [{"jsonrpc": "2.0", **request} for request in requests])
    return bool(result) and not result.get("isError")
