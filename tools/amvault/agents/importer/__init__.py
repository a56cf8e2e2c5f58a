"""Importing memories: each piece becomes a note of a project, or a proposal for the human."""

import json
import posixpath
from datetime import date
from itertools import count
from pathlib import Path
from typing import NamedTuple

from amvault.agents.importer.notes import Linker, as_note
from amvault.agents.importer.sources import INSTRUCTIONS, Piece
from amvault.checks.cache import digest
from amvault.checks.rules.duplicate_name import EXEMPT
from amvault.core.errors import VaultError
from amvault.core.names import slug
from amvault.core.note import Note, load_note
from amvault.core.projects import ENDINGS, Project, find_project, has_ending, list_projects, named_project
from amvault.core.repository import checkout_of, identities
from amvault.core.secrets import redact
from amvault.core.text import counted, fold, printable
from amvault.core.vault import is_note, stem
from amvault.memory.change import Change
from amvault.memory.scaffold import new_project

LEDGER = ".amvault/imported.json"
VERSION = 1


class Imported(NamedTuple):
    source: str
    path: str
    action: str  # add, replace, keep, or changed where the original has changed and the copy stays


def bring_in(change: Change, pieces: list[Piece], project: str | None, *, force: bool) -> list[Imported]:
    ledger, placer = _ledger(change), Placer(change, project)
    placed: dict[Piece, Imported] = {}
    for piece in pieces:
        source, earlier = _source(piece), ledger.get(_key(piece))
        if not earlier:
            placed[piece] = Imported(source, placer.path_for(piece), "add")
            continue
        copy = placer.copy_of(earlier["path"], source)
        if force:
            placed[piece] = Imported(source, copy or placer.path_for(piece), "replace" if copy else "add")
        else:
            placed[piece] = Imported(
                source, copy or "", "keep" if earlier["text"] == digest(piece.text) else "changed"
            )
    linker = Linker(change, {piece: each.path for piece, each in placed.items()})
    for piece, (source, path, action) in placed.items():
        if action in ("add", "replace"):
            old = change.read(path)
            text = as_note(
                piece, linker.relinked(piece), source, Note(path, old.text).created or date.today()
            )
            change.write(path, text.replace("\n", old.newline))
            ledger[_key(piece)] = {"path": path, "text": digest(piece.text)}
    if change.edits:
        change.write(
            LEDGER,
            json.dumps({"version": VERSION, "notes": ledger}, indent=1, ensure_ascii=False) + "\n",
            privileged=True,
        )
    if linker.unlinked:
        change.notices.append(
            f"{counted(linker.unlinked, 'link')} to files that were not imported became plain text."
        )
    change.summary = f"Import {counted(sum(each.path in change.edits for each in placed.values()), 'note')}"
    return list(placed.values())


def _ledger(change: Change) -> dict[str, dict[str, str]]:
    """What was imported once is not imported again, even after its note was compacted or deleted."""
    try:
        stored = json.loads(change.read(LEDGER).text or '{"version": 1, "notes": {}}')
        if stored["version"] != VERSION:
            raise VaultError(f"{LEDGER} comes from a newer toolkit. Install that one.")
        return {
            key: {"path": str(each["path"]), "text": str(each["text"])}
            for key, each in stored["notes"].items()
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        raise VaultError(
            f"{LEDGER} is damaged. Restore it from git, or delete it to import everything anew."
        ) from None


def _key(piece: Piece) -> str:
    home = Path.home().resolve()
    return digest(
        f"{(piece.file.relative_to(home) if piece.file.is_relative_to(home) else piece.file).as_posix()}#{piece.section}"
    )


def _heading(piece: Piece) -> str:
    return piece.section.partition("\n")[0]


def _source(piece: Piece) -> str:
    return redact(printable(piece.label + f", {_heading(piece)}" * bool(_heading(piece))))


class Placer:
    """Chooses each piece's project and name."""

    def __init__(self, change: Change, project: str | None) -> None:
        self.change, self.chosen = change, project
        self.projects: dict[tuple[Path | None, str], Project] = {}
        self.taken = {name.removesuffix(".md") for name in change.resolver.by_name}
        self.by_source: dict[str, str] | None = None

    def copy_of(self, path: str, source: str) -> str | None:
        """The earlier copy, wherever it has moved."""
        vault = self.change.vault
        if path in self.change.listing.files:
            return path
        if self.by_source is None:
            paths = (
                each for each in self.change.listing.files if is_note(each) and not vault.is_protected(each)
            )
            notes = (load_note(vault, each) for each in paths)
            self.by_source = {note.text("imported_from") or note.text("source"): note.path for note in notes}
        return self.by_source.get(source)

    def path_for(self, piece: Piece) -> str:
        if piece.kind == "proposal":
            folder, owner = self.change.vault.proposals, piece.origin or "imported"
        else:
            project = self._project(piece)
            folder, owner = project.feedback if piece.kind == "feedback" else project.memory, project.name
        name = slug(_heading(piece) or redact(printable(stem(piece.file.name))))
        if name in self.taken or name in EXEMPT or name.replace("-", "_") in INSTRUCTIONS:
            name = f"{slug(owner)}-{name}"
        if any(has_ending(f"/{name}.md", ending) for ending in ENDINGS):
            name += "-note"
        name = next(
            each for number in count(1) if fold(each := name + f"-{number}" * (number > 1)) not in self.taken
        )
        self.taken.add(fold(name))
        return posixpath.join(folder, f"{name}.md")

    def _project(self, piece: Piece) -> Project:
        key = (
            (None, self.chosen)
            if self.chosen
            else (piece.folder, redact(printable(piece.name)) or "imported")
        )
        if key not in self.projects:
            self.projects[key] = self._existing(
                *key, guess=piece.origin == "claude" and not self.chosen
            ) or self._new(*key)
        return self.projects[key]

    def _existing(self, folder: Path | None, name: str, *, guess: bool) -> Project | None:
        vault = self.change.vault
        if found := (folder and find_project(vault, None, folder)) or named_project(vault, name):
            return found
        # Of a repository that is not on this machine, only the end of its path is known.
        ending = [
            project
            for project in (list_projects(vault) if guess and not folder else [])
            for each in (project.name, *project.overview.items("repos"))
            if f"-{slug(name)}".endswith(f"-{slug(each.rpartition('/')[2])}")
        ]
        return max(ending, key=lambda project: len(project.name), default=None)

    def _new(self, folder: Path | None, name: str) -> Project:
        if planned := next(
            (each for each in self.projects.values() if each.name == slug(name, "project")), None
        ):
            return planned
        remotes, folders = identities(folder) if folder and checkout_of(folder) == folder else ([], [])
        project = new_project(self.change, name, [*remotes, *folders][:1])
        self.taken |= {fold(stem(path)) for path in self.change.edits}
        return project
