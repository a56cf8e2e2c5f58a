"""The changes that are made but not yet committed. Each waits as a file, until a commit holds it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from amvault.base import git
from amvault.base.paths import LOCAL
from amvault.vault.vault import Vault
from amvault.write.transaction import held, journal
from amvault.write.transaction.commit import commit

MAX_FAILURES = 5  # for each write, so that a hook which refuses everything does not make writing slow


def waiting(vault: Vault) -> list[Path]:
    return sorted((vault.root / LOCAL / "uncommitted").glob("[0-9]*.json"))


def add(vault: Vault, entry: journal.Entry) -> Path:
    file = vault.local() / "uncommitted" / f"{time.time_ns()}.json"
    journal.save(file, entry)
    return file


def settle(vault: Vault, file: Path, *, late: bool = False) -> list[str]:
    """Commit a waiting change, and return what to tell the user. After a GitError, the change still waits."""
    entry = journal.load(file)
    notices = commit(vault, entry, late=late) if entry and vault.settings["git"]["commit"] else []
    file.unlink(missing_ok=True)
    return notices


def restore_corrections(vault: Vault) -> list[Path]:
    """Put back the corrections that an abort has removed. Return the changes that are ready to commit."""
    with suppress(OSError):
        git.unhide(vault.root)
    ready = []
    for file in waiting(vault):
        with suppress(git.GitError, OSError):
            if (entry := journal.load(file)) and (restored := held.restore(vault, entry)) != entry:
                journal.save(file, restored)
            ready.append(file)
    return ready


def catch_up(vault: Vault, ready: list[Path]) -> None:
    """Commit earlier changes. One that fails does not hold up the others."""
    if not ready or git.locks(vault.root):
        return
    failures = 0
    for file in sorted(filter(Path.exists, ready), key=os.path.getmtime):
        try:
            settle(vault, file, late=True)
        except git.GitError:
            file.touch()  # sends it to the back
            if (failures := failures + 1) == MAX_FAILURES:
                break
