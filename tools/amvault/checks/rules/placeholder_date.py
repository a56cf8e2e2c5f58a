"""A property still holds a placeholder, such as `YYYY-MM-DD`, `{{date}}` or `<% … %>`.

Obsidian may misread or rewrite properties that hold a placeholder without quotes. Templates are not
reported: those in `_templates/`, and in the folders used by the plugins Templates and Templater.

Write the real value. To keep the placeholder, put it in quotes, as `vault-check --fix` does.
"""

import re
from collections.abc import Iterator

from amvault.base.markdown.document import Document
from amvault.base.markdown.syntax import Scalar
from amvault.base.text import one_line
from amvault.checks.finding import Finding
from amvault.checks.inputs import File

SEVERITY = "error"
PLACEHOLDER = re.compile(
    r"\{\{.*\}\}.*|<%.*%>(?:[^\w]|T<)*"
    r"|(?:(?:YYYY|\d{4})[-/.]MM(?:[-/.]DD)?|YYYYMMDD|(?:DD[-/.]MM|MM[-/.]DD)[-/.]YY(?:YY)?"
    r"|(?:XXXX|\d{4})-XX-XX)"
    r"(?:[T ]?HH:?MM(?::?SS)?Z?)?",
    re.IGNORECASE,
)


def placeholders(note: Document) -> list[Scalar]:
    """Return the unquoted values among the properties that are placeholders."""
    bare = (value for value in note.frontmatter.scalars if not value.style)
    return [value for value in bare if PLACEHOLDER.fullmatch(note.text, value.start, value.end)]


def inspect(file: File) -> Iterator[Finding]:
    if file.is_note and (values := placeholders(file)) and not file.vault.is_template(file.path):
        for value in values:
            shown = one_line(file.text[value.start : value.end], 80)
            message = f"{shown} is a placeholder. Write the real value, or put it in quotes"
            yield file.finding_at(value.start, message, shown)
