"""A file could not be checked, so it may hide a secret or a broken link.

It cannot be opened, is a text file over 25 MB, is a binary file named `.md`, is a damaged
Canvas, is a symlink that leaves the vault or leads nowhere, or is in iCloud and not downloaded.
Binary attachments are not reported one by one; the summary counts them.

A text file that is not valid UTF-8, such as one saved in an old Windows code page, is named too.
It is still checked, but neither Obsidian nor an agent can read all its letters. Save it as UTF-8.

Repair or remove the file. If it is as you want it, list it under `[rules.unreadable] ignore`
in `vault.toml`.
"""

from collections.abc import Iterator

from amvault.base.files import NOT_DOWNLOADED, SIZE_LIMIT
from amvault.base.paths import is_canvas, is_note
from amvault.checks.finding import Finding
from amvault.checks.inputs import File, Survey

SEVERITY = "warning"


def inspect(file: File) -> Iterator[Finding]:
    if file.too_large:
        cause = f"it is over {SIZE_LIMIT // 10**6} MB"
        yield Finding(file.path, f"not scanned for secrets: {cause}. Split it, or let git ignore it")
    elif file.binary and is_note(file.path):
        yield Finding(file.path, "it is named like a note, but is binary. Give it its real extension")
    elif file.has_links and is_canvas(file.path) and file.cards is None:
        cause = "it is not valid Canvas JSON"
        yield Finding(file.path, f"its links are not checked: {cause}. Restore an earlier version")
    elif file.fault:
        yield Finding(file.path, file.fault, identity="encoding")


def check(survey: Survey) -> Iterator[Finding]:
    for path, cause in survey.tree.unread.items():
        advice = "" if cause == NOT_DOWNLOADED else ". Repair or remove it"
        yield Finding(path, f"not scanned for secrets: {cause}{advice}")
