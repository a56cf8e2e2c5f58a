"""All that a check needs to know of one file. This is what the cache keeps."""

import re
from typing import Any, TypedDict, cast

from amvault.checks.file import File
from amvault.checks.rules import RULES
from amvault.core.text import Lines

ALLOW = re.compile(r"vault-check:[ \t]*allow[ \t]+([a-z][a-z-]*[a-z](?:[ ,]+[a-z][a-z-]*[a-z])*)")
COMMENT_OPENER = re.compile(r"[\s>]*(?:<!--|%%|#|//|/\*|;)[ \t]*")
TEMPLATE_EXPRESSION = re.compile(r"\{\{|<%|\{%")


class Facts(TypedDict, total=False):
    spots: list[tuple[str, int | None, int | None, str, str]]  # rule, line, column, message, identity
    links: list[tuple[str, str, int | None, int | None]]  # target, style, line, column
    headings: list[tuple[int, str]]
    blocks: list[str]
    aliases: list[str]
    allowed: list[tuple[str, int]]  # rule, line
    binary: bool


def gather(file: File) -> Facts:
    lines = Lines(file.unmasked)

    def place(offset: int | None) -> tuple[int | None, int | None]:
        return (None, None) if offset is None else lines.place(offset)

    facts: dict[str, Any] = {
        "spots": [
            (rule_id, *place(spot.offset), spot.message, spot.identity)
            for rule_id, inspect in INSPECTORS
            for spot in inspect(file)
        ],
        "allowed": _allowed(file.text, lines) if "vault-check:" in file.text else [],
        "binary": file.binary,
    }
    if file.has_links:
        facts["links"] = [
            (link.target, link.style, *place(link.at if file.is_note else None))
            for link in file.links
            if not (TEMPLATE_EXPRESSION.search(link.target) and file.vault.is_template(file.path))
        ]
    if file.is_note:
        aliases = file.frontmatter.properties.get("aliases") or []
        facts["aliases"] = [
            alias for alias in (aliases.split(",") if isinstance(aliases, str) else aliases) if alias
        ]
        facts["headings"], facts["blocks"] = file.outline.headings, file.outline.blocks
    return cast(Facts, {name: value for name, value in facts.items() if value})


def _allowed(text: str, lines: Lines) -> list[tuple[str, int]]:
    """A comment covers its own line and, if it stands alone, the next one."""
    allowed = []
    for comment in ALLOW.finditer(text):
        line, column = lines.place(comment.start())
        alone = COMMENT_OPENER.fullmatch(text, comment.start() - column + 1, comment.start())
        for rule in RULES.keys() & re.split("[ ,]+", comment[1]):
            allowed += [(rule, line), (rule, line + 1)] if alone else [(rule, line)]
    return sorted(allowed)


INSPECTORS = [(rule_id, rule.inspect) for rule_id, rule in RULES.items() if hasattr(rule, "inspect")]
