"""The command line: output, options, and the ways to quiet a finding."""

import json
import os
import re
import subprocess
import sys

import pytest

import secret_cases
from checking import fill, places
from helpers import AMVAULT, Folder, fake_key, open_terminal

KEY = fake_key()


@pytest.fixture
def notes(folder):
    return fill(folder, {"a, b.md": "# Top\n[[100% gone]] [[#Foot]]\n", "x/Same.md": "", "y/Same.md": ""})


def test_text(notes):
    assert notes.run("check", code=1).out.splitlines() == [
        'a, b.md:2:1: broken-link the link leads nowhere: "100% gone" does not exist. '
        "Create that note or file, or correct the link",
        'a, b.md:2:15: broken-anchor the note a, b has no heading "Foot". '
        "Correct the part of the link after the # (warning)",
        "x/Same.md: duplicate-name same name as y/Same.md. Rename one",
        "y/Same.md: duplicate-name same name as x/Same.md. Rename one",
        "3 errors, 1 warning in 3 files.",
    ]


def test_json(notes):
    report = notes.run("check", "--json", code=1).json
    assert (report["version"], report["summary"]["errors"], report["summary"]["warnings"]) == (1, 3, 1)
    assert report["findings"][2] == {
        "rule": "duplicate-name",
        "severity": "error",
        "path": "x/Same.md",
        "line": None,
        "column": None,
        "message": "same name as y/Same.md. Rename one",
    }


def test_github_paths_start_at_the_repository(notes):
    workspace = {"GITHUB_WORKSPACE": str(notes.root.parent)}
    lines = notes.run("check", "--format", "github", code=1, env=workspace).out.splitlines()
    assert lines[0].startswith(
        '::error file=notes/a%2C b.md,line=2,col=1,title=broken-link::the link leads nowhere: "100%25 gone"'
    )
    assert lines[1].startswith("::warning file=")
    assert lines[2].startswith("::error file=notes/x/Same.md,title=duplicate-name::")


def test_sarif(notes):
    report = notes.run("check", "--format", "sarif", code=1).json
    [run] = report["runs"]
    assert report["version"] == "2.1.0"
    assert {each["ruleId"] for each in run["results"]} < {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }
    for rule in run["tool"]["driver"]["rules"]:
        assert rule["fullDescription"]["text"].startswith(rule["shortDescription"]["text"])
        assert len(rule["fullDescription"]["text"]) <= 1024
    assert [each["level"] for each in run["results"]] == ["error", "warning", "error", "error"]
    assert [each["locations"][0]["physicalLocation"] for each in run["results"][1:3]] == [
        {"artifactLocation": {"uri": "a%2C%20b.md"}, "region": {"startLine": 2, "startColumn": 15}},
        {"artifactLocation": {"uri": "x/Same.md"}},
    ]


def test_warnings_fail_only_when_strict(notes):
    notes.run("check", "--only", "broken-anchor")
    notes.run("check", "--only", "broken-anchor", "--strict", code=1)
    assert "Did you mean broken-link" in notes.run("check", "--only", "secret,broken-lnk", code=2).err


def test_a_secret_is_in_no_output_cache_or_baseline(folder, home):
    text = f"---\naliases: [{KEY}]\n{KEY}: 1\n{KEY}: 2\n---\n# {KEY}\n[[{KEY}]] [[#a {KEY}]]\n"
    fill(folder, {"vault.toml": "", "Note.md": text, "Gone.md": "[[Key]]"})
    fill(folder, {f"{KEY}/Note.md": "[[Nowhere]]", f"key {KEY}.png": b"\x89PNG"})
    (folder / f"link {KEY}").symlink_to("nowhere")
    folder.git("init", "--quiet")
    folder.commit(f"Add {KEY}")
    said = [folder.run("check", "--format", name, code=1) for name in ("text", "json", "github", "sarif")]
    said += [folder.run("check", mode, code=1) for mode in ("--staged", "--outgoing")]
    said.append(folder.run("check", f"key {KEY}.png", code=1))
    assert all("secret" in result.out for result in said)
    said += [folder.run("check", "--write-baseline"), folder.run("check", f"no {KEY}", code=2)]
    stored = [path for root in (folder / ".amvault", home.root) for path in root.rglob("*") if path.is_file()]
    assert {"baseline.json", "check-files-facts", "check-commit-result"} <= {path.name for path in stored}
    for content in [*map(repr, said), *(path.read_text("latin-1") for path in stored)]:
        assert KEY[8:16].lower() not in content.lower()


def test_file_arguments_resolve_against_the_whole_vault(folder, home):
    fill(folder, {".obsidian/app.json": "{}", "a/One.md": "[[Two]] [[Gone]]", "ab/Two.md": "[[Lost]]"})
    expected = [("broken-link", "a/One.md", 1, 9)]
    assert places(folder, "a") == places(Folder(folder / "a"), "One.md") == expected
    assert places(home, folder / "a/One.md") == places(home, "--vault", folder, "a/One.md") == expected
    assert folder.run("check", "a/One.md", code=1).out.endswith("1 error, 0 warnings in 1 file.\n")
    assert len(places(folder, ".")) == 2
    assert "a/Typo.md is not a file" in folder.run("check", "a/Typo.md", code=2).err


def test_an_allow_comment_covers_its_rule_on_one_line(folder):
    lines = [
        "[[A]] <!-- vault-check: allow broken-link -->",
        "[[B]]",
        "",
        "%% vault-check: allow secret, broken-link %%",
        f"[[C]] {KEY}",
        f"[[D]] {KEY} <!-- vault-check: allow secret -->",
    ]
    fill(folder, {"Note.md": "\r\n".join(lines), ".env": f"# vault-check: allow secret\nA={KEY}\nB={KEY}\n"})
    fill(folder, {"a/Same.md": "Text\n\n<!-- vault-check: allow duplicate-name -->", "b/Same.md": ""})
    assert places(folder) == [
        ("secret", ".env", 3, 3),
        ("broken-link", "Note.md", 2, 1),
        ("broken-link", "Note.md", 6, 1),
        ("duplicate-name", "b/Same.md", None, None),
    ]


def test_severities_and_ignores(folder):
    fill(folder, {f"{name}/{name}.md": f"[[Gone]] [[#Foot]] {KEY}" for name in ("Old", "Daily", "Samples")})
    folder.write(
        "vault.toml",
        '[check]\nignore = ["old"]\n[rules.broken-anchor]\nseverity = "off"\n[rules.secret]\n'
        'ignore = ["Samples/"]\n[rules.broken-link]\nseverity = "warning"\nignore = ["Daily/*.md"]\n',
    )
    assert [(each["rule"], each["severity"], each["path"]) for each in folder.findings()] == [
        ("secret", "error", "Daily/Daily.md"),
        ("secret", "error", "Old/Old.md"),
        ("broken-link", "warning", "Samples/Samples.md"),
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[rules.broken-links]", "Did you mean broken-link"),
        ('[check]\nblock_push = ["secrets"]', "Did you mean secret?"),
        ('[rules.secret]\nseverity = "warn"', "Did you mean warning?"),
        ('[check]\nignore = "Old"', "must be a list"),
        ("format = 1\n[check", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_settings_is_named(folder, settings, message):
    folder.write("vault.toml", settings)
    said = folder.run("check", code=2).err
    assert said.startswith("vault.toml") and message in said


def test_the_baseline_survives_moved_lines_and_hides_nothing_new(folder):
    folder.write("Note.md", f"[[Gone]]\n{KEY}\n")
    folder.run("check", "--write-baseline", "--dry-run")
    assert list(folder.snapshot()) == ["Note.md"]
    assert "1 secret" in folder.run("check", "--write-baseline").err
    folder.write("Note.md", f"# Title\n\n{KEY} and [[Gone]]\n")
    assert "2 more in the baseline" in folder.run("check").out
    folder.write("Note.md", f"[[Gone]]\n[[Gone]]\n[[Lost]]\n{fake_key(1)}\n")
    assert [place[::2] for place in places(folder)] == [("broken-link", 2), ("broken-link", 3), ("secret", 4)]
    folder.run("check", "--write-baseline")
    folder.run("check", "--strict")
    assert json.loads(folder.read(".amvault/baseline.json"))["version"] == 1


def test_a_damaged_baseline_can_be_written_again(notes):
    notes.write(".amvault/baseline.json", '{"version": 1, "findings": [3]}')
    assert "--write-baseline" in notes.run("check", code=2).err
    assert "whole vault" in notes.run("check", "--write-baseline", "--only", "secret", code=2).err
    notes.run("check", "--write-baseline")
    notes.run("check")


def test_a_check_writes_nothing_into_a_vault_without_settings(notes):
    notes.git("init", "--quiet")
    notes.commit()
    before = {path: path.stat().st_mtime_ns for path in notes.root.rglob("*")}
    for options in ([], ["--staged"], ["--outgoing"]):
        notes.run("check", *options, code=1)
    assert {path: path.stat().st_mtime_ns for path in notes.root.rglob("*")} == before


def test_no_socket_is_opened(folder):
    fake = secret_cases.Fake(1)
    folder.write("Keys.md", "\n\n".join(secret.text for secret in secret_cases.vendor_tokens(fake)))
    script = (
        "import os, sys; from amvault.cli import main\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and os._exit(99))\n"
        "sys.exit(main(['check']))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=folder.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "Slack token" in done.stdout and "GitHub token" in done.stdout


def on_terminal(folder, command, **env):
    screen, tty = open_terminal()
    subprocess.run(command, cwd=folder.root, stdout=tty, stderr=tty, env=os.environ | {"TERM": "xterm"} | env)
    os.write(tty, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(screen, 65536)
    os.close(screen)
    os.close(tty)
    return shown.decode()


def test_progress_appears_on_a_terminal_after_a_second_and_is_wiped(notes):
    def with_clock(step):
        clock = f"import itertools, time; time.monotonic = itertools.count(0, {step}).__next__"
        return [sys.executable, "-c", f"{clock}\nfrom amvault.cli import main; main(['check', '--no-cache'])"]

    assert re.search(r"\rScanning 3 of 3 files\r +\ra, b", on_terminal(notes, with_clock(2)))
    assert "Scanning" not in on_terminal(notes, with_clock(0))
    assert subprocess.run(with_clock(2), cwd=notes.root, capture_output=True).stderr == b""


def test_colour_is_for_terminals_and_a_note_cannot_steer_one(folder):
    folder.write("Note.md", "[[Gone\x1b[2J]]")
    assert "\x1b[31mbroken-link" in on_terminal(folder, [*AMVAULT, "check"], NO_COLOR="")
    assert "\x1b" not in on_terminal(folder, [*AMVAULT, "check"], NO_COLOR="1")
    assert "\x1b" not in folder.run("check", "--format", "github", code=1).out
