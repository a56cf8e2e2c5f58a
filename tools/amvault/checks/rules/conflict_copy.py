"""This file is a second copy, which a sync service made when the original was edited on two machines.

Agents do not read the copy, so a rule or a lesson that is written only there is not in force.

Compare the copy with the original in the same folder. Add anything that is missing to the original,
and delete the copy. If the file is really a separate note, rename it.
"""

from collections.abc import Iterator

from amvault.base.paths import has_links
from amvault.base.sync_copies import is_conflict_copy
from amvault.checks.finding import Finding
from amvault.checks.inputs import Survey

SEVERITY = "warning"
MESSAGE = (
    "this file is a conflict copy made by a sync service, and agents do not read it. "
    "Copy what you need into the original file, and delete this copy"
)


def check(survey: Survey) -> Iterator[Finding]:
    paths = survey.tree.versions
    return (Finding(path, MESSAGE) for path in paths if is_conflict_copy(path, paths) and has_links(path))
