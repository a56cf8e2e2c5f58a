"""The guard denies a git command only where it would take away the human's uncommitted edit."""

import pytest

from lesson_notes import Agent
from terminal import QUEUE

RULES, NEW_RULE = "00-Rules/who-i-am.md", "00-Rules/new rule.md"
OVER_AN_EDIT = [
    "git restore .", "git restore -SW :/", "git restore '*.md'", "git checkout .", "git checkout HEAD -- .",
    "git checkout -f", "git checkout -f main", "git checkout -fb other", "git switch --discard-changes main",
    "git --no-pager reset --hard", "cd 02-Sources && git reset --hard HEAD", "git stash", "git stash -m wip",
    "git stash push -m wip", "git stash save some words", "git stash -- .", "git stash pop; git stash",
]  # fmt: skip
OVER_A_NEW_FILE = ["git clean -fd", "git clean -f", "git clean -xdf .", "git clean -f -e x", "git stash -u"]
HARMLESS = [
    "git status", "git restore --staged .", "git restore 02-Sources", "cd 02-Sources && git checkout .",
    "git checkout main", "git checkout -b other", "git switch --force-create other", "git reset",
    "git stash list", "git stash pop", "git stash push -m wip 02-Sources", "git clean -nd", "git clean -fX",
    "git stash && git pull --rebase && git stash pop", "git clean -fd 02-Sources", "git clean -f -e '*.md'",
    "git -C ../shop reset --hard", "git reset --hard --help", "echo git reset --hard", "git", "git restore",
]  # fmt: skip


def denied(vault):
    commands = [*OVER_AN_EDIT, *OVER_A_NEW_FILE, *HARMLESS]
    return [command for command in commands if Agent(vault, vault).runs(command)]


@pytest.mark.parametrize("path", [RULES, QUEUE])
def test_an_edit_is_kept(vault, repo, path):
    vault.append(path, "\nNever deploy on Fridays.\n")
    assert denied(vault) == [*OVER_AN_EDIT, "git stash -u"]
    assert path in Agent(vault, repo).calls("Bash", command=f"git -C '{vault}' stash")[1]
    assert vault.run("status", "--json").json["uncommitted_rules"] == [path]


def test_a_new_rule_is_kept(vault):
    vault.write(NEW_RULE, "# Be brief\n")
    assert denied(vault) == OVER_A_NEW_FILE


def test_a_staged_edit_survives_a_restore_from_the_index(vault):
    vault.append(RULES, "\nNever deploy on Fridays.\n")
    vault.git("add", RULES)
    commands = ("git restore .", "git checkout .", "git checkout HEAD .", "git reset --hard")
    assert [Agent(vault, vault).runs(command) for command in commands] == ["", "", "deny", "deny"]


def test_edits_of_notes_and_of_obsidians_settings_stop_nothing(vault):
    vault.write("02-Sources/clip.md", "# Clip\n")
    vault.append(".obsidian/app.json", "\n")
    assert denied(vault) == []
