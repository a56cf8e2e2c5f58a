"""Corrections that are saved during a merge, a rebase or the like, where an abort could remove them.

Each is written as usual, and also recorded: the text of its new notes, and the properties that it set in
older ones. Once git has finished, the next write puts back whatever an abort has removed.
"""

import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from amvault.base import files, git
from amvault.base.errors import Refused
from amvault.base.markdown import properties
from amvault.base.paths import is_note
from amvault.base.text import decode
from amvault.vault.git_state import HELD
from amvault.vault.vault import Vault
from amvault.write.transaction.change import Change
from amvault.write.transaction.journal import Entry


class Correction(NamedTuple):
    notes: dict[str, str]  # the text of each new note
    properties: dict[str, dict[str, str | list[str]]]  # those set in each older note


def correction_in(change: Change) -> Correction | None:
    """Return a change as a correction, or None if it does more than add feedback and set properties."""
    feedback = [path for path in change.edits if _is_feedback(path)]
    if change.renames or not feedback:
        return None
    correction = Correction({}, {})
    for path, (before, after) in change.edits.items():
        if after is None or (before is None and path not in feedback):
            return None
        old_text, new_text = (decode(data).text for data in (before or b"", after))
        old, new = properties.read(old_text), properties.read(new_text)
        if before is None:
            correction.notes[path] = new_text
        elif old_text[old.body :] == new_text[new.body :]:
            pairs = new.properties.items()
            correction.properties[path] = {
                name: value for name, value in pairs if value != old.properties.get(name)
            }
        else:
            return None
    return correction


def _is_feedback(path: str) -> bool:
    return is_note(path) and Path(path).parent.name == "_feedback" and Path(path).name != "compacted.md"


def _record(vault: Vault, entry: Entry) -> Path:
    return vault.root / HELD / f"{entry.id}.json"


def hold(vault: Vault, entry: Entry, correction: Correction) -> None:
    """Record a correction. Call this before its notes are written."""
    files.replace(_record(vault, entry), json.dumps({"version": 1, **correction._asdict()}).encode())


def restore(vault: Vault, entry: Entry) -> Entry:
    """Put back what git removed of a correction. Return its entry, with the paths that it has now."""
    try:
        stored = json.loads(_record(vault, entry).read_bytes())
        correction = Correction(stored["notes"], stored["properties"])
    except (OSError, ValueError, LookupError, TypeError):
        return entry
    change = Change(vault, entry.agent)
    tracked = git.tracked(vault.root, correction.notes)
    moved = {}
    for path, text in correction.notes.items():
        if git.was_committed(vault.root, text):
            continue  # Any edit or deletion since then is the user's own.
        with suppress(Refused):
            if path in tracked and _body(text) not in _body(change.read(path).text):
                # git has put another note of that name in its place.
                names = (f"{path.removesuffix('.md')}-{number}.md" for number in count(2))
                moved[path] = next(name for name in names if not os.path.lexists(vault.root / name))
            if not change.exists(moved.get(path, path)):
                change.write(moved.get(path, path), text)
    for path, values in correction.properties.items():
        for name, value in values.items():
            with suppress(Refused, ValueError):
                old = change.read(path)
                if old.text and properties.read(old.text).properties.get(name) != value:
                    change.write(path, properties.with_property(old.text, name, value))
    for path, edit in change.edits.items():
        files.replace(vault.root / path, edit.after or b"")
    _record(vault, entry).unlink()
    return entry._replace(steps=[step._replace(path=moved.get(step.path, step.path)) for step in entry.steps])


def _body(text: str) -> str:
    return text[properties.read(text).body :].strip()
