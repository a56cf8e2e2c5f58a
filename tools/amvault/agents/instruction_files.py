"""Making the instruction files that the person wrote for one agent into rules for every agent."""

from pathlib import Path
from typing import NamedTuple

from amvault.agents.hosts import all_hosts
from amvault.base.files import read_bytes
from amvault.base.paths import first_free, slug
from amvault.vault.note import note_from
from amvault.vault.vault import Vault
from amvault.write.transaction.change import Change


class InstructionFile(NamedTuple):
    file: Path
    copy: str  # its path in the vault
    text: str  # without its secrets
    fault: str  # why it cannot be copied


def not_adopted(vault: Vault) -> list[InstructionFile]:
    """List the global instruction files of which the vault has no copy. Equal files count once."""
    by_text: dict[str, InstructionFile] = {}
    names: set[str] = set()
    for host in all_hosts():
        for file in host.instruction_files():
            topic = "instructions" if file.parent == host.folder() else file.name.partition(".")[0]
            names.add(name := first_free(slug(f"{host.name} {topic}"), names.__contains__))
            note = note_from(file.name, read_bytes(file) or b"")
            if (note.text.strip() or note.fault) and vault.relative(file) is None:
                found = InstructionFile(file, f"{vault.adopted}/{name}.md", note.text, note.fault)
                by_text.setdefault(note.text.strip() or name, found)
    return [found for found in by_text.values() if not (vault.root / found.copy).exists()]


def adopt(change: Change, files: list[InstructionFile]) -> None:
    """Copy instruction files into the rules. The caller makes sure that the person has said yes."""
    change.summary = "Make my instruction files rules for every agent"
    for found in files:
        change.write(found.copy, found.text, privileged=True)
