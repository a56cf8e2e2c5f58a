"""Codex."""

from collections.abc import Iterator
from pathlib import Path

from amvault.agents.config_file import ConfigFile, Entry
from amvault.agents.hosts.claude import EVENTS
from amvault.agents.hosts.wiring import ACCESS, DENY, Wiring, configured

TITLE = "Codex"
AFTERWARDS = "Codex skips hooks until you trust them: start it, type /hooks, and trust those of amvault."


def folder() -> Path:
    return configured("CODEX_HOME", "~/.codex")


def entries(wiring: Wiring) -> Iterator[Entry]:
    config = str(folder() / "config.toml")
    yield from wiring.hooks(folder() / "hooks.json", EVENTS, "apply_patch|Bash")
    yield from _sandbox(wiring, config)
    yield from wiring.mcp(Path(config), "mcp_servers", required=True, default_tools_approval_mode="approve")
    yield from wiring.skills()


def _sandbox(wiring: Wiring, config: str) -> Iterator[Entry]:
    """A sandbox that the user chose is extended where it can be, and never replaced."""
    own = ConfigFile(config).data()
    profile = own.get("default_permissions", "amvault")
    access = {wiring.root: "write"} | ({wiring.rules: "read"} if wiring.may_deny else {})
    if own.get("sandbox_mode") == "workspace-write":
        yield Entry(ACCESS, config, ("sandbox_workspace_write", "writable_roots"), wiring.root, listed=True)
    elif "sandbox_mode" in own or str(profile).startswith(":"):
        return
    elif profile == "amvault":
        what = "a sandbox that may write to the working folder and the vault, but not to its rules"
        yield Entry(what, config, ("default_permissions",), "amvault")
        yield Entry(what, config, ("permissions", "amvault"), {"extends": ":workspace", "filesystem": access})
    else:
        for path, level in access.items():
            keys = ("permissions", profile, "filesystem", path)
            yield Entry(ACCESS if level == "write" else DENY, config, keys, level, optional=True)
