"""What phones, word processors and habit make of a typed pattern."""

import re

# Typographic quotes, and the backticks of Markdown.
QUOTED = re.compile(r"(?<!\S)[“”„‘«`]([^“”„‘«»`]*\w[^“”„‘«»`]*)[”“’»`](?!\S)")
REGULAR_EXPRESSION = re.compile(r"^\^|\\[bdsw]|\w\$$|\(\w+\|\w")
NO_EXPRESSION = "it is no regular expression. Write plain words, with * for any letters"


def unquoted(typed: str) -> str:
    return quoted[1] if (quoted := QUOTED.fullmatch(typed)) else typed


def lines(typed: str) -> list[str]:
    """Return one pattern for each line of a text."""
    return [unquoted(line) for line in typed.strip("\n").split("\n")]
