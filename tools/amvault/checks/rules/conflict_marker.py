"""Git could not merge two versions of a text, and left both in the file, between lines of `<` and `>`.

Open the file, keep the text that you want, and delete the three marker lines, which begin with
`<<<<<<<`, `=======` and `>>>>>>>`.

Markers inside a code block are usually taken for an example. They are reported only if they name a
remote branch or a commit, as git's own markers do, and the note is not about conflicts. The code of
plugins and themes is not scanned.
"""

from collections.abc import Iterator

from amvault.base.markdown import conflicts
from amvault.base.secrets import is_others_code
from amvault.checks.finding import Finding
from amvault.checks.inputs import File

SEVERITY = "error"
MESSAGE = (
    "a merge conflict left two versions of the text here. "
    "Keep the text you want, and delete the marker lines (<<<<<<<, ======= and >>>>>>>)"
)


def inspect(file: File) -> Iterator[Finding]:
    if not is_others_code(file.path, file.text):
        for start in conflicts.starts(file, has_code_blocks=file.is_note):
            yield file.finding_at(start, MESSAGE)
