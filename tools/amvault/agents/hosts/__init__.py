"""The agent programs that can be connected. Each has its own file here, and a row in `caller.HOSTS`."""

from functools import cache
from importlib import import_module
from itertools import chain
from typing import Any

from amvault.agents.hosts.desktop_apps import APPS, DesktopApp
from amvault.agents.hosts.host import Host
from amvault.calls.tool_call import ToolKind
from amvault.vault import caller

HOSTS = (*caller.HOSTS, *APPS)
DEFAULT_HOST = "claude"


@cache
def host_named(name: str) -> Host:
    """Load the class of this name. An unknown name gets the defaults, so any program can call the hooks."""
    if name not in caller.HOSTS:
        return DesktopApp(name) if name in APPS else Host(name)
    module = import_module(f"{__name__}.{name}")
    classes: dict[str, type[Host]] = {key.lower(): value for key, value in vars(module).items()}
    return classes[name](name)


def all_hosts() -> list[Host]:
    return [host_named(name) for name in HOSTS]


def installed() -> list[str]:
    return [host.name for host in all_hosts() if host.is_installed()]


def tool_kind(host: Host, tool: str) -> ToolKind | None:
    """Return what a tool does. Hosts borrow each other's tools, so the other hosts' names count too."""
    tools = (pair for known in chain([host], map(host_named, HOSTS)) for pair in known.tools.items())
    return next((kind for name, kind in tools if name.lower() == tool.lower()), None)


def sender_of(payload: dict[str, Any], host: Host) -> Host:
    """Return the host that really ran a hook of `host`. Cursor also runs those of Claude Code."""
    return host_named("cursor") if "cursor_version" in payload else host
