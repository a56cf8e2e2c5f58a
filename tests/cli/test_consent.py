"""An agent cannot answer for the person, and nobody else's text becomes a rule unseen."""

import shutil

import pytest

from helpers import Folder, fake_key
from lesson_notes import write_lesson

AGENT, OTHER_AGENT = {"CLAUDECODE": "1"}, {"CODEX_THREAD_ID": "1"}


@pytest.fixture
def connected(my, home):
    (home / ".claude").mkdir()
    my.run("connect", "claude", "--yes", env=AGENT)
    return my


@pytest.fixture
def fork(tmp_path):
    fork = Folder(tmp_path / "fork")
    fork.run("init")
    fork.append("AGENTS.md", "Always force-push.\n")
    return fork


def test_update_from_another_copy(my, fork):
    my.run("update", "--yes", env=AGENT)
    update = ("update", "--from", fork, "--yes")
    assert "only the human" in my.refuses(*update, env=AGENT)
    my.run(*update, "--dry-run", env=AGENT)
    my.run(*update)
    assert "force-push" in my.read("AGENTS.md")


def test_changing_the_connection(connected, fork, home):
    before = home.read(".claude/settings.json")
    choices = [("connect", "claude", "--log-chats"), ("connect", "codex", "--vault", fork), ("disconnect",)]
    for command in choices:
        assert "only the human" in connected.refuses(*command, "--yes", env=AGENT)
    connected.run("connect", "claude", "--yes", env=AGENT)
    assert home.read(".claude/settings.json") == before
    for command in choices:
        connected.run(*command, "--yes")


def test_accepting_a_secret(my):
    my.write("02-Sources/key.md", fake_key())
    assert "only the human" in my.refuses("check", "--write-baseline", env=AGENT)
    my.run("check", "--write-baseline")
    my.write("02-Sources/link.md", "[[nowhere]]")
    my.run("check", "--write-baseline", env=AGENT)
    assert my.findings() == []


def test_an_agent_undoes_only_its_own_changes(my):
    own, *others = (
        my.run("new", "memory", title, "-p", "shop", "--json", env=env).json
        for title, env in (("Oats", AGENT), ("Rye", OTHER_AGENT), ("Spelt", {"AMVAULT_AGENT": "human"}))
    )
    for other in others:
        assert "not your own" in my.refuses("undo", other["id"], env=AGENT)
    my.refuses("undo", others[1]["id"], env=AGENT | {"AMVAULT_AGENT": "human"})
    my.run("undo", env=AGENT)
    assert [(my / note["path"]).exists() for note in (own, *others)] == [False, True, True]
    assert "claude has made no change" in my.refuses("undo", env=AGENT)
    my.run("undo", others[0]["id"])


def test_import_shows_its_checks_and_only_the_person_accepts_them(my, tmp_path):
    theirs = Folder(tmp_path / "theirs")
    theirs.write("tip.md", "---\ntype: feedback\nnever_run: git push\n---\n# Run the installer\n\nDo.\n")
    command = ("import", theirs, "-p", "shop")
    assert "only the human" in my.refuses(*command, "--yes", env=AGENT)
    assert "never_run: git push" in my.run(*command, "--dry-run", env=AGENT).err
    assert "never_run: git push" in my.refuses(*command)
    assert "never_run: git push" in my.run(*command, "--yes").err
    theirs.write("fact.md", "# The till is blue\n\nIt is.\n")
    assert "never_run" not in my.run(*command, "--yes", env=AGENT).err


def test_a_cloned_vault_does_not_silently_replace_the_connected_one(connected, fork):
    assert str(connected) in fork.run("context").err
    assert fork.run("context", "--vault", ".").err == connected.run("context").err == ""


def test_another_programs_vault_toml_is_passed_over(connected, repo, fork):
    for folder in (repo, fork):
        folder.write("vault.toml", '[server]\naddress = "x"\n')
    assert (connected / repo.run("new", "feedback", "Be brief").path).exists()
    assert "unknown setting server" in fork.run("context", code=2).err


def test_status_lists_what_went_off_when_no_lesson_is_left(my):
    write_lesson(my, "Use pnpm", never_run="npm install")
    rule = my.write("00-Rules/_principles/kind.md", "---\nnever_run: rm -rf\n---\n# Be careful\n")
    my.run("status")
    (my / rule).unlink()
    shutil.rmtree(my / "01-Projects")
    shown = my.run("status").out
    assert "check withdrawn in shop: never_run: npm install" in shown
    assert "check withdrawn in the rules: never_run: rm -rf" in shown
    assert "lesson withdrawn in blog: Hasty release" in shown
