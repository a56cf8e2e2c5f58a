"""What phones, word processors and habit make of a typed pattern."""

import re

# Typographic quotes, and the backticks of Markdown.
QUOTED = r"(?<!\S)[“”„‘«`]([^“”„‘«»`]*\w[^“”„‘«»`]*)[”“’»`](?!\S)"
# Quotes that were typed into Obsidian's panel, and a rule from Claude Code's permissions.
WRAPPED = r"""'([^']+)'|"([^"]+)"|(?:Bash|Shell|Edit|Write)\((.+?)(?::\*| \*)?\)"""
LIKE_AN_EXPRESSION = r"^\^|\\[bdsw]|\w\$$|\(\w+\|\w"
ONE_EACH = 'each pattern can hold only one {}. To name several, give a list, as in ["{}", "{}"]'


def unquoted(typed: str) -> str:
    return quoted[1] if (quoted := re.fullmatch(QUOTED, typed)) else typed


def lines(typed: str) -> list[str]:
    """Return one pattern for each line of a text, without what was put around it."""
    patterns = (unquoted(line.lstrip().removeprefix("- ")) for line in typed.strip("\n").split("\n"))
    return [
        found[found.lastindex or 0] if (found := re.fullmatch(WRAPPED, text)) else text for text in patterns
    ]
