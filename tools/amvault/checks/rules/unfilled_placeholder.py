"""AGENTS.md or a rule still holds a blank from the template, such as `[Your name]`.

Agents read these files every time they start, and may take the blank for a fact. A blank is a text
in square brackets that begins with "your", "fill in", "insert" or "TODO".

Replace the blank, brackets included, with your own words, or delete the line.
"""

import re
from collections.abc import Iterator

from amvault.base.markdown.syntax import within
from amvault.checks.finding import Finding
from amvault.checks.inputs import File

SEVERITY = "warning"
BLANK = re.compile(
    r"`[^`\n]+`|(?<![\[\]\\])(?P<blank>\[(?:your|fill in|insert|todo)(?![a-z])[^\[\]\n]{0,200}\])(?![\[\](])",
    re.IGNORECASE,
)


def inspect(file: File) -> Iterator[Finding]:
    if file.is_note and (file.path == "AGENTS.md" or file.vault.is_rule(file.path)):
        for match in BLANK.finditer(file.text):
            if match["blank"] and not within(file.outline.code, match.start()):
                yield file.finding_at(
                    match.start(),
                    f"{match[0]} is a blank left from the template. "
                    "Replace it with your own words, or delete the line",
                    match[0],
                )
