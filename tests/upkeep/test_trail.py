import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import Folder, fake_key, needs_shell


@pytest.fixture
def clone(repo, tmp_path):
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    repo.git("clone", "--quiet", tmp_path / "origin.git", tmp_path / "clone")
    return Folder(tmp_path / "clone")


def texts(repo, *arguments):
    commits = repo.run("trail", *(arguments or ["show"]), "--json").json["commits"]
    return [note["text"] for commit in commits for note in commit["notes"]]


def amend_and_rebase(repo):
    repo.git("commit", "--quiet", "--amend", "--allow-empty", "--message", "Amended")
    repo.git("rebase", "--quiet", "--root", "--force-rebase", "--keep-empty", "--signoff")


def test_add_show_log_and_diff_without_a_vault(repo):
    repo.run("trail", "add", "Use SQLite", env={"CLAUDECODE": "1"})
    repo.run("trail", "add", "Use SQLite")
    stored = json.loads(repo.git("notes", "--ref=agent/decision", "show"))
    assert stored | {"time": ""} == {
        "version": 1,
        "time": "",
        "type": "decision",
        "agent": "claude",
        "text": "Use SQLite",
    }
    repo.git("checkout", "--quiet", "-b", "topic")
    repo.commit("Second")
    repo.run("trail", "add", "-", "--type", "intent", stdin="# Zwei\n\nZeilen\u2028ü\n")
    repo.run("trail", "add", "Tried it", "--type", "trace", "--commit", "HEAD~")
    repo.git("notes", "--ref=agent/trace", "append", "--message", "By hand")
    assert texts(repo) == texts(repo, "diff", "main") == ["By hand", "# Zwei\n\nZeilen\u2028ü"]
    assert texts(repo, "show", "main") == texts(repo, "log")[2:] == ["Use SQLite", "Tried it"]
    assert " First\n  decision (claude, " in repo.run("trail", "log").out
    assert repo.git("status", "--porcelain") == ""


def test_notes_survive_amend_and_rebase_also_in_a_clone(repo, clone):
    repo.git("config", "notes.rewriteRef", "refs/notes/commits")
    repo.run("trail", "add", "Use SQLite")
    for each in (repo, clone):
        each.run("trail", "sync")
        amend_and_rebase(each)
        assert texts(each) == ["Use SQLite"]
    assert repo.git("config", "--get-all", "notes.rewriteRef").split() == [
        "refs/notes/commits",
        "refs/notes/agent/*",
    ]


def test_two_clones_that_annotate_one_commit_both_keep_their_notes(repo, clone):
    for round_ in ("a", "b"):
        repo.run("trail", "add", f"Mine {round_}")
        clone.run("trail", "add", f"Yours {round_}")
        for each in (repo, clone, repo):
            each.run("trail", "sync")
    assert texts(repo) == texts(clone) == ["Mine a", "Yours a", "Mine b", "Yours b"]


def test_automatic_fetch_is_on_request_and_overwrites_nothing(repo, clone):
    clone.run("trail", "sync")
    assert "notes" not in clone.git("config", "--get-all", "remote.origin.fetch")
    clone.run("trail", "sync", "--auto-fetch")
    clone.run("trail", "add", "Unpushed")
    repo.run("trail", "add", "Pushed")
    repo.run("trail", "sync")
    clone.git("fetch", "--quiet", "--prune")
    assert texts(clone) == ["Unpushed", "Pushed"]


def test_agents_that_add_at_once_lose_nothing(repo):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: repo.run("trail", "add", f"Note {number}"), range(16)))
    assert len(texts(repo)) == 16


def test_a_decision_can_join_the_projects_decisions(repo, plain_vault):
    assert (
        "belongs to no project"
        in repo.run("trail", "add", "Early", "--save", "--vault", plain_vault, code=2).err
    )
    plain_vault.run("new", "project", "shop")
    repo.run("trail", "add", "Use SQLite. It needs no server.", "--save", "--vault", plain_vault)
    commit = repo.git("rev-parse", "HEAD")[:12]
    ending = f" Use SQLite\n\nUse SQLite. It needs no server.\n\nSource: commit {commit}\n"
    assert plain_vault.read("01-Projects/shop/_memory/shop-decisions.md").endswith(ending)
    assert len(texts(repo)) == 1


def test_no_secret_is_stored_shown_or_pushed(repo, clone):
    assert fake_key() not in repo.run("trail", "add", f"Use {fake_key()}", code=1).err
    assert repo.git("for-each-ref", "refs/notes") == ""
    repo.git("notes", "--ref=agent/trace", "add", "--message", fake_key())
    assert texts(repo) == ["[redacted]"]
    assert "holds a secret" in repo.run("trail", "sync", code=1).err
    repo.git("notes", "--ref=agent/trace", "remove")
    assert "an earlier version" in repo.run("trail", "sync", code=1).err
    assert repo.git("ls-remote", "origin", "refs/notes/*") == ""


def test_it_needs_no_git_identity(repo, home):
    home.write(".gitconfig", "[user]\nuseConfigOnly = true\n")
    repo.run("trail", "add", "Nameless")
    assert texts(repo) == ["Nameless"]


def test_bad_input(repo, folder):
    assert "not in a git repository" in folder.run("trail", "log", code=2).err
    folder.git("init", "--quiet")
    assert "no commit yet" in folder.run("trail", "add", "x", code=2).err
    assert "no commit nope" in repo.run("trail", "diff", "nope", code=2).err
    assert "no remote" in repo.run("trail", "sync", code=2).err
    assert "is empty" in repo.run("trail", "add", " ", code=2).err


def test_the_users_own_fetch_of_all_notes_does_not_make_sync_overwrite_any(repo, clone):
    clone.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*")
    clone.run("trail", "add", "Unpushed")
    repo.run("trail", "add", "Pushed")
    for each in (repo, clone):
        each.run("trail", "sync")
    assert texts(clone) == ["Unpushed", "Pushed"]


def test_a_remote_that_rejects_is_asked_once_and_can_still_be_read(repo, clone, tmp_path):
    needs_shell()
    repo.run("trail", "add", "Theirs")
    repo.run("trail", "sync")
    origin = Folder(tmp_path / "origin.git")
    (origin / origin.write("hooks/pre-receive", "#!/bin/sh\necho >> asked\nexit 1\n")).chmod(0o755)
    clone.run("trail", "sync")
    clone.run("trail", "add", "Mine")
    assert "did not take the notes" in clone.run("trail", "sync", code=2).err
    assert (origin.read("asked"), texts(clone)) == ("\n", ["Theirs", "Mine"])


def test_sync_guesses_no_remote_and_refills_one_that_lost_its_notes(repo, clone, tmp_path):
    repo.git("remote", "rename", "origin", "team/work")
    repo.run("trail", "add", "Private")
    for _ in range(2):
        repo.run("trail", "sync")
        assert "refs/notes/agent/decision" in repo.git("ls-remote", "team/work")
        Folder(tmp_path / "origin.git").git("update-ref", "-d", "refs/notes/agent/decision")
    repo.git("remote", "add", "public", tmp_path / "nowhere")
    assert "Name one of: public, team/work" in repo.run("trail", "sync", code=2).err
    assert "public cannot be read" in repo.run("trail", "sync", "public", code=2).err


def test_a_worktree_a_squash_and_a_merge(repo, tmp_path):
    repo.git("worktree", "add", "--quiet", tmp_path / "topic")
    topic = Folder(tmp_path / "topic")
    for name, message in (("one", "Work"), ("two", "fixup! Work")):
        topic.write(name, name)
        topic.commit(message)
        topic.run("trail", "add", name)
    topic.git("-c", "sequence.editor=:", "rebase", "--quiet", "--interactive", "--autosquash", "main")
    assert texts(topic) == ["one", "two"]
    repo.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
    assert texts(repo, "diff", "HEAD~") == ["one", "two"]


def test_a_shallow_clone_keeps_the_notes_of_commits_that_it_lacks(repo, clone, tmp_path):
    repo.run("trail", "add", "Old")
    repo.git("checkout", "--quiet", "-b", "topic")
    for message in ("Second", "Third"):
        repo.commit(message)
    repo.git("push", "--quiet", "origin", "topic")
    repo.git(
        "clone", "--quiet", "--depth=1", "--branch=topic", (tmp_path / "origin.git").as_uri(), "../shallow"
    )
    shallow = Folder(tmp_path / "shallow")
    shallow.run("trail", "add", "New")
    for each in (repo, shallow, repo, clone):
        each.run("trail", "sync")
    assert (texts(shallow, "log"), texts(repo, "log")) == (["New"], ["New", "Old"])
    clone.git("fetch", "--quiet")
    assert texts(clone, "show", "topic") == ["New"]
