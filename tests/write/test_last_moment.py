"""What the write path does between planning a change and making it."""

import os

from amvault.vault.vault import Vault
from amvault.write.transaction.apply import apply


def test_a_file_that_is_saved_during_the_plan_keeps_that_edit_and_gets_ours(plain_vault):
    for name in ("first", "second"):
        plain_vault.write(f"{name}.md", "Old.\n")
    plans = []

    def plan(change):
        for name in ("first", "second"):
            change.append(f"{name}.md", "Ours.")
        if not plans:
            plain_vault.append("second.md", "Typed in Obsidian.\n")
        plans.append(change)

    apply(Vault(plain_vault.root), plan)
    assert plain_vault.read("first.md") == "Old.\n\nOurs.\n"
    assert plain_vault.read("second.md") == "Old.\nTyped in Obsidian.\n\nOurs.\n"


def test_new_text_is_on_the_disk_before_it_replaces_the_old(plain_vault, monkeypatch):
    plain_vault.write("note.md", "Old.\n")
    synced, sync = {}, os.fsync

    def watched(descriptor):
        sync(descriptor)
        synced[os.fstat(descriptor).st_ino] = plain_vault.read("note.md")

    monkeypatch.setattr(os, "fsync", watched)
    apply(Vault(plain_vault.root), lambda change: change.write("note.md", "New.\n"))
    assert synced[(plain_vault / "note.md").stat().st_ino] == "Old.\n"
