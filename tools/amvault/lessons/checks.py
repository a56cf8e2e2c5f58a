"""The table of checks. Flags, MCP parameters, queue cells, Obsidian's settings and the manual come from it.

A check is data, and nothing in it is ever run.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from amvault.lessons.subjects import Subject, command, file, text

NEVER, BEFORE = "never", "before"


class Property(NamedTuple):
    """A check, or a property that modifies the checks beside it."""

    verb: str  # empty for a modifier
    subject: Subject
    effect: str


CHECKS = {
    "never_run": Property(NEVER, command, 'stop a shell command, such as "git push --force"'),
    "never_edit": Property(NEVER, file, "stop changes to files, named as in .gitignore"),
    "never_write": Property(NEVER, text, "stop a write that adds this text"),
    "never_write_in": Property("", file, "only in these files"),
    "before_run": Property(BEFORE, command, "give the lesson before a session's first such command"),
    "before_edit": Property(BEFORE, file, "give the lesson before a session's first change to such a file"),
}
# A note's second set of checks is written `never_run_2`, and so on.
NUMBERED = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d{1,3}))?", re.DOTALL)

FOR_AGENTS = (
    'add checks that fit: never_run (as "npm install"), never_edit (as in .gitignore), never_write '
    "(literal texts) and never_write_in, or before_run and before_edit to remind once."
)
HOW_TO_CHECK = (
    "Where one fits, add a check: --never-run COMMAND, --never-edit FILES or --never-write TEXT, "
    "or --before-run and --before-edit for a reminder."
)

Checks = dict[str, list[str]]  # one set: some checks with their modifiers, and the patterns of each
Properties = Mapping[str, str | list[str]]


def split_number(name: str) -> tuple[str, int]:
    """Split a property's name into the name in the table and the number of its set."""
    parts = NUMBERED.fullmatch(name)
    assert parts
    return parts["name"], int(parts["number"] or 1)


def is_check(name: str) -> bool:
    return split_number(name)[0] in CHECKS


def sets_in(properties: Properties) -> list[Checks]:
    """Return the sets of checks among some properties, as they are written."""
    sets: dict[int, Checks] = {}
    for written, value in properties.items():
        name, number = split_number(written)
        if name in CHECKS:
            sets.setdefault(number, {})[name] = [value] if isinstance(value, str) else list(value)
    return [sets[number] for number in sorted(sets)]


def as_properties(sets: Iterable[Checks]) -> Checks:
    """Write sets of checks as the properties of one note or row."""
    return {
        name if number == 1 else f"{name}_{number}": patterns
        for number, checks in enumerate(sets, 1)
        for name, patterns in checks.items()
    }


def joined(sets: Iterable[Checks]) -> list[Checks]:
    """Join the sets that have the same modifiers. The others stay apart, so that no check changes meaning."""
    result: list[Checks] = []
    for checks in sets:
        alike = next((other for other in result if _modifiers(other) == _modifiers(checks)), None)
        if alike is None:
            result.append(alike := {})
        for name, patterns in checks.items():
            alike[name] = list(dict.fromkeys([*alike.get(name, []), *patterns]))
    return result


def _modifiers(checks: Checks) -> Checks:
    return {name: sorted(patterns) for name, patterns in checks.items() if not CHECKS[name].verb}


def is_as_wide(new: Checks, old: Checks) -> bool:
    """Tell whether the modifiers of `new` let its checks apply wherever those of `old` did."""
    before, after = _modifiers(old), _modifiers(new)
    return all(name in before and set(before[name]) <= set(after[name]) for name in after)


def described(sets: Iterable[Checks]) -> list[str]:
    """Write a line for each property, such as `never_run: npm install, yarn add`."""
    lines = (f"{name}: {', '.join(patterns)}" for checks in sets for name, patterns in checks.items())
    return list(dict.fromkeys(lines))
