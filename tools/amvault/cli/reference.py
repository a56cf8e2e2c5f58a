"""The command reference, made from the same definitions as --help."""

import argparse
from collections.abc import Iterator

from amvault.cli import LEVELS
from amvault.cli.common import parser_for

INTRODUCTION = """\
# Commands

This page is generated from `--help`. Every command also takes `--vault DIR`. It exits with 0 when all is well, \
1 for findings or a refused change, and 2 when it could not run.
"""


def reference() -> str:
    lines = [INTRODUCTION]
    for level, commands in LEVELS.items():
        lines += [f"## {level.capitalize()}\n"]
        for command in commands:
            lines += _sections(parser_for(command), f"amvault {command}")
    return "\n".join(lines)


def _sections(parser: argparse.ArgumentParser, name: str) -> Iterator[str]:
    actions = [action for action in parser._actions if action.dest not in ("help", "vault")]
    if groups := [action for action in actions if isinstance(action, argparse._SubParsersAction)]:
        for command, child in groups[0].choices.items():
            yield from _sections(child, f"{name} {command}")
        return
    yield f"### `{name}`\n\n{parser.description}\n"
    for action in actions:
        choices = "|".join(action.choices) if action.choices else None
        value = "" if action.nargs == 0 else str(action.metavar or choices or action.dest.upper())
        if not action.option_strings:
            value = {"?": f"[{value}]", "*": f"[{value}...]", "...": f"[{value}...]"}.get(
                str(action.nargs), value
            )
        yield f"- `{' '.join([', '.join(action.option_strings), value]).strip()}`" + (
            f": {action.help}" if action.help else ""
        )
    if actions:
        yield ""
