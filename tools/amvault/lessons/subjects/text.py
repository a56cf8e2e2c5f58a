"""Patterns for a text that a write adds to a file."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from amvault.calls.shell_writes import Write
from amvault.calls.tool_call import text_of
from amvault.lessons.acts import Act
from amvault.lessons.subjects import expression
from amvault.lessons.subjects.typed import unquoted

PLACEHOLDER = "TEXT"
PROSE = (".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc", ".org", ".tex")
LETTER = "A-Za-zÀ-ɏͰ-ԯ"  # of the scripts that put a space between words
LIKE_AN_EXPRESSION = re.compile(r"^\\b\w|\w\\b$|\w\\\.\w|\w\\s[*+]|^\(\w+(?:\|\w+)+\)$")


def as_meant(typed: str) -> list[str]:
    if pattern := expression.as_meant(typed):
        return [pattern]
    # A block of YAML ends in a line end. Unless its lines are indented like code, each is a text.
    if typed.endswith("\n") and typed.strip() and not re.search(r"\n[ \t]", typed):
        return list(filter(None, typed.split("\n")))
    return [unquoted(typed.rstrip("\n"))]


def fault(pattern: str) -> str | None:
    """Say why a pattern cannot work, or return None."""
    if expression.is_one(pattern):
        return expression.fault(pattern)
    if LIKE_AN_EXPRESSION.search(pattern):
        return f'it reads as a regular expression. If you mean one, write "{expression.PREFIX}{pattern}"'
    if call := re.fullmatch(r"([\w.]+\()(?:\.\.\.|…|\*)\)", pattern):
        return f'the text is matched letter for letter. Write only "{call[1]}"'
    return None


def first_match(patterns: list[str], act: Act, exceptions: Sequence[str] = ()) -> str | None:
    if not act.write:
        return None
    is_prose, (old, new) = act.file.lower().endswith(PROSE), _before_and_after(act.write, act.place.root)
    excepted = [pattern for typed in exceptions for pattern in as_meant(typed)]

    def count(pattern: str, written: str) -> int:
        found = spans(pattern, written, is_prose)
        allowed = (
            [span for exception in excepted for span in spans(exception, written, is_prose)] if found else []
        )
        covered = {offset for start, end in allowed for offset in range(start, end)}
        return sum(covered.isdisjoint(range(start, end)) for start, end in found)

    for pattern in patterns:
        if (occurrences := count(pattern, new)) and occurrences > count(pattern, old):
            return pattern
    return None


def _before_and_after(write: Write, root: Path) -> tuple[str, str]:
    """Return the texts before and after a write. Moving a file within the project adds no text."""
    sources = (
        source
        for source in write.content
        if isinstance(source, str) or not Path(os.path.realpath(source)).is_relative_to(root)
    )
    new = "\n".join(source if isinstance(source, str) else text_of(source) for source in sources)
    present = "" if write.appends and not write.replaced else text_of(write.path)
    if write.replaced and write.replaced in present:
        # An edit may complete the text from what stands beside it.
        return present, present.replace(write.replaced, new)
    return write.replaced or present, new


def spans(pattern: str, written: str, is_prose: bool = False) -> list[tuple[int, int]]:
    """Find a text, but not within other words: `Blueprint(` holds no `print(`."""
    if expression.is_one(pattern):
        return expression.spans(pattern, written)
    has_words = bool(re.search(r"\w", pattern))  # A lone quote is about that very kind of quote.
    pattern, written = _plain(pattern, is_prose, has_words), _plain(written, is_prose, has_words)
    if pattern not in written:
        return []
    # A capital after a small letter begins a word, as in `readFileSync`. In `printf 'a\nb'`, n is no letter.
    letter = "[A-Z]" if pattern[0].isupper() else f"[{LETTER}]"
    start = rf"(?<!(?<!\\){letter})" if re.match(f"[{LETTER}]", pattern) else ""
    # One word may go on in any way. A phrase or a call may only be inflected: `as anything` is no `as any`.
    ending = r"(?:e?[sd]|ing)?(?![a-z])" if re.search(r"\w[ .]+[A-Za-z]+$", pattern) else ""
    return [match.span() for match in re.finditer(f"{start}{re.escape(pattern)}{ending}", written)]


@lru_cache(maxsize=8)
def _plain(text: str, ignores_case: bool, ignores_quotes: bool) -> str:
    text = text.replace("'", '"') if ignores_quotes else text
    return text.lower() if ignores_case else text
