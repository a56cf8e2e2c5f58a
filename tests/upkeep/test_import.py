import json
import re

import pytest

from amvault.core.note import Note
from helpers import Folder, fake_key


def claude_folder(path):
    return f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(path))}/memory"


def memory(name, kind, body, description="What it is"):
    return f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {kind}\n---\n\n{body}\n"


@pytest.fixture
def claude(home):
    """The memory folder of a repository whose name has a hyphen, a dot and an underscore."""
    repo = Folder(home / "code/my-web.shop_2")
    repo.git("init", "--quiet")
    repo.git("remote", "add", "origin", "git@example.com:me/shop.git")
    place = claude_folder(repo)
    home.write(f"{place}/MEMORY.md", "# Memory\n\n- [Deploy](project_deploy.md) — how\n")
    home.write(
        f"{place}/project_deploy.md",
        memory("deploy-steps", "project", f"Use {fake_key()}. See [tests](feedback_tests.md) and [[who]]."),
    )
    home.write(
        f"{place}/feedback_tests.md",
        memory("Run tests", "feedback", "Before [[deploy-steps]].", "Note: always"),
    )
    home.write(f"{place}/user_role.md", memory("who", "user", "A baker who likes short answers."))
    return place


def test_claudes_memory(vault, home, claude):
    originals, rules = home.snapshot(), vault.git("rev-parse", "HEAD:00-Rules")
    listed = vault.run("import", code=1)
    assert (
        "new project my-web-shop-2\nadd 01-Projects/my-web-shop-2/_feedback/feedback-tests.md" in listed.out
    )
    assert vault.git("status", "--porcelain") == ""
    assert "Global preferences wait in 04-Feedback/proposals/" in vault.run("import", "--yes").err
    deploy = Note("", vault.read("01-Projects/my-web-shop-2/_memory/project-deploy.md"))
    assert (
        deploy.body
        == "# deploy-steps\n\nUse [redacted]. See [tests](../_feedback/feedback-tests.md) and [[user-role]]."
    )
    assert [deploy.text(name) for name in ("summary", "source", "agent")] == [
        "What it is",
        "claude: my-web.shop_2/project_deploy.md",
        "claude",
    ]
    tests = Note("", vault.read("01-Projects/my-web-shop-2/_feedback/feedback-tests.md"))
    assert (tests.summary, "Before [[project-deploy]]." in tests.body) == ("Note: always", True)
    assert "A baker" in vault.read("04-Feedback/proposals/user-role.md")
    assert "user-role.md" in vault.run("status").out
    started = Folder(home / "code/my-web.shop_2").run("context", "--vault", vault).out
    assert ("Use [redacted]" in started, "A baker" in started) == (True, False)
    assert not [path for path, data in vault.snapshot().items() if str(home).encode() in data]
    assert (vault.git("rev-parse", "HEAD:00-Rules"), vault.git("status", "--porcelain"), vault.faults()) == (
        rules,
        "",
        [],
    )
    assert home.snapshot() == originals


def test_a_second_run_does_nothing_and_force_replaces(vault, home, claude):
    vault.run("import", "--yes")
    vault.run("move", "project-deploy", "deploying")
    vault.run("remove", "user-role", "--reason", "Copied")
    before = vault.snapshot()
    assert "Nothing new" in vault.run("import").out
    home.append(f"{claude}/project_deploy.md", "And then rest.\n")
    assert "--force replaces" in vault.run("import", "--yes").err
    assert vault.snapshot() == before
    assert (
        "replace 01-Projects/my-web-shop-2/_memory/deploying.md"
        in vault.run("import", "--yes", "--force").out
    )
    assert "And then rest." in vault.read("01-Projects/my-web-shop-2/_memory/deploying.md")
    assert "Nothing new" in vault.run("import", "--force").out
    assert vault.faults() == []


def test_each_folder_finds_its_project(plain_vault, home, claude):
    plain_vault.run("new", "project", "Shop", "--repo", "https://example.com/me/shop")
    plain_vault.run("new", "project", "blog")
    home.write(".claude/projects/-Users-kim-sites-blog/memory/notes.md", "Posts are in French.")
    home.write(".claude/projects/-old-place-tax-tool/memory/notes.md", "It rounds down.")
    home.write(
        ".claude/projects/-old-place-tax-tool/s.jsonl",
        "{}\n" + json.dumps({"cwd": "/old/place/tax_tool/src"}),
    )
    one = plain_vault.run("import", home / ".claude/projects/-Users-kim-sites-blog", "--yes", "--json").json
    assert [each["path"] for each in one["notes"]] == ["01-Projects/blog/_memory/notes.md"]
    paths = [each["path"] for each in plain_vault.run("import", "--yes", "--json").json["notes"]]
    assert {
        "01-Projects/shop/_memory/project-deploy.md",
        "01-Projects/tax-tool/_memory/tax-tool-notes.md",
    } < set(paths)


def test_codex_and_pi(plain_vault, home):
    home.write(
        ".codex/memories/MEMORY.md",
        "# Task Group: Checkout\napplies_to: cwd=/work/shop; reuse\n\nCarts expire.\n\n# Task Group: Misc\n\nOther.\n",
    )
    home.write(
        ".codex/memories/memory_summary.md", "## User Profile\n\nA baker.\n\n## General Tips\n\nBe quick.\n"
    )
    home.write(".pi/agent/memory/MEMORY.md", "The oven runs hot.\n")
    home.write(".pi/agent/memory/daily/2026-01-05.md", "Baked.\n")
    assert [each["path"] for each in plain_vault.run("import", "--yes", "--json").json["notes"]] == [
        "01-Projects/shop/_memory/task-group-checkout.md",
        "01-Projects/codex-memory/_memory/task-group-misc.md",
        "04-Feedback/proposals/user-profile.md",
        "01-Projects/codex-memory/_memory/general-tips.md",
        "01-Projects/pi-memory/_memory/pi-memory-memory.md",
        "01-Projects/pi-memory/_memory/2026-01-05.md",
    ]
    assert plain_vault.faults() == []


LONG = f"""\
# Shop

Opening words.

## Build

Run make, then [deploy](#deploy). See [the guide](docs/guide.md) and ![a picture](a.png).

```sh
## no heading
```

### Details

{"Many words. " * 150}

## Deploy

On Fridays.

## Deploy

Never at night.
"""


def test_a_long_claude_md_is_split_and_loses_no_line(plain_vault, home):
    notes = plain_vault.run("import", home / home.write("shop/CLAUDE.md", LONG), "--yes", "--json").json[
        "notes"
    ]
    assert [each["path"].removeprefix("01-Projects/shop/_memory/") for each in notes] == [
        "shop.md",
        "build.md",
        "deploy.md",
        "shop-deploy.md",
    ]
    text = "".join(plain_vault.read(each["path"]) for each in notes)
    assert [line for line in LONG.split("\n") if line.strip() not in text] == [LONG.split("\n")[6]]
    assert "[deploy](deploy.md#deploy). See the guide (`docs/guide.md`) and a picture (`a.png`)." in text
    assert plain_vault.faults() == []


def test_a_global_claude_md_becomes_proposals(plain_vault, home):
    notes = plain_vault.run("import", home / home.write(".claude/CLAUDE.md", LONG), "--yes", "--json").json[
        "notes"
    ]
    assert {each["path"].rpartition("/")[0] for each in notes} == {"04-Feedback/proposals"}


def test_any_folder_of_markdown(plain_vault, home):
    old = Folder(home / "Old Notes")
    old.write(
        "Café plan.md",
        "---\ntags: [a] # mine\nsource: a book\n---\n[[b/Todo#Top|list]], [x](a/Todo.md), [[gone]]".encode(
            "utf-16"
        ),
    )
    old.write("a/Todo.md", b"One \xe9\r\n[[Caf\xe9 plan]]")
    old.write("b/Todo.md", "# Top\n[back](../Caf%C3%A9%20plan.md)")
    old.write("who-i-am.md", "Not a rule.")
    old.write("my-decisions.md", "---\ncreated: {{date}}\n---\nNot the decisions file.")
    old.write(f"{fake_key()}.md", "Named badly.")
    old.write("picture.md", b"\x89PNG\0")
    result = plain_vault.run("import", old, "--yes", "-p", "example-project")
    assert "picture.md: it is binary" in result.err
    text = plain_vault.read("01-Projects/example-project/_memory/café-plan.md")
    assert text.startswith("---\ntags: [a] # mine\nsource: a book\n")
    assert text.endswith("[[example-project-todo#Top|list]], [x](todo.md), gone\n")
    assert fake_key()[4:].lower() not in (result.out + str(plain_vault.snapshot())).lower()
    assert plain_vault.faults() == []


def test_bad_places(plain_vault):
    assert "does not exist" in plain_vault.run("import", "../nowhere", code=2).err
    assert "lies in the vault" in plain_vault.run("import", "02-Sources", code=2).err
    assert "Nothing new" in plain_vault.run("import").out
