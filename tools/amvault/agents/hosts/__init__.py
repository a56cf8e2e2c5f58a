"""The hosts. Each module has a TITLE, its settings' `folder()`, and the `entries(wiring)` that connect it."""

from types import ModuleType

from amvault.agents.hosts import claude, codex, copilot, cursor, gemini, opencode, pi

HOSTS: dict[str, ModuleType] = {
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "copilot": copilot,
    "opencode": opencode,
    "pi": pi,
    "cursor": cursor,
}
