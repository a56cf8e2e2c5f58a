"""Editing TOML by whole lines. tomlkit counts a comment to the table above it, and would move or drop it."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit

from amvault.agents.host_files.jsonc import Keys, assign


def attempts(text: str, keys: Keys, value: Any) -> Iterator[str]:
    """Yield ways to set a value, or with None delete it, the gentlest first. The caller checks each."""
    lines = re.findall(r".*\n", text if text.endswith("\n") or not text else text + "\n")
    if value is None:
        yield _without(lines, keys)
    else:
        yield from _with(lines, keys, value)
    with suppress(ValueError, tomlkit.exceptions.TOMLKitError):
        document = tomlkit.parse(text)
        assign(document, keys, value)
        yield tomlkit.dumps(document)


def _statements(lines: list[str]) -> Iterator[tuple[int, Keys, Keys]]:
    """Yield for each line that is no comment its number, its table, and the keys that it sets."""
    table: Keys = ()
    for number, line in enumerate(lines):
        if line.lstrip().startswith("[") and (header := _keys_in(line)):
            table = header
            yield number, table, table
        elif line.strip() and not line.lstrip().startswith("#"):
            yield number, table, (*table, *_keys_in(line))


def _keys_in(line: str) -> Keys:
    try:
        data: Any = tomllib.loads(line)
    except ValueError:
        return ()
    keys = []
    while isinstance(data, dict) and len(data) == 1:
        key, data = data.popitem()
        keys.append(key)
    return tuple(keys)


def _without(lines: list[str], keys: Keys) -> str:
    dropped = set()
    for number, table, named in _statements(lines):
        if named[: len(keys)] == keys:
            dropped.add(number)
            if named == table and number and not lines[number - 1].strip():
                dropped.add(number - 1)
    return "".join(line for number, line in enumerate(lines) if number not in dropped)


def _with(lines: list[str], keys: Keys, value: Any) -> Iterator[str]:
    def written(path: Keys) -> str:
        document = tomlkit.document()
        assign(document, path, value)
        return tomlkit.dumps(document)

    if not isinstance(value, dict):
        own = keys[-2:] if isinstance(keys[-1], int) else keys[-1:]
        ends = [number + 1 for number, table, _ in _statements(lines) if (*table, *own) == keys]
        # An editor looks for a `#:schema` line at the very top.
        at = max(ends, default=1 if lines and lines[0].startswith("#:") else 0)
        yield "".join([*lines[:at], written(own), *lines[at:]])
    yield "".join([*lines, "\n" if lines else "", written(keys)])
