"""Saving something new: the one function behind `amvault new`, MCP's `save` and `amvault.save`."""

from collections.abc import Sequence

from amvault.lessons.queue_table import load_queue
from amvault.queue import suggest
from amvault.vault.note import Note
from amvault.vault.projects import require_project
from amvault.vault.vault import Vault
from amvault.write.new_note import Draft, new_note
from amvault.write.new_project import new_project
from amvault.write.transaction.apply import apply
from amvault.write.transaction.change import Change


def save(
    vault: Vault,
    draft: Draft,
    project: str | None = None,
    *,
    repos: Sequence[str] = (),
    shared: bool = False,
    agent: str | None = None,
    dry_run: bool = False,
) -> tuple[Change, str]:
    """Save a note or a decision in `project`, or start a project with `repos`. Return its path too."""
    owner = None if draft.kind in ("source", "project") else require_project(vault, project)

    def plan(change: Change) -> str:
        if draft.kind == "project":
            started = new_project(
                change, draft.title, list(repos), draft.summary or draft.body, shared=shared
            )
            if draft.body and (draft.summary or not change.paths):
                change.notices.append("The body was not saved. Append it to the project's overview.")
            return started.folder
        path = new_note(change, owner, draft)
        if draft.kind == "feedback" and path not in change.listing.files:
            change.notices += suggest.hints(change, Note(path, change.read(path).text))
        if draft.kind == "feedback" and draft.supersedes:
            change.notices += _rules_left_standing(change)
        return path

    return apply(vault, plan, agent=agent, dry_run=dry_run)


def _rules_left_standing(change: Change) -> list[str]:
    """Point out the rules that came from a lesson which this change withdraws."""
    withdrawn = {path for path in change.edits if Note(path, change.read(path).text).successor}
    undoing = {"watching": "reject", "approved": "reject", "graduated": "retire"}
    return [
        f'The rule "{row.rule}" came from that lesson, and is still {row.status}. If it should go too, '
        f"the human runs `amvault queue {undoing[row.status]} {row.shown_id}`."
        for row in load_queue(change).rows
        if row.status in undoing and withdrawn.intersection(row.evidence)
    ]
