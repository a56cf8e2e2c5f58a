"""Applies the rules to a tree."""

import gc
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from amvault.checks.cache import Cache
from amvault.checks.facts import Facts, gather
from amvault.checks.file import File
from amvault.checks.finding import Finding
from amvault.checks.rules import RULES
from amvault.checks.survey import Survey
from amvault.checks.tree import Tree, WorkingTree
from amvault.core import settings
from amvault.core.errors import VaultError, did_you_mean
from amvault.core.secrets import redact
from amvault.core.text import printable
from amvault.core.vault import Vault, matches

Progress = Callable[[int, int], None]


class Report(NamedTuple):
    findings: list[Finding]
    files: int
    binary: int  # not scanned for secrets
    ignored: int  # by git; not scanned for secrets either
    baselined: int = 0


def require_rules(ids: Iterable[str], where: str = "") -> None:
    for rule in ids:
        if rule not in RULES:
            raise VaultError(f"{where}unknown rule {rule}. {did_you_mean(rule, RULES)}")


def run(
    vault: Vault, tree: Tree | None = None, *, cached: bool = True, progress: Progress | None = None
) -> Report:
    """Every finding that vault.toml and the allow comments leave. The baseline is not yet applied."""
    require_rules([*vault.settings["rules"], *vault.settings["check"]["block_push"]], f"{settings.FILE}: ")
    tree = tree or WorkingTree(vault)
    cache = Cache(vault, tree, enabled=cached)
    if stored := cache.load_result():
        return Report([Finding(*finding) for finding in stored[0]], *stored[1:])
    unread = len(tree.unread)
    # The facts are many small objects with no cycles; collecting would only scan them again and again.
    gc.disable()
    try:
        survey = Survey(vault, tree, _facts(vault, tree, cache, progress))
        findings = _findings(survey)
    finally:
        gc.enable()
    binary = sum("binary" in facts for facts in survey.facts.values())
    report = Report(findings, len(survey.facts), binary, len(tree.ignored))
    if not tree.unsettled and len(tree.unread) == unread:
        cache.save_result(report)
    return report


def _facts(vault: Vault, tree: Tree, cache: Cache, progress: Progress | None) -> dict[str, Facts]:
    known = cache.load_facts()
    entries = {path: cache.entry(path) for path in tree.versions}
    facts = {path: known[entry] for path, entry in entries.items() if entry in known}
    stale = [path for path in entries if path not in facts]
    for done, (path, data) in enumerate(tree.read(stale)):
        if isinstance(data, FileNotFoundError):
            tree.unread[path] = "it vanished during the check"
        elif isinstance(data, OSError):
            tree.unread[path] = f"it cannot be opened ({data.strerror})"
        else:
            facts[path] = gather(File(vault, path, data))
        if progress:
            progress(done, len(stale))
    # Reading a few files again is cheaper than rewriting the facts of thousands.
    if (len(stale) + len(known) - (len(entries) - len(stale))) * 200 > len(entries) or _has_large(
        stale, tree
    ):
        cache.save_facts({entries[path]: each for path, each in facts.items() if path not in tree.unsettled})
    return facts


def _has_large(paths: list[str], tree: Tree) -> bool:
    sizes = (tree.versions[path].rpartition(":")[2] for path in paths if ":" in tree.versions[path])
    return sum(map(int, sizes)) > 200_000


def _findings(survey: Survey) -> list[Finding]:
    faults: list[tuple[Any, ...]] = [
        (spot[0], path, *spot[1:]) for path, facts in survey.facts.items() for spot in facts.get("spots", ())
    ]
    for rule_id, rule in RULES.items():
        if hasattr(rule, "check"):
            faults += [(rule_id, *fault) for fault in rule.check(survey)]
    secret_names = any(fault[0] == "secret" and fault[-1] == "name" for fault in faults)
    findings = []
    for rule_id, path, line, column, message, identity in faults:
        level = severity(survey.vault, rule_id, path)
        unpushed = rule_id == "secret" and path in survey.tree.ignored
        if level != "off" and not unpushed and not is_allowed(survey.facts.get(path, {}), rule_id, line):
            if secret_names:
                path, message = redact(path), redact(message)
            findings.append(
                Finding(rule_id, level, printable(path), line, column, printable(message), identity)
            )
    return sorted(
        findings,
        key=lambda found: (found.path, found.line or 0, found.column or 0, found.rule, found.message),
    )


def severity(vault: Vault, rule: str, path: str) -> str:
    options = vault.settings["rules"].get(rule, settings.RULE_DEFAULTS)
    # A path that is ignored in general is still pushed, so only the rule's own list hides a secret.
    ignored = options["ignore"] + ([] if rule == "secret" else vault.settings["check"]["ignore"])
    return "off" if ignored and matches(path, ignored) else str(options["severity"] or RULES[rule].SEVERITY)


def is_allowed(facts: Facts, rule: str, line: int | None) -> bool:
    return any(allowed == rule and line in (None, at) for allowed, at in facts.get("allowed", ()))
