"""A lesson has a check that cannot work, and so stops nothing.

It is misspelt or typed below the properties. Or its pattern is empty, matches everything, holds several
commands or names in one text, or lets one of the lesson's own examples through. Only feedback notes,
principles and rows of the queue can have checks.

Give several patterns as a list, such as `["npm install", "yarn add"]`.
`amvault lessons --run COMMAND` tries a check.
"""

import re
from collections.abc import Iterator

from amvault.base.paths import is_under
from amvault.checks.finding import Finding
from amvault.checks.inputs import File, Survey
from amvault.lessons.checks import CHECKS
from amvault.lessons.validation import faults, misplaced
from amvault.vault.projects import COMPACTED, is_feedback

SEVERITY = "warning"


def inspect(file: File) -> Iterator[Finding]:
    vault, path = file.vault, file.path
    if not file.is_note or not (vault.holds("projects", path) or vault.holds("rules", path)):
        return
    properties = file.frontmatter.properties
    if is_under(path, vault.principles) or (is_feedback(vault, path) and not path.endswith(f"/{COMPACTED}")):
        found = list(faults(properties))
        found += [] if file.frontmatter.problem else misplaced(file)  # Another rule reports that problem.
    else:
        advice = "has no effect here. Put it on a feedback note or a principle"
        found = [(name, f"{name} {advice}") for name in CHECKS if name in properties and CHECKS[name].verb]
    for name, message in found:
        line = re.search(rf"(?m)^[\"']?{re.escape(name)}", file.text)
        yield file.finding_at(line.start() if line else 0, message, name)


def check(survey: Survey) -> Iterator[Finding]:
    if survey.vault.queue in survey.facts:
        for row in survey.queue.rows:
            for name, message in faults(row.properties) if row.status in ("watching", "approved") else ():
                yield Finding(survey.vault.queue, message, row.line, 1, f"{row.id} {name}")
