"""The vault's prompts, which a chat app offers in its menu."""

from mcp.types import GetPromptResult, Prompt, PromptArgument, PromptMessage, TextContent

from amvault.base import files
from amvault.base.errors import VaultError, did_you_mean
from amvault.base.paths import slug, stem
from amvault.base.secrets import masked
from amvault.base.text import one_line
from amvault.mcp.wording import with_tools
from amvault.vault.note import Note, load_note
from amvault.vault.vault import Vault

PROJECT = PromptArgument(name="project", description="The project to work on", required=False)


def listed(vault: Vault) -> list[Prompt]:
    return [
        Prompt(
            name=name,
            description=one_line(note.value("description") or note.summary, 300),
            arguments=[PROJECT],
        )
        for name, note in _by_name(vault).items()
    ]


def filled(vault: Vault, name: str, project: str) -> GetPromptResult:
    notes = _by_name(vault)
    if name not in notes:
        raise VaultError(f"There is no prompt {name}. {did_you_mean(name, notes)}")
    closing = (
        "Reach the vault through the amvault tools, and call context first. "
        "To make a note at a given path, save it by a title, and then move it."
    )
    if project:
        closing += f" The project is {project}."
    text = masked(f"{with_tools(notes[name].body)}\n\n{closing}")
    return GetPromptResult(messages=[PromptMessage(role="user", content=TextContent(type="text", text=text))])


def _by_name(vault: Vault) -> dict[str, Note]:
    paths = sorted(files.list_notes(vault.root, vault.folders["prompts"]))
    notes = {slug(stem(masked(path))): load_note(vault, path) for path in paths}
    return {name: note for name, note in notes.items() if note.body.strip()}
