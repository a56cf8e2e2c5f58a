"""Many writers, a kill at every step, and a full disk."""

import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

import warm_python
from amvault.base.errors import Refused
from amvault.vault import decisions
from amvault.vault.vault import Vault
from amvault.write.transaction.apply import apply
from helpers import AMVAULT
from terminal import DECISIONS, EVIDENCE, PRINCIPLE, QUEUE, Terminal

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")
WRITER = f"""
import sys
from amvault.cli import main
for number in range(int(sys.argv[2])):
    name = f"{{sys.argv[1]}} {{number}}"
    assert main(["queue", "add", "Rule " + name, *{EVIDENCE}]) == 0
    assert main(["new", "decision", "Decision " + name, "-p", "shop"]) == 0
"""
GRADUATE, MOVE = ("queue", "graduate"), ("move", "in-shop", "01-Projects/shop/_feedback/_archive/renamed")


def interrupted(vault, how, step, command):
    """False if the command has fewer steps."""
    script = Path(__file__).with_name("interrupted.py")
    done = warm_python.run([script, how, step, *command], vault)
    assert b"Traceback" not in done.stderr
    return done.returncode != 99


def copy_of(vault, name):
    return Terminal(shutil.copytree(vault, vault.root.with_name(f"copy {name}")))


@pytest.fixture
def approved(queued):
    queued.set_status("approved")
    queued.write("03-Maps/links.md", "[[in-shop]]\n")
    return queued


@pytest.mark.parametrize(("processes", "rounds"), [(4, 3), pytest.param(20, 10, marks=pytest.mark.slow)])
def test_processes_that_write_rows_and_decisions_at_once_lose_none(my, processes, rounds):
    my.into_git()
    writers = [
        subprocess.Popen(
            [sys.executable, "-P", "-c", WRITER, str(number), str(rounds)], cwd=my, stdout=subprocess.DEVNULL
        )
        for number in range(processes)
    ]
    assert [writer.wait(600) for writer in writers] == [0] * processes
    names = sorted(f"{writer} {number}" for writer in range(processes) for number in range(rounds))
    assert sorted(row["rule"] for row in my.rows()) == [f"Rule {name}" for name in names]
    titles = sorted(each.title for each in decisions.read(my.read(DECISIONS)))
    assert titles == [f"Decision {name}" for name in names]
    assert (my.git("rev-list", "--count", "HEAD"), my.git("status", "--porcelain")) == (
        str(2 * len(names) + 1),
        "",
    )


@posix_only
@pytest.mark.parametrize(
    ("how", "command"),
    [
        pytest.param("kill", GRADUATE, marks=pytest.mark.slow),
        ("kill", MOVE),
        pytest.param("kill", ("move", "shop", "store"), marks=pytest.mark.slow),
        ("full", GRADUATE),
        pytest.param("full", MOVE, marks=pytest.mark.slow),
    ],
)
def test_interrupted_at_any_step_nothing_is_lost_and_a_second_run_finishes(approved, how, command):
    before = approved.into_git().snapshot()
    whole = copy_of(approved, "whole")
    whole.run(*command)
    after = whole.snapshot()
    for step in count():
        vault = copy_of(approved, step)
        if not interrupted(vault, how, step, command):
            break
        left = vault.snapshot()
        assert set(left.values()) <= {*before.values(), *after.values()}
        assert len(left) >= len(before)
        vault.run(*command)
        assert vault.snapshot() == after, step
        assert (vault.git("status", "--porcelain"), vault.git("rev-list", "--count", "HEAD")) == ("", "2"), (
            step
        )
        assert not list((vault / ".git").glob("*.lock"))
        vault.run("undo")
        assert vault.snapshot() == before, step
    assert step > 8


def killed_once_begun(vault, command):
    """A copy in which the command was killed after its change was journalled, and before it was made."""
    for step in count():
        copy = copy_of(vault, step)
        assert interrupted(copy, "kill", step, command)
        if (copy / ".amvault/local/pending/entry.json").exists():
            return copy


@posix_only
def test_a_note_edited_after_the_kill_keeps_the_edit_and_gets_the_new_link(approved):
    vault = killed_once_begun(approved, MOVE)
    vault.append("03-Maps/links.md", "Mine.\n")
    assert "cut short" in vault.run(*MOVE).err
    assert vault.read("03-Maps/links.md") == "[[renamed]]\nMine.\n"


@posix_only
def test_repeating_a_killed_undo_takes_back_no_second_change(approved):
    before = approved.snapshot()
    approved.run(*GRADUATE)
    vault = killed_once_begun(approved, ("undo",))
    vault.run("undo")
    assert vault.snapshot() == before


@posix_only
@pytest.mark.parametrize("limit", [0, 150, 300, 3000])
def test_with_a_limit_on_file_sizes(approved, limit):
    """The smaller limits stop the toolkit, and the largest stops only git."""
    import resource

    before = approved.into_git().snapshot()
    done = subprocess.run(
        [sys.executable, "-B", *AMVAULT[1:], *GRADUATE],
        cwd=approved,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    if limit < 3000:
        assert (done.returncode, approved.snapshot()) == (2, before)
        assert "Nothing was changed" in done.stderr
    else:
        assert (done.returncode, "not committed" in done.stderr) == (0, True)
    assert not list((approved / ".git").glob("*.lock"))
    approved.run(*GRADUATE)
    assert (approved / PRINCIPLE).exists()
    assert approved.git("status", "--porcelain") == ""


@pytest.mark.parametrize("saves", [1, 99])
def test_a_save_by_obsidian_during_a_change_is_never_overwritten(my, saves):
    made = []

    def plan(change):
        change.append(QUEUE, "Ours.", privileged=True)
        if len(made) < saves:
            made.append("Theirs.\n")
            my.append(QUEUE, made[-1])

    if saves == 1:
        apply(Vault(my.root), plan)
        assert my.read(QUEUE).endswith("Theirs.\n\nOurs.\n")
    else:
        with pytest.raises(Refused, match="keeps changing"):
            apply(Vault(my.root), plan)
        assert my.read(QUEUE).endswith("".join(made))
