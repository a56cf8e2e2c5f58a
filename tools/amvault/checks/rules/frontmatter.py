"""Obsidian cannot read the properties at the top of a note.

Properties are written in a format called YAML: one `name: value` on each line, between two lines
of `---`. Here a line is not in that form, a property appears twice, or the closing `---` is missing.
The rest of the note is still scanned.

Most often, a value needs quotes around it, because it contains `: ` or begins with `[[`, `*` or `@`.
"""

from collections.abc import Iterator

from amvault.checks.finding import Finding
from amvault.checks.inputs import File

SEVERITY = "error"


def inspect(file: File) -> Iterator[Finding]:
    problem = file.frontmatter.problem if file.is_note else None
    if problem and not file.is_template_code(file.text[: file.frontmatter.body or None]):
        yield file.finding_at(*problem)
