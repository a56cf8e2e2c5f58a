"""Taking out the made-up lessons and decisions of the example project of release 1.0.

Its README said to rename that project, so many vaults still have them under a real project's name.
"""

from amvault.base.files import is_evicted
from amvault.base.text import checksum
from amvault.vault.note import Note
from amvault.vault.projects import is_raw_feedback
from amvault.write.transaction.change import Change

FILES = ("compacted.md", "decisions.md", "overview.md", "doc-001-example.md", "the-draft-before-sending.md")
# The checksum of each made-up line. A line that the user has edited is theirs.
MADE_UP = """
158e8da3 62ad0725 527b89af 7a643a47 a4270ebe 017d3e43 b548fb9e 9ca26c20 f987119d 7874ce8c 4800115f 341e54bf
a0d287ab 7f535d17 1c8f9fbf 80768482 820f3938 ce469377 81dc0e14 009a50bb d49c36e3 dcf2fac8 9b4f0589 5af9e5c6
1883fa6e 8b46c330 18f971da 66cc6c8e
"""


def take_out(change: Change) -> None:
    """Delete the made-up lines from every project. A feedback note that held nothing else goes too."""
    change.may_end = lambda loss: not loss.check  # No made-up lesson had one.
    for path in change.listing.files:
        if (
            change.vault.holds("projects", path)
            and path.endswith(FILES)
            and not is_evicted(change.vault.root / path)
        ):
            lines = change.read(path).text.split("\n")
            own = [line for line in lines if checksum(line.rstrip()) not in MADE_UP]
            if own == lines:
                continue
            if is_raw_feedback(change.vault, path) and not Note(path, "\n".join(own)).body.strip():
                change.put(path, None)
            else:
                change.write(path, "\n".join(own))
