"""Reads and sets a note's properties. Every value stays the text that was written."""

import json
import re

from amvault.base.markdown.syntax import Frontmatter


class _Checkbox(str):
    """A value that is meant as YAML's own, and not as text."""


TRUE = _Checkbox("true")


def read(text: str) -> Frontmatter:
    """Return the properties of `text`."""
    if not text.startswith("---"):  # spares importing python-frontmatter and PyYAML
        return Frontmatter({}, [])
    from amvault.base.markdown import yaml_block

    return yaml_block.read(text)


def quoted(value: str | list[str]) -> str:
    """Return `value` as YAML that reads back as the same text."""
    if isinstance(value, list):
        return f"[{', '.join(map(quoted, value))}]"
    if value is TRUE or re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return value
    dumped = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda char: f"\\u{ord(char[0]):04x}", dumped)


def with_property(text: str, name: str, value: str | list[str] | None) -> str:
    """Set one property, or with None delete it, and keep every other byte. Raises ValueError."""
    line = "" if value is None else f"{name}: {quoted(value)}"
    before = read(text)
    if not before.body:
        edited = f"---\n{line}\n---\n{text}"
    else:
        end = text.rindex("---", 0, before.body)
        further_lines = r"(?:(?:[ \t]*(?:#.*)?\n)*(?:[ \t]+[^\s#]|-(?=\s)).*\n|[ \t]+#.*\n)*"
        entry = re.compile(rf"^[\"']?{re.escape(name)}[\"']?:.*\n{further_lines}", re.MULTILINE)
        start, end = old.span() if (old := entry.search(text, 0, end)) else (end, end)
        comments = _comments(text, start, end, before)
        entry_text = line + "\n".join(comments)
        edited = text[:start] + (entry_text and f"{entry_text}\n") + text[end:]
    after = read(edited)
    wanted = {key: item for key, item in {**before.properties, name: value}.items() if item is not None}
    if before.problem or after.problem or after.properties != wanted:
        raise ValueError(name)
    return edited


def _comments(text: str, start: int, end: int, frontmatter: Frontmatter) -> list[str]:
    """Return the comments between two offsets, each with the spaces before it."""
    entry = text[start:end]
    for value_start, value_end, style in frontmatter.scalars:
        if style in ("|", ">"):  # The line that opens a block of text may hold a comment.
            value_start = text.index("\n", value_start)
        if start <= value_start < end:
            hidden = text[value_start:value_end].replace("#", "x")
            entry = entry[: value_start - start] + hidden + entry[value_end - start :]
    return [
        comment if comment[0] != "#" else f" {comment}" for comment in re.findall(r"[ \t]*#[^\n]*", entry)
    ]
