"""A merge left both versions of a text in a file, between lines of `<` and `>` signs.

Open the file, keep the text that you want, and delete the three marker lines. Markers in a
code block pass as an example, unless they name a remote branch or a commit as a pull or a
rebase does, and the note does not speak of conflicts. Plugins' and themes' code is not checked.
"""

from collections.abc import Iterator

from amvault.base.markdown import conflicts
from amvault.base.secrets import is_others_code
from amvault.checks.finding import Finding
from amvault.checks.inputs import File

SEVERITY = "error"
MESSAGE = "a merge conflict. Keep the text you want, and delete the marker lines"


def inspect(file: File) -> Iterator[Finding]:
    if not is_others_code(file.path, file.text):
        for start in conflicts.starts(file, has_code_blocks=file.is_note):
            yield file.finding_at(start, MESSAGE)
