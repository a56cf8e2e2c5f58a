"""A rule in the folder `_principles` was not approved in the queue, and is not marked as your own.

An agent may have written this rule without asking you. If so, delete the note. If you wrote it,
give the note the property `source: human`.
"""

from collections.abc import Iterator

from amvault.base.paths import stem
from amvault.checks.finding import Finding
from amvault.checks.inputs import Survey
from amvault.lessons.queue_table import stands_behind
from amvault.vault.note import Note

SEVERITY = "warning"
MESSAGE = (
    "this rule has no approved row in the queue, so an agent may have written it. "
    "If you wrote it, add the property `source: human`. If not, delete the note"
)


def check(survey: Survey) -> Iterator[Finding]:
    vault = survey.vault
    principles = (path for path in survey.facts if path.startswith(f"{vault.principles}/"))
    for path in principles:
        if vault.is_rule(path) and stem(path) not in ("_index", "README"):
            note = Note(path, survey.text(path))
            rows = (row for row in survey.queue.rows if row.status in ("approved", "graduated"))
            if note.value("source").lower() != "human" and not any(stands_behind(row, note) for row in rows):
                yield Finding(path, MESSAGE)
