"""A bad file is handled or reported, and the rest of the vault is still checked."""

import json
import os
import shutil
import subprocess
import unicodedata

import pytest

from amvault.base.files import SIZE_LIMIT
from amvault.checks import runner
from amvault.checks.tree import WorkingTree
from amvault.vault.vault import Vault
from checking import fill, places
from helpers import AMVAULT, Folder, fake_key, needs_file_modes

KEY = fake_key()
WITNESS = ("broken-link", "zz.md", 1, 1)


@pytest.fixture
def notes(folder):
    return fill(folder, {"zz.md": "[[Gone]]"})


def others(notes):
    *found, last = places(notes)
    assert last == WITNESS
    return found


def unreadable(*paths):
    return [("unreadable", path, None, None) for path in paths]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_line_ends(folder, encoding, newline):
    text = f"---\ndue: YYYY-MM-DD\n---\n# Café\n[[Café#Café]] [[Gone]]\n“{KEY}”\n"
    folder.write("Café.md", text.replace("\n", newline).encode(encoding))
    found = runner.run(Vault(folder.root)).findings
    assert [(each.rule, each.line, each.column) for each in found] == [
        ("placeholder-date", 2, 6),
        ("broken-link", 5, 15),
        ("secret", 6, 2),
    ]


@pytest.mark.parametrize("name", ["Note.md", "keys.txt", ".env"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_file_in_an_unknown_encoding_is_named_and_its_key_is_found(folder, encoding, name):
    folder.write(name, f"# Café\r\n[[Gone]]\r\n{KEY}\r\n".encode(encoding))
    unreadable, secret = runner.run(Vault(folder.root)).findings
    assert (unreadable.path, "save it as UTF-8" in unreadable.message) == (name, True)
    assert (secret.rule, secret.line) == ("secret", 3)


def test_decomposed_names_match_composed_ones(notes):
    decomposed = unicodedata.normalize("NFD", "Café")
    fill(notes, {f"{decomposed}.md": f"[[Café]] [[Été#{decomposed}]] {KEY}", "Été.md": "# Café"})
    notes.git("init", "--quiet")
    assert [place[0] for place in others(notes)] == ["secret"]
    assert [place[0] for place in places(notes, f"{decomposed}.md")] == ["secret"]


def test_a_name_that_is_no_utf8(notes):
    try:
        notes.write(os.fsdecode(b"caf\xe9.md"), KEY)
    except (OSError, UnicodeError):
        pytest.skip("this file system refuses such a name")
    notes.git("init", "--quiet")
    notes.commit()
    assert others(notes) == others(notes) == [("secret", "caf?.md", 1, 1)]
    assert places(notes, "--outgoing") == [("secret", "caf?.md", 1, 1), WITNESS]


def test_binary_files(notes):
    data = bytes(range(256)) * 4
    fill(notes, {"Fake.md": data + f" {KEY} [[Lost]]".encode(), "photo.png": b"\x89PNG" + data})
    assert [place[:2] for place in others(notes)] == [("unreadable", "Fake.md"), ("secret", "Fake.md")]
    assert "Not scanned for secrets: 2 binary files." in notes.run("check", code=1).out


@needs_file_modes
def test_unreadable_files_and_a_read_only_vault(notes):
    fill(notes, {"Locked.md": KEY, "shut/In.md": KEY, "Start.md": "[[Locked]]", "vault.toml": ""})
    # Root may read anything, unless it gives that right up.
    bounded = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if bounded and (not shutil.which("setpriv") or subprocess.run([*bounded, "true"]).returncode):
        pytest.skip("root cannot give up its rights here")
    for path, mode in (("Locked.md", 0), ("shut", 0), (".", 0o555)):
        (notes / path).chmod(mode)
    try:
        done = subprocess.run([*bounded, *AMVAULT, "check", "--json"], cwd=notes.root, capture_output=True)
    finally:
        for path in (".", "shut", "Locked.md"):
            (notes / path).chmod(0o700)
    found = json.loads(done.stdout)["findings"]
    assert [each["path"] for each in found] == ["Locked.md", "shut", "zz.md"]
    assert all("Permission denied" in each["message"] for each in found[:2])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows keeps no pipes in folders")
def test_symlinks_and_pipes(notes, tmp_path):
    outside = fill(Folder(tmp_path / "outside"), {"Far.md": f"{KEY} [[Lost]]"})
    notes.write("Start.md", "[[Far]] [a](../outside/Far.md)")
    links = {"loop.md": "loop.md", "here": ".", "up": "..", "out": outside.root, "out.md": outside / "Far.md"}
    for name, target in links.items():
        (notes / name).symlink_to(target)
    os.mkfifo(notes / "pipe.md")
    assert others(notes) == [
        ("broken-link", "Start.md", 1, 9),
        *unreadable("loop.md", "out", "out.md", "pipe.md", "up"),
    ]


def test_a_5_mb_line(notes):
    notes.write("Long.md", "word " * 1_000_000 + f"[[Lost]] {KEY}")
    assert others(notes) == [("broken-link", "Long.md", 1, 5_000_001), ("secret", "Long.md", 1, 5_000_010)]


@pytest.mark.parametrize("unit", ["[", "[[", "![a](", "`a``", "<a ", "$a ", "%% ", "> ", "- ", "\\", "<!--"])
def test_a_flood_of_markup(folder, unit):
    folder.write("Flood.md", f"[[Lost]]\n\n{unit * 5000}\n\n{KEY}\n")
    found = runner.run(Vault(folder.root)).findings
    assert [(each.rule, each.line) for each in found] == [("broken-link", 1), ("secret", 5)]


def test_a_file_over_the_limit_is_never_passed_in_silence(notes):
    notes.write("huge.log", b"a" * (SIZE_LIMIT + 1))
    assert others(notes) == unreadable("huge.log")
    assert "over 25 MB" in notes.findings()[0]["message"]
    assert "Not scanned for secrets: 1 unreadable file." in notes.run("check", "--only", "secret").out


def test_deep_nesting(notes):
    fill(
        notes,
        {
            "List.md": "".join(f"{'  ' * depth}- item\n" for depth in range(300)) + "\n[[Lost]]\n",
            "Map.canvas": "[" * 100_000,
            "Yaml.md": f"---\na: {'[' * 5000}{']' * 5000}\n---\n[[Lost]]\n",
            "d/" * 200 + "Deep.md": "[[Lost]]",
        },
    )
    assert [(rule, path[-7:], line) for rule, path, line, _ in others(notes)] == [
        ("broken-link", "List.md", 302),
        ("unreadable", ".canvas", None),
        ("frontmatter", "Yaml.md", 2),
        ("broken-link", "Yaml.md", 4),
        ("broken-link", "Deep.md", 1),
    ]


def test_an_alias_bomb_is_not_expanded(notes):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(40))
    notes.write("Bomb.md", f"---\na0: &a0 [x]\n{levels}due: YYYY-MM-DD\n---\n")
    assert others(notes) == [("placeholder-date", "Bomb.md", 43, 6)]


@pytest.mark.parametrize(
    "canvas", ["[]", '{"nodes": 3}', '{"nodes": [3, {"file": 4, "text": null}]}', '{"nodes": [{"text": "[[a']
)
def test_an_odd_canvas_is_still_scanned(folder, canvas):
    folder.write("Map.canvas", canvas.replace("[", f'["{KEY}", ', 1) if "[3" in canvas else f"{canvas} {KEY}")
    assert "secret" in {each.rule for each in runner.run(Vault(folder.root)).findings}


def test_a_file_that_vanishes_is_reported_once(notes):
    notes.write("Brief.md", KEY)
    vault = Vault(notes.root)
    tree = WorkingTree(vault)
    (notes / "Brief.md").unlink()
    vanished, witness = runner.run(vault, tree).findings
    assert (vanished.rule, vanished.path, witness.path) == ("unreadable", "Brief.md", "zz.md")
    assert "vanished" in vanished.message
    assert others(notes) == []


def test_an_empty_folder_and_a_missing_one(folder):
    assert folder.run("check").out == "No findings in 0 files.\n"
    assert "nowhere is not a folder" in folder.run("check", "--vault", "nowhere", code=2).err


@pytest.mark.parametrize(("encoding", "word"), [("cp1251", "Привет"), ("cp1252", "Café")])
def test_an_old_code_page_is_named_still_checked_and_kept_by_a_fix(folder, encoding, word):
    text = f"---\ntitle: {word}\ndue: YYYY-MM-DD\n---\n{word} [[old/Moved|{word}]]\n[[Gone]]\n"
    fill(folder, {"new/Moved.md": ""})
    folder.write("a.md", text.encode(encoding))
    folder.write("b.txt", f"{word} {KEY}".encode(encoding))
    findings = folder.findings()
    assert [(finding["rule"], finding["path"], finding["line"]) for finding in findings] == [
        ("unreadable", "a.md", None),
        ("placeholder-date", "a.md", 3),
        ("broken-link", "a.md", 5),
        ("broken-link", "a.md", 6),
        ("unreadable", "b.txt", None),
        ("secret", "b.txt", 1),
    ]
    assert "not valid UTF-8" in findings[0]["message"] and "save it as UTF-8" in findings[0]["message"]
    folder.findings("--fix")
    fixed = text.replace("YYYY-MM-DD", '"YYYY-MM-DD"').replace("old/", "new/")
    assert (folder / "a.md").read_bytes() == fixed.encode(encoding)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("{0} # pragma: allowlist secret\n{0}", [2]),
        ("{0} <!-- pragma: allowlist secret -->\r\n{0}", [2]),
        ("// pragma: allowlist nextline secret\n{0}\n{0}", [3]),
        ("# pragma: allowlist secret\n{0}", [2]),
    ],
)
def test_the_pragma_of_detect_secrets_allows_one_line(folder, text, lines):
    folder.write("a.md", text.format(KEY))
    assert [finding["line"] for finding in folder.findings()] == lines
    folder.git("init", "--quiet")
    folder.git("add", "a.md")
    folder.git("commit", "--quiet", "-m", "Add a note")
    assert {finding["line"] for finding in folder.findings("--outgoing")} == set(lines)


@pytest.mark.parametrize(
    "block", ["a: " + "[" * 50_000, "a:\n" + "- " * 50_000, "a: &x [*x]", "a: *b"], ids=len
)
def test_properties_that_no_loader_can_build_are_reported(notes, block):
    notes.write("a.md", f"---\n{block}\n---\n")
    assert [place[:2] for place in others(notes)] == [("frontmatter", "a.md")]
