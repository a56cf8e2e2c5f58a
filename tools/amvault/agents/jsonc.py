"""Editing JSON that may have comments, so that every byte outside the edit stays. Faults are ValueErrors."""

import json
import re
from typing import Any, NamedTuple

from amvault.core.text import Lines, spliced

GAP = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
Keys = tuple[str | int, ...]


class Node(NamedTuple):
    start: int  # of its key, if it has one
    at: int  # of its value
    end: int
    value: Any
    children: "dict[str | int, Node]"


def loads(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return _root(text).value


def _skip(text: str, at: int) -> int:
    return gap.end() if (gap := GAP.match(text, at)) else at


def _root(text: str) -> Node:
    root = _node(text, _skip(text, 0))
    if _skip(text, root.end) < len(text):
        raise _fault(text, root.end)
    return root


def _fault(text: str, at: int) -> ValueError:
    return ValueError(f"line {Lines(text).place(at)[0]} is not valid JSON")


def _node(text: str, start: int) -> Node:
    if not (closer := {"{": "}", "[": "]"}.get(text[start : start + 1])):
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except ValueError:
            raise _fault(text, start) from None
        return Node(start, start, end, value, {})
    children: dict[str | int, Node] = {}
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        child, key = _node(text, at), len(children)
        if closer == "}":
            key, colon = child.value, _skip(text, child.end)
            if not isinstance(key, str) or not text.startswith(":", colon):
                raise _fault(text, colon)
            child = _node(text, _skip(text, colon + 1))._replace(start=at)
        children.pop(key, None)
        children[key], at = child, _skip(text, child.end)
        if not text.startswith((",", closer), at):
            raise _fault(text, at)
        at = _skip(text, at + 1) if text[at] == "," else at
    values = {key: child.value for key, child in children.items()}
    return Node(start, start, at + 1, values if closer == "}" else list(values.values()), children)


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value, with the objects and lists on its way. An index past a list's end appends."""
    node = _root(text)
    while keys and keys[0] in node.children:
        node, keys = node.children[keys[0]], keys[1:]
    for key in reversed(keys[1:]):
        value = [value] if isinstance(key, int) else {key: value}
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    written = json.dumps(value, indent=unit, ensure_ascii=False)
    outer = _indent(text, node.start)
    if not keys:
        return spliced(text, [(node.at, node.end, written.replace("\n", newline + outer))])
    label = "" if isinstance(keys[0], int) else f"{json.dumps(keys[0], ensure_ascii=False)}: "
    last = next(reversed(node.children.values()), None)
    end = len(text[: node.end - 1].rstrip())
    on_one_line = "\n" not in text[node.at : node.end]
    if last and on_one_line:
        added = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        inner = _indent(text, last.start) if last else outer + unit
        added = f"\n{label}{written}".replace("\n", newline + inner) + (newline + outer) * on_one_line
    if last and text[_skip(text, last.end)] == ",":
        return spliced(text, [(end, end, f"{added},")])
    return (
        text[: last.end] + "," + text[last.end : end] + added + text[end:]
        if last
        else text[:end] + added + text[end:]
    )


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def delete(text: str, keys: Keys) -> str:
    parent = _root(text)
    for key in keys[:-1]:
        parent = parent.children[key]
    node = parent.children[keys[-1]]
    before = [each for each in parent.children.values() if each.end <= node.start]
    if not (text[parent.at + 1 : node.start] + text[node.end : parent.end - 1]).strip():
        return spliced(text, [(parent.at + 1, parent.end - 1, "")])
    comma = _skip(text, node.end)
    if text[comma] != "," and before:
        comma = _skip(text, before[-1].end)
    # Its line end stays where a comment above might otherwise swallow what follows.
    ends_line = (
        re.match(r",?[ \t]*\r?\n", text[node.end : node.end + 200])
        or "\n" not in text[parent.at : node.start]
    )
    start = len(text[: node.start].rstrip()) if ends_line else node.start
    return spliced(text, [(start, node.end, ""), *[(comma, comma + 1, "")] * (text[comma] == ",")])
