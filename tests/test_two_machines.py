"""Clones of one vault that work apart and merge with plain git, as Obsidian Git does it."""

import json
import re
import subprocess

import pytest

from amvault.vault import decisions
from helpers import Folder
from lesson_notes import Agent, write_lesson
from terminal import DECISIONS, EVIDENCE, HEADER, QUEUE, Terminal

WAYS = pytest.mark.parametrize("way", ["--no-rebase", "--rebase"])
COMPACTED = "01-Projects/shop/_feedback/compacted.md"
MARKER = re.compile(r"(?m)^(?:<{7}|={7}|>{7}|\|{7})")


@pytest.fixture
def machines(my, tmp_path):
    """Two fresh clones. The queue has the waiting rows `alpha` and `beta`."""
    for rule in ("Alpha", "Beta"):
        my.run("queue", "add", rule, *EVIDENCE, "--never-run", rule.lower())
    my.into_git().git("clone", "--quiet", "--bare", ".", tmp_path / "remote.git")
    for name in ("laptop", "desktop"):
        my.git("clone", "--quiet", tmp_path / "remote.git", tmp_path / name)
    return Terminal(tmp_path / "laptop"), Terminal(tmp_path / "desktop")


def sync(laptop, desktop, way, *, conflicts=False):
    laptop.git("push", "--quiet")
    pull = subprocess.run(["git", "pull", way, "--no-edit"], cwd=desktop, capture_output=True, text=True)
    assert bool(pull.returncode) == conflicts, pull.stdout + pull.stderr


def decide(vault, row_id, status):
    vault.write(QUEUE, vault.read(QUEUE).replace(f"watching (new) | {row_id}", f"{status} | {row_id}"))
    vault.commit()


def statuses(vault):
    return {row["id"]: row["status"] for row in vault.rows()}


@WAYS
@pytest.mark.parametrize("reason", ["", "Same.", "Same.\n\nFor several\n\n- shared\n- lines"])
def test_decisions_with_the_same_reason_both_stay_whole(machines, way, reason):
    for machine in machines:
        machine.run("new", "decision", f"From {machine.root.name}", "-p", "shop", "--body", reason)
    sync(*machines, way)
    merged = decisions.standing(machines[1].read(DECISIONS))
    assert sorted((entry.title, entry.body) for entry in merged) == [
        ("From desktop", reason),
        ("From laptop", reason),
    ]
    assert "<!--" not in machines[1].run("context", "-p", "shop").out


@WAYS
def test_evidence_is_joined_and_a_decision_outranks_watching(machines, way):
    laptop, desktop = machines
    decide(laptop, "alpha", "approved")
    desktop.run("queue", "bump", "alpha", "--evidence", "in-app")
    for machine in machines:
        machine.run("queue", "add", f"Rule of the {machine.root.name}", *EVIDENCE)
    sync(laptop, desktop, way)
    rows = {row["id"]: row for row in desktop.rows()}
    assert sorted(rows) == ["alpha", "beta", "rule-of-the-desktop", "rule-of-the-laptop"]
    assert (rows["alpha"]["status"], rows["alpha"]["projects"]) == ("approved", ["app", "blog", "shop"])
    desktop.run("queue", "graduate")
    assert (desktop.read(QUEUE).count("| alpha |"), desktop.faults()) == (1, [])
    assert "[[in-app]]" in desktop.read("00-Rules/_principles/alpha.md")


@WAYS
def test_graduations_on_both_sides(machines, way):
    for machine in machines:
        decide(machine, "alpha", "approved")
    decide(machines[1], "beta", "approved")
    machines[0].run("queue", "bump", "alpha", "--evidence", "in-app")
    for machine in machines:
        machine.run("queue", "graduate")
    sync(*machines, way)
    assert statuses(machines[1]) == {"alpha": "graduated", "beta": "graduated"}
    assert [Agent(machines[1], machines[1].root).runs(rule) for rule in ("alpha", "beta")] == ["deny", "deny"]
    assert machines[1].faults() == []


@WAYS
@pytest.mark.parametrize("released", [False, True])
def test_imports_on_both_sides_leave_a_ledger_that_knows_both(machines, way, released, tmp_path):
    if released:
        old = {f"{number:020}": {"path": f"{number}.md", "text": "0" * 20} for number in range(3)}
        machines[0].write(".amvault/imported.json", json.dumps({"version": 1, "notes": old}, indent=1) + "\n")
        machines[0].commit()
        sync(*machines, way)
    sources = [Folder(tmp_path / f"old-{machine.root.name}") for machine in machines]
    for machine, source in zip(machines, sources, strict=True):
        source.write(f"{source.root.name}.md", "A fact.")
        machine.run("import", source, "-p", "shop", "--yes")
    sync(*machines, way)
    assert "Nothing new" in machines[1].run("import", *sources, "-p", "shop", "--yes").out
    assert len(json.loads(machines[1].read(".amvault/imported.json"))["notes"]) == 3 + 3 * released


@pytest.mark.parametrize("command", [("init",), ("update", "--yes")])
def test_the_merge_rules_join_a_users_own_attributes(my, command):
    my.write(".gitattributes", "*.png binary\r\n")
    (my / "00-Rules").rename(my / "My rules")
    my.write("vault.toml", '[folders]\nrules = "My rules"\n')
    for _ in range(2):
        my.run(*command)
    assert my.read(".gitattributes").startswith("*.png binary\r\n\r\n# Two machines")
    assert my.read(".gitattributes").count("graduation-queue.md") == 1
    rules = my.into_git().git("check-attr", "merge", "My rules/_index.md", DECISIONS).splitlines()
    assert [rule.rpartition(" ")[2] for rule in rules] == ["amvault", "union"]


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_conflicted_files_are_read_whole_and_the_checks_keep_working(machines, style):
    desktop = machines[1]
    desktop.git("config", "merge.conflictStyle", style)
    for machine in machines:
        name = machine.root.name
        write_lesson(machine, "One title", f"Said on the {name}.", days_ago=0, never_run=name)
        machine.append(COMPACTED, f"- Compacted on the {name}.\n")
        machine.commit()
        machine.run("new", "decision", f"Decided on the {name}", "-p", "shop")
        machine.run("queue", "add", f"Rule of the {name}", *EVIDENCE)
        machine.run("new", "doc", f"Plan of the {name}", "-p", "shop")
    desktop.write(".git/info/attributes", "* merge\n")  # as in a vault from before the merge rules
    sync(*machines, "--no-rebase", conflicts=True)
    agent = Agent(desktop, desktop / "01-Projects/shop")
    context = agent.context()
    assert not MARKER.search(context)
    assert "a git merge left two versions in the file" in context
    for name in ("laptop", "desktop"):
        assert all(f"{verb} on the {name}" in context for verb in ("Said", "Compacted", "Decided"))
        assert agent.runs(name) == "deny"
    listed = desktop.run("queue", "list")
    assert (listed.out.count("Rule of the"), "a git merge left two versions" in listed.err) == (2, True)
    assert not MARKER.search(desktop.run("search", "compacted", "-p", "shop").out)
    assert any("has this number too" in found["message"] for found in desktop.faults())


@pytest.mark.parametrize(
    "ending",
    [
        " (conflicted copy)",
        " (Conflicted copy laptop 202603041015)",
        " (Laptop's conflicted copy 2026-03-04)",
        ".sync-conflict-20260304-101010-ABCDEFG",
        " 2",
        " (1)",
        "-DESKTOP-4F2K9QA",
    ],
)
def test_a_conflict_copy_is_no_rule_and_no_lesson_and_is_reported(my, ending):
    originals = ["00-Rules/who-i-am.md", COMPACTED, "01-Projects/shop/_feedback/in-shop.md", QUEUE]
    row = f"{HEADER}| Outdated | | approved | |\n"
    copies = [my.write(path.replace(".md", f"{ending}.md"), f"# Outdated\n\n{row}") for path in originals]
    my.write("02-Sources/chapter.md", "One."), my.write("02-Sources/chapter 2.md", "Two.")
    commands = [("context", "-p", "shop"), ("compact", "shop"), ("search", "outdated", "--all")]
    assert "Outdated" not in "".join(my.run(*command).out for command in commands)
    assert sorted(found["path"] for found in my.findings("--only", "conflict-copy")) == sorted(copies)
