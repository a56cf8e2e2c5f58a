"""Patterns for a text that a write adds to a file."""

import re
from pathlib import Path

from amvault.calls.shell_writes import Write
from amvault.calls.tool_call import text_of
from amvault.lessons.acts import Act
from amvault.lessons.subjects.typed import unquoted

PLACEHOLDER = "TEXT"


def as_meant(typed: str) -> list[str]:
    return [unquoted(typed)]


def fault(pattern: str) -> str | None:
    """Return None, since any text can be looked for."""
    return None


def first_match(patterns: list[str], act: Act) -> str | None:
    if not act.write:
        return None
    return next((text for text in patterns if _adds(act.write, text, act.place.root)), None)


def _adds(write: Write, text: str, root: Path) -> bool:
    """Tell whether a write leaves more occurrences of `text`. Moving a file within the project adds none."""
    sources = (
        source
        for source in write.content
        if isinstance(source, str) or not source.resolve().is_relative_to(root)
    )
    new = "\n".join(source if isinstance(source, str) else text_of(source) for source in sources)
    if write.replaced and write.replaced in (present := text_of(write.path)):
        # An edit may complete the text from what stands beside it.
        return occurrences(text, present.replace(write.replaced, new)) > occurrences(text, present)
    if text not in new:
        return False
    old = write.replaced if write.replaced or write.appends else text_of(write.path)
    return occurrences(text, new) > occurrences(text, old)


def occurrences(text: str, written: str) -> int:
    """Count a forbidden text, but not within other words: `Blueprint(` holds no `print(`."""
    if text not in written or not re.match("[A-Za-z]", text):
        return written.count(text)
    # A capital after a small letter begins a word, as in `readFileSync`. In `printf 'a\nb'`, n is no letter.
    letter = "[A-Z]" if text[0].isupper() else "[A-Za-z]"
    # One word may go on in any way. A phrase or a call may only be inflected: `as anything` is no `as any`.
    ending = r"(?:e?[sd]|ing)?(?![a-z])" if re.search(r"[ .][a-z]+$", text) else ""
    return len(re.findall(rf"(?<!(?<!\\){letter}){re.escape(text)}{ending}", written))
