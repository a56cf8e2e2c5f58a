"""A row of the graduation queue needs attention.

It cannot be read, has an unknown or disputed status, shares its id, has evidence from fewer than two
projects though you did not state it for all, or is approved and waits to become a principle.
The sample row is exempt.

Edit the row in Obsidian. For an approved row, run `amvault queue graduate`.
"""

from collections.abc import Iterator

from amvault.checks.finding import Finding
from amvault.checks.inputs import Survey

SEVERITY = "warning"


def check(survey: Survey) -> Iterator[Finding]:
    path = survey.vault.queue
    if path not in survey.facts:
        return
    if not survey.queue.table:
        yield Finding(path, "there is no table with the columns Rule, Evidence and Status. Restore it")
    for line, cause in survey.queue.unreadable:
        yield Finding(path, f"this row cannot be read: {cause}", line, 1)
    seen = set()
    for row in survey.queue.rows:
        message = None
        if row.status is None:
            message = row.fault
        elif row.id in seen:
            message = f"a row above has the id {row.id} too. Merge the two, or change one id"
        elif row.status == "approved":
            message = f"{row.id} is approved and waits. Run `amvault queue graduate`"
        elif row.status == "watching" and row.lacks_evidence:
            advice = "Link a note of each, or keep it as a project's decision"
            message = f"{row.id} lacks evidence from two projects. {advice}"
        if message:
            yield Finding(path, message, row.line, 1, f"{row.id} {row.status}")
        seen.add(row.id)
        statuses_differ = any(double.status != row.status for double in row.doubles)
        if row.doubles and (statuses_differ or not row.written.get("id")) and not row.is_disputed:
            last = max(version.line for version in (row, *row.doubles))
            message = (
                f"a row above has this rule too. They count as one, which is {row.status}. Keep only one"
            )
            yield Finding(path, message, last, 1, f"{row.id} {row.status}")
