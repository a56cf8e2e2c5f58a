"""Notes as they may be shown, indexed or sent: without their secrets."""

import os

from amvault.core import frontmatter
from amvault.core.note import Note
from amvault.core.secrets import REDACTED, redact
from amvault.core.text import unix_lines
from amvault.core.vault import Vault, is_hidden, is_note


def masked_text(text: str) -> str:
    if (safe := redact(text)) == text:
        return text
    # YAML would read the usual mark as a list, and the note would lose its properties.
    body = frontmatter.read(unix_lines(safe)).body
    return safe[:body].replace(REDACTED, "(redacted)") + safe[body:]


def open_note(vault: Vault, path: str) -> Note:
    if os.path.islink(os.path.join(vault.root, path)) and not (
        is_note(real := vault.relative(path) or "") and not is_hidden(real)
    ):
        raise OSError(0, "it is a symlink to no note of the vault")
    return Note(path, masked_text(vault.read(path)))


def masked_note(vault: Vault, path: str) -> Note:
    """A note that is missing or cannot be opened is empty."""
    try:
        return open_note(vault, path)
    except OSError:
        return Note(path, "")
