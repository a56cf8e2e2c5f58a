"""Commits that fail, hang or are stopped, closed streams, and file systems with ways of their own."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amvault.base.markdown.properties import with_property
from amvault.base.text import decode
from amvault.write.transaction import apply, journal
from helpers import AMVAULT, needs_case_renames, needs_shell
from terminal import DECISIONS, Terminal

DECIDE = ("new", "decision", "Go", "-p", "shop")
NEXT_WRITE = ("new", "source", "Next")
NOTE = "01-Projects/shop/_feedback/in-shop.md"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a shell")


def with_hook(vault, script):
    needs_shell()
    vault.write(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n")
    (vault / ".git/hooks/pre-commit").chmod(0o755)


@posix_only
def test_ctrl_c_during_a_commit_leaves_no_lock_and_the_next_write_commits(my):
    with_hook(my.into_git(), "touch ../in-hook; sleep 600")
    writer = subprocess.Popen(
        [*AMVAULT, "new", "source", "First"],
        cwd=my,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (my / "../in-hook").exists() and writer.poll() is None:
        time.sleep(0.02)
    writer.send_signal(signal.SIGINT)
    assert writer.wait(60) == 130
    assert not list((my / ".git").glob("*.lock"))
    with_hook(my, "true")
    my.run(*NEXT_WRITE)
    assert (my.git("rev-list", "--count", "HEAD"), my.git("status", "--porcelain")) == ("3", "")


@posix_only
def test_a_commit_that_waits_for_its_signature_holds_up_no_other_correction(my, monkeypatch):
    signer = my / "../signer"
    signer.write_text("#!/bin/sh\ntouch ../signing\nuntil [ -e ../touched ]; do sleep 0.1; done\nexit 1\n")
    signer.chmod(0o755)
    my.into_git().git("config", "gpg.program", signer)
    my.git("config", "commit.gpgsign", "true")
    monkeypatch.setattr(apply, "SLOW_COMMIT_SECONDS", 1)
    with subprocess.Popen([*AMVAULT, "new", "source", "First"], cwd=my) as first:
        try:
            while not (my / "../signing").exists() and first.poll() is None:
                time.sleep(0.02)
            second = my.run("new", "feedback", "Be brief", "-p", "shop")
            assert (first.poll(), (my / second.path).exists()) == (None, True)
            assert "waiting for a signature" in second.err
        finally:
            my.write("../touched", "")
    my.git("config", "commit.gpgsign", "false")
    my.run(*NEXT_WRITE)
    assert (my.git("rev-list", "--count", "HEAD"), my.git("status", "--porcelain")) == ("4", "")


@posix_only
def test_a_hook_that_repairs_does_not_wait_for_the_write_that_started_it(my):
    my.write("03-Maps/links.md", "[[wrong/in-shop]]\n")
    with_hook(my.into_git(), f'"{sys.executable}" -P -m amvault check --fix; true')
    assert "not committed" not in my.run(*DECIDE).err
    assert "wrong" not in my.read("03-Maps/links.md")
    my.run(*NEXT_WRITE)
    assert my.git("status", "--porcelain") == ""


@posix_only
def test_a_hook_that_repairs_does_not_break_the_users_own_commit(my):
    with_hook(my.into_git(), f'"{sys.executable}" -P -m amvault check --fix; true')
    my.write("03-Maps/links.md", "[[wrong/in-shop]]\n")
    my.commit("Mine")
    assert my.git("log", "--format=%s").splitlines() == ["Mine", "Start"]


@posix_only
def test_changes_that_cannot_be_committed_hold_up_no_later_one(my):
    with_hook(my.into_git(), "! git diff --cached --name-only | grep bad")
    for number in range(6):
        my.run("new", "source", f"Bad {number}")
    my.write(".git/index.lock", "")
    my.run(*DECIDE)
    (my / ".git/index.lock").unlink()
    my.run(*NEXT_WRITE)
    my.run("new", "source", "Another")
    assert "Go" in my.git("show", f"HEAD:{DECISIONS}")
    with_hook(my, "true")
    my.run("new", "source", "Last")
    assert my.git("status", "--porcelain") == ""


def test_a_move_is_committed_without_the_link_in_a_nested_repository(my):
    team = Terminal(my / "02-Sources/team")
    team.write("theirs.md", "[[in-shop]]\n")
    team.into_git()
    assert "Commit it there" in my.into_git().run("move", "in-shop", "renamed").err
    assert "renamed.md" in my.git("ls-tree", "-r", "HEAD")


@posix_only
@pytest.mark.parametrize(
    "command", ["status >&-", "status 2>&-", "new source T --body - <&-", "nothing 2>&-"]
)
def test_a_closed_stream(my, command):
    needs_shell()
    done = subprocess.run(["sh", "-c", f'"$@" {command}', "sh", *AMVAULT], cwd=my, capture_output=True)
    assert done.returncode == (2 if command.startswith("nothing") else 0)
    assert b"Error" not in done.stderr + done.stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a: old # why\n", 'a: "new" # why\n'),
        ("a: old  # why\r\n", 'a: "new"  # why\r\n'),
        ("a: # why\n", 'a: "new" # why\n'),
        ('a: "x # y" # why\n', 'a: "new" # why\n'),
        ("a: x#y\n", 'a: "new"\n'),
        ("a: | # why\n  # text\n", 'a: "new" # why\n'),
        ("a: # one\n  - x # two\n# three\n  - y\n# four\n", 'a: "new" # one\n # two\n # three\n# four\n'),
    ],
)
def test_setting_a_property_keeps_its_comments(old, new):
    file = decode(f"---\n{old}b: c # d\n---\n".encode())
    assert file.encode(with_property(file.text, "a", "new")).decode() == f"---\n{new}b: c # d\n---\n"


def test_the_journal_stays_small_for_a_small_edit_of_a_large_file(my):
    my.append(DECISIONS, "".join(f"\n## 2026-01-01 Item {number}\n\nA reason.\n" for number in range(2000)))
    before = my.snapshot()
    my.run(*DECIDE, "--supersedes", "Item 0")
    assert sum(file.stat().st_size for file in (my / ".amvault/local/journal").iterdir()) < 1000
    my.run("undo")
    assert my.snapshot() == before


TEXTS = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"d\n", b"e", b"\n"])).map(b"".join)


@given(TEXTS, TEXTS)
def test_the_journal_restores_any_text(before, after):
    assert journal.restored(after, journal._hunks(before, after)) == before


@pytest.mark.parametrize("calls", [("rename", "replace", "unlink"), ("replace", "unlink")])
def test_moving_a_file_that_is_open_elsewhere_leaves_no_double(my, monkeypatch, calls):
    """Windows neither renames nor deletes such a file. It may also be opened after we have looked."""

    def failing(call):
        def unless_open(path, *others, **options):
            if Path(path).name == "in-shop.md":
                raise PermissionError(errno.EACCES, "It is being used by another process")
            return call(path, *others, **options)

        return unless_open

    with monkeypatch.context() as windows:
        for name in calls:
            windows.setattr(os, name, failing(getattr(os, name)))
        assert "another pro" in my.refuses("move", "in-shop", "renamed", code=None)
    my.run("move", "in-shop", "renamed")
    assert [(my / NOTE.replace("in-shop", name)).exists() for name in ("in-shop", "renamed")] == [False, True]


@pytest.mark.parametrize("ignores_case", ["true", "false"])
@pytest.mark.parametrize(
    ("old", "new", "path"),
    [("plan", "Plan", "03-Maps/trip/Plan.md"), ("03-Maps/trip", "Trip", "03-Maps/Trip/plan.md")],
)
def test_a_rename_of_only_the_case_is_committed(my, ignores_case, old, new, path):
    needs_case_renames()
    my.write("03-Maps/trip/plan.md", "A plan.\n")
    my.into_git().git("config", "core.ignorecase", ignores_case)
    my.write("staged.md", "Mine.\n")
    my.git("add", "staged.md")
    for command, expected in ((("move", old, new), path), (("undo",), "03-Maps/trip/plan.md")):
        assert "not committed" not in my.run(*command).err
        committed = my.git("ls-tree", "-r", "--name-only", "HEAD").splitlines()
        for paths in (committed, my.snapshot()):
            assert [path for path in paths if "/trip/" in path.lower()] == [expected]
        assert my.git("status", "--porcelain") == "A  staged.md"
