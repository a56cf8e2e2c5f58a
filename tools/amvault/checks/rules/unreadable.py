"""A file could not be scanned, so it may hide a secret or a broken link.

The file cannot be opened, is a text file over 25 MB, is named `.md` but is not text, is a damaged
Canvas, or is in iCloud and not downloaded. Or it is a symlink (a shortcut) that leaves the vault or
leads nowhere. Attachments such as pictures are not reported one by one; the last line counts them.

A text file that is not in UTF-8, the usual text encoding, is reported too. Older Windows programs
save such files. The file is still scanned, but neither Obsidian nor an agent can read all its
letters. Open it in a text editor, and save it as UTF-8.

Repair or remove the file. To keep it as it is, add it to `ignore` under `[rules.unreadable]`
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
        cause = f"the file is over {SIZE_LIMIT // 10**6} MB"
        yield Finding(
            file.path,
            f"not scanned for secrets: {cause}. "
            "Split it, or list it in .gitignore so that git never sends it",
        )
    elif file.binary and is_note(file.path):
        yield Finding(
            file.path,
            "this file is named like a note, but is binary (not text). "
            "Replace .md with its real extension, such as .pdf",
        )
    elif file.has_links and is_canvas(file.path) and file.cards is None:
        cause = "the file is damaged (not valid Canvas JSON)"
        yield Finding(
            file.path, f"the links in this Canvas were not scanned: {cause}. Restore an earlier version"
        )
    elif file.fault:
        yield Finding(file.path, file.fault, identity="encoding")


def check(survey: Survey) -> Iterator[Finding]:
    for path, cause in survey.tree.unread.items():
        advice = "" if cause == NOT_DOWNLOADED else ". Repair or remove it"
        yield Finding(path, f"not scanned for secrets: {cause}{advice}")
