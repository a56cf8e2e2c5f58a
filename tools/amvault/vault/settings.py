"""vault.toml: its defaults, and a clear message for each mistake in it."""

from pathlib import Path
from typing import Any

from amvault.base.errors import VaultError, did_you_mean
from amvault.base.files import read_bytes
from amvault.base.text import decode

FILE = "vault.toml"
FORMAT = 1
SEVERITIES = ("error", "warning", "off")
DEFAULTS: dict[str, dict[str, Any]] = {
    "folders": {
        "rules": "00-Rules",
        "projects": "01-Projects",
        "sources": "02-Sources",
        "maps": "03-Maps",
        "feedback": "04-Feedback",
        "templates": "_templates",
        "prompts": "prompts",
    },
    "check": {"ignore": [], "block_push": ["secret", "conflict-marker"]},
    "budgets": {"rules": 8000, "context": 9500, "distilled": 3000},
    "git": {"commit": True},
    "guard": {"unprotect": []},
    "import": {"follow": True},
    "chats": {"keep_days": 90, "exclude": []},
    "distill": {"command": "", "deny": [], "max_calls": 20, "max_input": 60000, "timeout": 300},
}
RULE_DEFAULTS: dict[str, Any] = {"severity": "", "ignore": []}
KINDS = {
    str: "text in quotes",
    int: "a whole number above 0",
    bool: "true or false",
    list: 'a list like ["a"]',
}

Settings = dict[str, dict[str, Any]]


def load(root: Path | None) -> Settings:
    """Read every section, with the defaults filled in. `rules` maps a rule's id to its options."""
    given = _parse(root / FILE) if root else {}
    version = given.pop("format", FORMAT)
    if type(version) is not int or version < 1:
        raise VaultError(f"{FILE}: format must be a number. Write: format = {FORMAT}")
    if version > FORMAT:
        advice = "Install a newer version of the toolkit."
        raise VaultError(
            f"{FILE} has format {version}, but this toolkit reads only format {FORMAT}. {advice}"
        )
    for name in given.keys() - {*DEFAULTS, "rules"}:
        raise VaultError(
            f"{FILE}: unknown setting {name}. {did_you_mean(name, [*DEFAULTS, 'rules', 'format'])}"
        )
    settings = {name: _section(name, given.get(name, {}), defaults) for name, defaults in DEFAULTS.items()}
    settings["folders"] = {role: _folder(role, path) for role, path in settings["folders"].items()}
    rules = _table("rules", given.get("rules", {}))
    settings["rules"] = {rule: _rule(rule, options) for rule, options in rules.items()}
    return settings


def _parse(path: Path) -> dict[str, Any]:
    try:
        text = decode(read_bytes(path) or b"").text
    except OSError as error:
        raise VaultError(
            f"{FILE} cannot be read: {error.strerror}. Make sure that you have permission to read it."
        ) from None
    if not text:  # spares importing tomllib
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise VaultError(
            f"{FILE} has a typing mistake, and is not valid TOML: {error}. Correct that line."
        ) from None


def _table(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise VaultError(f"{FILE}: {name} must be a section. Write [{name}] on a line of its own.")
    return value


def _section(name: str, given: Any, defaults: dict[str, Any]) -> dict[str, Any]:
    for key, value in _table(name, given).items():
        if key not in defaults:
            raise VaultError(f"{FILE}: unknown setting {key} in [{name}]. {did_you_mean(key, defaults)}")
        kind = type(defaults[key])
        has_odd_items = isinstance(value, list) and not all(isinstance(item, str) for item in value)
        if type(value) is not kind or has_odd_items or (kind is int and value < 1):
            raise VaultError(f"{FILE}: {key} in [{name}] must be {KINDS[kind]}.")
    return {**defaults, **given}


def _rule(rule: str, given: Any) -> dict[str, Any]:
    options = _section(f"rules.{rule}", given, RULE_DEFAULTS)
    if (severity := options["severity"]) and severity not in SEVERITIES:
        raise VaultError(f"{FILE}: unknown severity in [rules.{rule}]. {did_you_mean(severity, SEVERITIES)}")
    return options


def _folder(role: str, path: str) -> str:
    parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or ".." in parts or path.startswith(("/", "~")) or ":" in parts[0]:
        example = DEFAULTS["folders"][role]
        raise VaultError(f'{FILE}: {role} in [folders] must be a folder inside the vault, like "{example}".')
    return "/".join(parts)
