"""One import as one change, and the ledger by which a second run does nothing."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from amvault.base.cache import digest, versioned_json
from amvault.base.errors import VaultError
from amvault.base.paths import is_under
from amvault.base.text import counted, printable
from amvault.lessons import checks, in_force
from amvault.lessons.validation import working
from amvault.upkeep.importer.convert import Linker, as_note, source_of
from amvault.upkeep.importer.pieces import Piece, read_pieces
from amvault.upkeep.importer.placing import Placer, of_project
from amvault.upkeep.importer.stores import Stores
from amvault.vault import checkouts
from amvault.vault.caller import refuse_agent
from amvault.vault.note import Note
from amvault.vault.projects import Project, is_archived, is_feedback, project_of
from amvault.vault.vault import Vault
from amvault.vault.view import View
from amvault.write.transaction.apply import apply
from amvault.write.transaction.change import Change

LEDGER = ".amvault/imported.json"
VERSION = 1


class Imported(NamedTuple):
    source: str
    path: str
    action: str  # add, replace, keep, or changed where the original has changed and the copy stays


class Import:
    """One import. It reads the originals once, so that what is imported is what the human was shown."""

    with_checks = True

    def __init__(self, vault: Vault, paths: list[str], project: str | None, *, force: bool) -> None:
        self.vault, self.project, self.force = vault, project, force
        self.started: dict[Path, str] = {}
        stores = Stores(vault)
        places = [_require_outside(vault, path) for path in paths] or stores.usual_places()
        outside = [place for place in places if not overlaps(vault, place)]
        imported = {entry["text"] for entry in _ledger(View(vault)).values()}
        self.pieces, skipped = read_pieces(outside, stores, imported)
        skipped += [
            f"{place}: this folder lies in the vault, or contains the vault"
            for place in places
            if place not in outside
        ]
        skipped += [] if paths else stores.skipped
        if project and not paths:
            self.pieces = of_project(vault, self.pieces, project)
        self.notices = [f"Skipped {line}." for line in skipped]
        if not self.pieces and not paths:
            self.notices.append(
                "No memory of Claude Code, Codex or pi was found in its usual place. "
                "Name the folder to import: `amvault import PATH`."
            )

    def run(self, *, dry_run: bool = False) -> tuple[Change, list[Imported]]:
        change, notes = apply(self.vault, self._plan, dry_run=dry_run)
        for checkout, project in self.started.items() if change.id else ():
            checkouts.assign(self.vault, checkout, project)
        change.notices += self.notices
        if changed := sum(note.action == "changed" for note in notes):
            originals = counted(changed, "original")
            change.notices.append(
                f"Changed since the last import: {originals}. "
                "To replace the copies in the vault, run the import again with --force."
            )
        if any(is_under(note.path, self.vault.proposals) for note in written(change, notes)):
            folder = self.vault.proposals
            change.notices.append(
                f"Preferences that are meant for every project were put in {folder}/, and are not in force. "
                "Copy those that you want into your rules."
            )
        return change, notes

    def _plan(self, change: Change) -> list[Imported]:
        ledger, home = _ledger(change), Path.home().resolve()
        keys = {piece: _ledger_key(piece, home) for piece in self.pieces}
        earlier = {piece: ledger[key] for piece, key in keys.items() if key in ledger}
        placer = Placer(change, self.project)
        placed = self._place(placer, earlier)
        self.started = placer.started
        linker = Linker(change, {piece: note.path for piece, note in placed.items() if note.path})
        for piece, (source, path, action) in placed.items():
            if action in ("add", "replace"):
                change.may_end = lambda loss: not loss.check
                old = change.read(path)
                created = Note("", old.text).created or piece.written
                text = as_note(piece, linker.relinked(piece), source, created, with_checks=self.with_checks)
                change.write(path, text)
                ledger[keys[piece]] = {"path": path, "text": piece.version, "copy": digest(text)}
        if change.edits:
            change.write(LEDGER, _ledger_text(ledger), privileged=True)
            if linker.unlinked:
                links = counted(linker.unlinked, "link")
                change.notices.append(f"{links} to files that were not imported became plain text.")
        if enforced := _new_checks(change):
            if not change.dry_run:
                refuse_agent("import lessons with checks that can stop an agent (--dry-run lists them)")
            change.notices += enforced
        if not self.project:
            change.notices += self._guesses(placed)
        change.summary = f"Import {counted(len(written(change, list(placed.values()))), 'note')}"
        return list(placed.values())

    def _guesses(self, placed: dict[Piece, Imported]) -> list[str]:
        added = ((piece.doubt, note.path) for piece, note in placed.items() if note.action == "add")
        guesses = {doubt: name for doubt, path in added if doubt and (name := project_of(self.vault, path))}
        advice = "To choose another project, import that folder with -p PROJECT."
        return [f"The project {name} is a guess: {doubt}. {advice}" for doubt, name in guesses.items()]

    def _place(self, placer: Placer, earlier: dict[Piece, dict[str, str]]) -> dict[Piece, Imported]:
        copies = {piece: placer.earlier_copy(piece, earlier[piece]["path"]) for piece in earlier}
        placed = {}
        for piece in self.pieces:
            path = copies.get(piece, "")
            if piece in earlier and not self.force:
                action = "keep" if earlier[piece]["text"] == piece.version else "changed"
            else:
                action, path = ("replace", path) if path else ("add", placer.new_path(piece))
            placed[piece] = Imported(source_of(piece), path, action)
        return placed


class CatchUp(Import):
    """An import of some changed files that nobody is asked about. What was done in the vault stands."""

    with_checks = False

    def __init__(self, vault: Vault, folders: list[str], fresh: set[Path]) -> None:
        super().__init__(vault, folders, None, force=False)
        self.fresh = fresh

    def _place(self, placer: Placer, earlier: dict[Piece, dict[str, str]]) -> dict[Piece, Imported]:
        copies = {piece: placer.earlier_copy(piece, earlier[piece]["path"]) for piece in earlier}
        had_project = {piece.owner for piece in earlier if project_of(self.vault, earlier[piece]["path"])}
        removed = {owner for owner in had_project if not placer.has_project(owner)}
        placed = {}
        for piece in self.pieces:
            path, action = copies.get(piece, ""), "keep"
            if piece.file in self.fresh and piece.owner not in removed:
                if piece not in earlier:
                    path, action = placer.new_path(piece), "add"
                elif path and earlier[piece]["text"] != piece.version:
                    action = "replace" if _is_untouched(placer.change, path, earlier[piece]) else "changed"
            placed[piece] = Imported(source_of(piece), path, action)
        return placed


def _is_untouched(view: View, path: str, entry: dict[str, str]) -> bool:
    """Tell whether a copy is as it was imported, is not compacted, and has no check to lose."""
    text = view.read(path).text
    is_in_use = not is_archived(view.vault, path) and not view.vault.is_protected(path)
    return is_in_use and digest(text) == entry.get("copy") and not working(Note(path, text).properties)


def outcome(change: Change, notes: list[Imported]) -> list[str]:
    """Say how many notes went where, unless there were none."""
    vault, started = change.vault, new_projects(change, notes)
    places = Counter(project_of(vault, note.path) or f"{vault.proposals}/" for note in written(change, notes))
    parts = [
        f"{counted(count, 'note')} into {'the new project ' if place in started else ''}{place}"
        for place, count in places.items()
    ]
    undo = f" To undo this, run `amvault undo {change.id}`." if change.id else ""
    return [f"{'Would import' if change.dry_run else 'Imported'} {', '.join(parts)}.{undo}"] if parts else []


def _new_checks(change: Change) -> list[str]:
    """Describe each check that the imported notes put in force."""
    vault, lines = change.vault, []
    planned = {path: edit.after for path, edit in change.edits.items() if is_feedback(vault, path)}
    for name in sorted({project_of(vault, path) or "" for path in planned}):
        project = Project(vault, name)
        own = {path: data for path, data in planned.items() if is_under(path, project.folder)}
        before = {lesson.path: lesson.checks for lesson in in_force.of_project(project)}
        for lesson in in_force.of_project(project, own):
            if lesson.path in own and lesson.checks != before.get(lesson.path):
                described = checks.described(lesson.checks)
                lines += [
                    f'The imported lesson "{lesson.title}" puts a check in force in {name}: {line}'
                    for line in described
                ]
    return lines


def written(change: Change, notes: list[Imported]) -> list[Imported]:
    return [note for note in notes if note.path in change.edits]


def new_projects(change: Change, notes: list[Imported]) -> list[str]:
    names = dict.fromkeys(project_of(change.vault, note.path) for note in written(change, notes))
    projects = (Project(change.vault, name) for name in names if name)
    return [project.name for project in projects if project.folder not in change.listing.folders]


def overlaps(vault: Vault, place: Path) -> bool:
    return vault.relative(place) is not None or vault.root.is_relative_to(os.path.realpath(place))


def _require_outside(vault: Vault, path: str) -> Path:
    place = Path(os.path.abspath(os.path.expanduser(path)))
    if overlaps(vault, place):
        advice = "Name a folder outside the vault. To move notes within the vault, use `amvault move`."
        raise VaultError(
            f"{place} cannot be imported, because it lies in the vault or contains the vault. {advice}"
        )
    return place


def _ledger(view: View) -> dict[str, dict[str, str]]:
    """Read the record of earlier imports, which holds even after a note is compacted or deleted."""
    if not view.exists(LEDGER):
        return {}
    way_out = "Restore that file from git, or delete it to import everything again."
    with versioned_json(LEDGER, view.read(LEDGER).text, VERSION, way_out) as stored:
        notes = stored["notes"].items()
        return {
            key: {**entry, "path": str(entry["path"]), "text": str(entry["text"])} for key, entry in notes
        }


def _ledger_text(ledger: dict[str, dict[str, str]]) -> str:
    """Write one line for each entry, and an empty entry last, so that any union of two is still JSON."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(ledger[key], ensure_ascii=False)}," for key in sorted(ledger) if key
    ]
    return "\n".join([f'{{"version": {VERSION}, "notes": {{', *lines, '"": {"path": "", "text": ""}}}\n'])


def _ledger_key(piece: Piece, home: Path) -> str:
    file = piece.file.resolve()
    place = file.relative_to(home) if file.is_relative_to(home) else file
    return digest(printable(f"{place.as_posix()}#{piece.heading}#{piece.repeat}"))
