"""The search index: a cache in SQLite that follows the files, and holds none of their secrets."""

import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar
from zlib import crc32

from amvault.checks.cache import code_version
from amvault.core import files
from amvault.core.errors import VaultError
from amvault.core.note import Note
from amvault.core.projects import is_archived, is_feedback
from amvault.core.text import fold, printable
from amvault.core.vault import Vault, stem
from amvault.core.words import searchable

PASSAGE = 400  # characters
PASSAGE_BITS = 16  # A passage's row id is its note's, followed by its own number. Number 0 is the title.
TOKENS = "tokenize = \"porter unicode61 remove_diacritics 0 categories 'L* N* M*'\""
TABLES = {
    "notes": "TABLE notes (id INTEGER PRIMARY KEY, path UNIQUE, stamp, place, feedback, outdated)",
    "texts": f"VIRTUAL TABLE texts USING fts5(names, summary, body, {TOKENS})",
    "passages": f"VIRTUAL TABLE passages USING fts5(text, {TOKENS})",
}
UNSEARCHED = ("summary", "description", "tags", "aliases", "type", "superseded_by")
PIECE = re.compile(
    rf"[^\n]{{1,{PASSAGE}}}(?:\n|\Z)|[^\n]{{1,{PASSAGE}}}(?:[.!?] |。)|[^\n]{{1,{PASSAGE}}} |[^\n]{{{PASSAGE}}}"
)

Result = TypeVar("Result")


def passages(note: Note) -> list[str]:
    found = [""]
    for piece in PIECE.findall(note.prose):
        if len(found[-1]) >= PASSAGE or (piece.startswith("## ") and found[-1]):
            found.append("")
        found[-1] += piece
    return found


def consult(vault: Vault, ask: Callable[[sqlite3.Connection], Result]) -> Result:
    """Bring the index up to date, and call `ask` on it. A damaged one is rebuilt, at worst in memory."""
    listed_at = time.time_ns()
    stamps = {
        path: f"{stamp[0]} {stamp[1]} {stamp[2]}"
        if max(stamp) < listed_at - 3e9 or files.is_settled(stamp, listed_at)
        else ""
        for path, stamp in files.list_notes(vault.root).items()
        if printable(path) == path
    }
    folder = vault.cache()
    for file in [folder and folder / "search.sqlite"] * 2 + [None]:
        try:
            with closing(sqlite3.connect(file or ":memory:", timeout=60, isolation_level=None)) as index:
                _refresh(vault, index, stamps)
                return ask(index)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            cause = error
            if file:
                with suppress(OSError):
                    file.unlink()
    raise VaultError(f"The search failed in SQLite: {cause}. Use a Python whose SQLite has FTS5.")


def _refresh(vault: Vault, index: sqlite3.Connection, stamps: dict[str, str]) -> None:
    version = crc32(f"{code_version()} {vault.folders}".encode(errors="replace")) >> 1

    def known() -> dict[str, str] | None:
        current = index.execute("PRAGMA user_version").fetchone()[0] == version
        return dict(index.execute("SELECT path, stamp FROM notes")) if current else None

    if known() == stamps and all(stamps.values()):
        return
    index.execute("PRAGMA synchronous = OFF")
    index.execute("PRAGMA cache_size = -65536")
    index.execute("BEGIN IMMEDIATE")
    if (indexed := known()) is None:
        for name, definition in TABLES.items():
            index.execute(f"DROP TABLE IF EXISTS {name}")
            index.execute(f"CREATE {definition}")
        index.execute(f"PRAGMA user_version = {version}")
    fresh = {path for path, stamp in (indexed or {}).items() if stamp and stamps.get(path) == stamp}
    for path in (indexed or {}).keys() - fresh:
        (number,) = index.execute("SELECT id FROM notes WHERE path = ?", [path]).fetchone()
        index.execute("DELETE FROM notes WHERE id = ?", [number])
        index.execute("DELETE FROM texts WHERE rowid = ?", [number])
        span = [number << PASSAGE_BITS, (number + 1) << PASSAGE_BITS]
        index.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", span)
    _add(vault, index, {path: stamp for path, stamp in stamps.items() if path not in fresh})
    index.execute("COMMIT")


def _add(vault: Vault, index: sqlite3.Connection, stamps: dict[str, str]) -> None:
    from amvault.core.secrets import find_secrets
    from amvault.memory.masked import masked_note

    secret_names = bool(find_secrets(" ;\n".join(stamps)))
    for path, stamp in stamps.items():
        if secret_names and find_secrets(path):
            continue
        note = masked_note(vault, path)
        outdated = bool(note.successor) or is_archived(vault, path)
        row = [path, stamp, fold(path), is_feedback(vault, path), outdated]
        number = index.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
        names = searchable("\n".join(dict.fromkeys([note.title, stem(path), note.text("aliases")])))
        about = searchable(" ".join(map(note.text, ("summary", "description", "tags"))))
        pieces = [searchable(piece) for piece in passages(note)]
        others = [note.text(name) for name in note.properties if name not in UNSEARCHED]
        body = " ".join([*pieces, searchable(" ".join(others))])
        index.execute(
            "INSERT INTO texts (rowid, names, summary, body) VALUES (?, ?, ?, ?)",
            [number, names, about, body],
        )
        index.executemany(
            "INSERT INTO passages (rowid, text) VALUES (?, ?)",
            enumerate([f"{names} {about}", *pieces][: 1 << PASSAGE_BITS], number << PASSAGE_BITS),
        )
