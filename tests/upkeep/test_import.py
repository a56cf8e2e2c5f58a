import json
import os
import re
from datetime import datetime

import pytest

from amvault.lessons import in_force
from amvault.vault.note import Note
from amvault.vault.projects import Project
from amvault.vault.vault import Vault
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
        "new project my-web-shop-2\nadd 01-Projects/my-web-shop-2/_feedback/feedback_tests.md" in listed.out
    )
    assert vault.git("status", "--porcelain") == ""
    assert "for every project were put in 04-Feedback/proposals/" in vault.run("import", "--yes").err
    deploy = Note("", vault.read("01-Projects/my-web-shop-2/_memory/project_deploy.md"))
    assert (
        deploy.body == "# deploy-steps\n\nUse [redacted]. "
        "See [tests](../_feedback/feedback_tests.md) and [[user_role|who]]."
    )
    assert [deploy.value(name) for name in ("summary", "source", "agent")] == [
        "What it is",
        "claude: my-web.shop_2/project_deploy.md",
        "claude",
    ]
    tests = Note("", vault.read("01-Projects/my-web-shop-2/_feedback/feedback_tests.md"))
    assert (tests.summary, "Before [[project_deploy|deploy-steps]]." in tests.body) == ("Note: always", True)
    assert "A baker" in vault.read("04-Feedback/proposals/user_role.md")
    assert "user_role.md" in vault.run("status").out
    started = Folder(home / "code/my-web.shop_2").run("context", "--vault", vault).out
    assert ("Use [redacted]" in started, "A baker" in started) == (True, False)
    assert not [path for path, data in vault.snapshot().items() if str(home).encode() in data]
    assert (vault.git("rev-parse", "HEAD:00-Rules"), vault.git("status", "--porcelain"), vault.faults()) == (
        rules,
        "",
        [],
    )
    assert originals.items() <= home.snapshot().items()


def test_a_second_run_does_nothing_and_force_replaces(vault, home, claude):
    vault.run("import", "--yes")
    vault.run("move", "project_deploy", "deploying")
    vault.run("remove", "user_role", "--reason", "Copied")
    before = vault.snapshot()
    assert "Nothing new" in vault.run("import").out
    home.append(f"{claude}/project_deploy.md", "And then rest.\n")
    assert "again with --force" in vault.run("import", "--yes").err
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
        "01-Projects/shop/_memory/project_deploy.md",
        "01-Projects/tax-tool/_memory/tax-tool-notes.md",
    } < set(paths)


def test_codex_and_pi(plain_vault, home):
    home.write(
        ".codex/memories/MEMORY.md",
        "# Task Group: Checkout\napplies_to: cwd=/work/shop; reuse\n\n"
        "Carts expire.\n\n# Task Group: Misc\n\nOther.\n",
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
        "04-Feedback/proposals/general-tips.md",
        "01-Projects/pi-memory/_memory/pi-memory-MEMORY.md",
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
    old.write("a/Todo.md", "One é\r\n[[Café plan]]")
    old.write("b/Todo.md", "# Top\n[back](../Caf%C3%A9%20plan.md)")
    old.write("who-i-am.md", "Not a rule.")
    old.write("my-decisions.md", "---\ncreated: {{date}}\n---\nNot the decisions file.")
    old.write(f"{fake_key()}.md", "Named badly.")
    old.write("picture.md", b"\x89PNG\0")
    result = plain_vault.run("import", old, "--yes", "-p", "example-project")
    assert "picture.md: the file is binary" in result.err
    text = plain_vault.read("01-Projects/example-project/_memory/Café plan.md")
    assert text.startswith("---\ntags: [a] # mine\nsource: a book\n")
    assert text.endswith("[[example-project-Todo#Top|list]], [x](Todo.md), gone\n")
    assert fake_key()[4:].lower() not in (result.out + str(plain_vault.snapshot())).lower()
    assert plain_vault.faults() == []


def test_bad_places(plain_vault):
    assert "does not exist" in plain_vault.run("import", "../nowhere", code=2).err
    assert "lies in the vault" in plain_vault.run("import", "02-Sources", code=2).err
    assert "Nothing new" in plain_vault.run("import").out


def imported(vault, *arguments):
    notes = vault.run("import", *arguments, "--yes", "--json").json["notes"]
    return [each["path"].removeprefix("01-Projects/") for each in notes if each["action"] == "add"]


def repository(home, path, remote=None):
    repo = Folder(home / path)
    repo.git("init", "--quiet")
    repo.commit()
    if remote:
        repo.git("remote", "add", "origin", remote)
    return repo


@pytest.mark.parametrize("has_remotes", [True, False])
def test_two_repositories_with_one_name_stay_apart_and_a_worktree_joins_its_own(
    plain_vault, home, has_remotes
):
    first, second = (
        repository(home, f"{name}/api", has_remotes and f"https://example.com/{name}/api")
        for name in ("acme", "own")
    )
    second.git("worktree", "add", "--quiet", home / "trees/fix")
    places = {"a": first, "b": second, "c": home / "trees/fix", "d": second / ".claude/worktrees/gone"}
    for name, place in places.items():
        home.write(f"{claude_folder(place)}/{name}.md", "A fact.")
    expected = ["api/_memory/a.md", *(f"own-api/_memory/{name}.md" for name in "bcd")]
    assert sorted(imported(plain_vault)) == expected
    home.write(f"{claude_folder(second)}/e.md", "A later fact.")
    assert imported(plain_vault) == ["own-api/_memory/e.md"]


def test_a_project_of_that_name_with_another_remote_is_not_taken(plain_vault, home):
    plain_vault.run("new", "project", "api", "--repo", "https://example.com/acme/api")
    repo = repository(home, "own/api", "https://example.com/own/api")
    home.write(f"{claude_folder(repo)}/a.md", "A fact.")
    assert imported(plain_vault) == ["own-api/_memory/a.md"]
    assert "A fact." in repo.run("context", "--vault", plain_vault).out


def test_without_a_path_a_project_takes_only_its_own_memories(plain_vault, home, claude):
    home.write(".claude/projects/blog/memory/posts.md", "Posts are in French.")
    assert "only of blog, my-web-shop-2" in plain_vault.run("import", "-p", "nope", code=2).err
    assert imported(plain_vault, "-p", "blog") == ["blog/_memory/posts.md"]


def test_an_index_that_also_holds_facts_is_imported(plain_vault, home, claude):
    home.write(f"{claude}/MEMORY.md", "- [Deploy](project_deploy.md) — staging is on port 8081\n")
    index = plain_vault.read(f"01-Projects/{imported(plain_vault)[0]}")
    assert "- [Deploy](project_deploy.md) — staging is on port 8081" in index
    assert plain_vault.faults() == []


@pytest.mark.parametrize(
    "cwd", ["/work/shop and cwd=/work/till", r"C:\Users\kim\shop", "`/home/kim/.codex/worktrees/4e/shop`, /x"]
)
def test_a_task_group_of_codex_stays_whole(plain_vault, home, cwd):
    group = f"# Task Group: Carts\napplies_to: cwd={cwd}; reuse\n\n## Task 1\n\nOne.\n\n## Task 2\n\nTwo.\n"
    home.write(".codex/memories/MEMORY.md", group)
    home.write(".pi/agent/memory/-Users-kim-code-blog/posts.md", "Posts are in French.")
    assert imported(plain_vault) == ["shop/_memory/task-group-carts.md", "blog/_memory/posts.md"]


@pytest.mark.parametrize(
    "head",
    [
        "created: last spring\nsource: [[A book]]\ntype:\n  - recipe\n",
        'date: {{date}}\nstart: <% tp.date.now("YYYY") %>\n',
        "name: Tax\ndescription: Note: always round\n",
        "tags: a\ntags: b\n",
        "{tags: a}\n",
    ],
)
def test_no_property_is_lost_and_none_becomes_an_error(plain_vault, home, head):
    (path,) = imported(plain_vault, home / home.write("old/one.md", f"---\n{head}---\nText.\n"))
    text = plain_vault.read(f"01-Projects/{path}")
    assert [word for word in re.findall(r"\w+", head) if word not in text] == []
    assert ("old/one.md" in text, plain_vault.faults()) == (True, [])


def test_names_and_links_stay_as_written_and_each_file_comes_once(plain_vault, home):
    old = Folder(home / "shop")
    old.write(
        "Big Plan.md", "[[To do]], [[README]], [the licence](LICENSE)\n\n| a |\n| - |\n| [[README]] |\n"
    )
    for name in ("To do.md", "README.md", "AGENTS.md", "logo.png"):
        old.write(name, f"This is {name}.")
    (old / "CLAUDE.md").symlink_to("AGENTS.md")
    result = plain_vault.run("import", old, old / "To do.md", "--yes")
    assert ("Imported 4 notes" in result.out, "Skipped 1 file" in result.err) == (True, True)
    assert plain_vault.read("01-Projects/shop/_memory/Big Plan.md").endswith(
        "[[To do]], [[shop-README|README]], the licence (`LICENSE`)\n\n"
        "| a |\n| - |\n| [[shop-README\\|README]] |\n"
    )
    assert plain_vault.faults() == []


def test_a_new_file_joins_the_earlier_ones_unless_a_project_is_named(plain_vault, home):
    for name, flags, project in (
        ("a", ["-p", "till"], "till"),
        ("b", [], "till"),
        ("c", ["-p", "shop"], "shop"),
    ):
        home.write(f"shop/{name}.md", "A fact.")
        assert imported(plain_vault, home / "shop", *flags) == [f"{project}/_memory/{name}.md"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Rain [[3]](https://example.org/t).", r"Rain [\[3\]](https://example.org/t)."),
        ("Use if [[ -f lock ]]; then stop.", r"Use if \[[ -f lock ]]; then stop."),
        ("Match [[:alpha:]] in app/[[...slug]].", r"Match \[[:alpha:]] in app/\[[...slug]]."),
        ("Take rows[[name]] or [[1, 2]].", r"Take rows\[[name]] or \[[1, 2]]."),
        ("Call handlers[name](event).", r"Call handlers\[name](event)."),
        ("Call table[row][name](event).", r"Call table[row]\[name](event)."),
        ("[[bin]]\nname = 1", "\\[[bin]]\nname = 1"),
        ("[Task 1]: done", r"\[Task 1]: done"),
        ("See [[2026-01-05]], [[Big plan]] and 见[[计划]].", "See 2026-01-05, Big plan and 见计划."),
    ],
)
def test_only_real_links_lose_their_brackets(plain_vault, home, text, shown):
    (path,) = imported(plain_vault, home / home.write("old/clip.md", text))
    assert plain_vault.read(f"01-Projects/{path}").endswith(f"\n{shown}\n")
    assert plain_vault.faults() == []


def test_a_guessed_repository_is_named_before_the_question(plain_vault, home):
    meant, other = repository(home, "code/data-api"), repository(home, "code/data/api")
    place = claude_folder(meant)
    home.write(f"{place}/paging.md", "Pages hold 50 rows.")
    home.write(".claude/projects/-Users-kim-blog/memory/posts.md", "Posts are in French.")
    said = plain_vault.run("import", code=1).err
    assert "The project data-api is a guess" in said and f"fits several folders: {meant} and {other}." in said
    assert "The project blog is a guess: the name -Users-kim-blog fits no folder" in said
    home.write(f"{place}/../s.jsonl", json.dumps({"cwd": str(other)}))
    assert plain_vault.run("import", "--yes").err.count("is a guess") == 1
    assert "50 rows" in plain_vault.read("01-Projects/api/_memory/paging.md")
    assert "guess" not in plain_vault.run("import").err


def move_memory(home, settings, folder):
    home.write(settings, json.dumps({"autoMemoryDirectory": str(folder)}))


def test_memory_that_a_setting_has_moved_and_that_of_subagents(plain_vault, home):
    shop = repository(home, "code/shop")
    (home / claude_folder(shop)).mkdir(parents=True)
    move_memory(home, ".claude/settings.json", "~/remembered")
    move_memory(home, "code/shop/.claude/settings.local.json", home / "synced")
    move_memory(home, "code/shop/.claude/settings.json", ".")
    for path in (
        "remembered/kettle.md",
        "synced/till.md",
        ".claude/agent-memory/reviewer/style.md",
        "code/shop/.claude/agent-memory/reviewer/carts.md",
        "code/shop/.claude/agent-memory-local/tester/ports.md",
        "code/shop/.claude/agents/reviewer.md",
    ):
        home.write(path, "A fact.")
    home.write("code/shop/.claude/agent-memory/reviewer/MEMORY.md", "- [Carts](carts.md)\n")
    assert sorted(imported(plain_vault)) == [
        *(f"claude-memory/_memory/{name}.md" for name in ("kettle", "style")),
        *(f"shop/_memory/{name}.md" for name in ("carts", "ports", "till")),
    ]
    carts = Note("", plain_vault.read("01-Projects/shop/_memory/carts.md"))
    assert carts.value("source") == "claude: shop/agent-memory/reviewer/carts.md"
    assert imported(plain_vault) == imported(plain_vault, home / "synced") == []


def test_a_setting_that_cannot_be_followed_is_named(plain_vault, home, claude):
    move_memory(home, ".claude/settings.json", plain_vault / "02-Sources")
    home.write("code/my-web.shop_2/.claude/settings.local.json", '{"autoMemoryDirectory": ')
    result = plain_vault.run("import", "--yes")
    assert "02-Sources: this folder lies in the vault" in result.err
    assert "settings.local.json is not written in a valid form" in result.err
    assert "Imported 3 notes" in result.out


def test_a_folder_that_came_as_loose_markdown_does_not_come_again(plain_vault, home):
    home.write("remembered/MEMORY.md", "## Kettle\n\nDescale it.\n\n## Oven\n\nIt runs hot.\n")
    assert len(imported(plain_vault, home / "remembered")) == 1
    move_memory(home, ".claude/settings.json", "~/remembered")
    assert [note["action"] for note in plain_vault.run("import", "--json").json["notes"]] == ["keep"]


CODEX = {
    "MEMORY.md": "# Task Group: Carts\napplies_to: cwd=\\\\?\\C:\\code\\shop; reuse\n\n## Task 1\n\n"
    "### rollout_summary_files\n\n- rollout_summaries/one.md (RAW)\n\n### keywords\n\n- expiry\n\n"
    "# Task Group: Tills\napplies_to: cwd=C:\\code\\shop; reuse\n\nTills close at six.\n",
    "memory_summary.md": "v1\n\n## User Profile\n\nA baker.\n\n## What's in Memory\n\n### shop\n\n- RAW\n",
    "raw_memories.md": "# Raw Memories\n\n## Thread `1`\nRAW\n\n## Thread `2`\nRAW\n",
    "rollout_summaries/one.md": "RAW",
    "phase2_workspace_diff.md": "RAW",
    "extensions/ad_hoc/instructions.md": "RAW",
    "extensions/ad_hoc/notes/oven.md": "The oven runs hot.",
}


@pytest.mark.parametrize("place", [".codex/memories", "backup/of the laptop"])
def test_from_codex_only_the_curated_memory_comes(plain_vault, home, place):
    for path, text in CODEX.items():
        home.write(f"{place}/{path}", text)
    assert "Skipped 4 files" in plain_vault.run("import", home / place, "--dry-run").err
    paths = imported(plain_vault, home / place)
    assert paths == [
        "shop/_memory/task-group-carts.md",
        "shop/_memory/task-group-tills.md",
        "codex-memory/_memory/oven.md",
        "04-Feedback/proposals/user-profile.md",
    ]
    started = plain_vault.run("context", "-p", "shop").out
    assert ("- expiry" in started, "Tills close" in started, "RAW" in started) == (True, True, False)
    assert imported(plain_vault, home / place / "rollout_summaries") == ["codex-memory/_memory/one.md"]


def titles(vault, project="shop"):
    return [lesson.title for lesson in in_force.of_project(Project(Vault(vault.root), project))]


@pytest.mark.parametrize(
    ("head", "body", "title"),
    [
        ("name: feedback-style\ndescription: Answer in French", "Why.", "Answer in French"),
        ("name: style\ndescription: Answer in French", "# Style\n\nWhy.", "Answer in French"),
        ("name: style\ndescription: Answer in French", "## Why\n\nSo.", "Answer in French"),
        ('name: Never say "data"\ndescription: Never say "data"', "Why.", 'Never say "data"'),
        ('name: x\ndescription: "Say \\"no\\" to it"', "Why.", 'Say "no" to it'),
        ("name: x\ndescription: 'It''s \"done\"'", "Why.", 'It\'s "done"'),
        ('name: x\ndescription: "Done" means: tested', "Why.", '"Done" means: tested'),
        ("name: x\ndescription: >-\n  Answer\n  in French", "Why.", "Answer in French"),
        ("name: x\ndescription: Cite a ticket as #12 or [12]", "Why.", "Cite a ticket as #12 or [12]"),
        ("name: Never mock the database\ndescription: Testing", "Why.", "Never mock the database"),
        ("name: feedback-style", "**Answer in French.**\n\nWhy.", "Answer in French."),
    ],
)
def test_a_corrections_title_states_the_lesson(plain_vault, home, head, body, title):
    home.write("notes/style.md", f"---\n{head}\ntype: feedback\n---\n{body}\n")
    (path,) = imported(plain_vault, home / "notes", "-p", "shop")
    assert (Note("", plain_vault.read(f"01-Projects/{path}")).heading, titles(plain_vault)) == (
        title,
        [title],
    )
    assert body in plain_vault.read(f"01-Projects/{path}")
    assert plain_vault.faults() == []


OURS = 'summary: "Tests: run one file"\nsource: "claude: shop/tests.md"\n'


@pytest.mark.parametrize(
    "copy",
    [
        f'---\nname: Testing\ndescription: "Tests: run one file"\n{OURS}---\n# Testing\n\nWhy.\n',
        f"---\n{OURS}---\n# Testing\n\nWhy.\n\n"
        "````yaml\n---\nname: Testing\ndescription: Tests: run one file\n---\n````\n",
    ],
)
def test_a_copy_with_its_name_for_a_heading_is_stated_until_it_is_reworded(plain_vault, copy):
    path = plain_vault.write("01-Projects/shop/_feedback/tests.md", copy)
    assert titles(plain_vault) == ["Tests: run one file"]
    assert plain_vault.read(path) == copy
    plain_vault.write(path, copy.replace("# Testing", "# Run them all"))
    assert titles(plain_vault) == ["Run them all"]


def test_a_long_description_goes_on_below_its_title(plain_vault, home):
    home.write("notes/a.md", memory("a", "feedback", "Why.", "When " + "it rains, " * 20 + "stay in"))
    imported(plain_vault, home / "notes", "-p", "shop")
    context = plain_vault.run("context", "-p", "shop").out
    assert (context.count("rains"), "stay in" in context) == (20, True)


def test_a_copy_keeps_its_own_date(plain_vault, home):
    home.write("notes/a.md", "---\nmetadata:\n  type: feedback\n  modified: 2025-02-03T10:00:00Z\n---\nOne.")
    home.write("notes/b-2025-03-04.md", "Two.")
    os.utime(home / home.write("notes/feedback_c.md", "Three."), (0, datetime(2025, 4, 5, 12).timestamp()))
    paths = imported(plain_vault, home / "notes", "-p", "shop")
    days = [Note("", plain_vault.read(f"01-Projects/{path}")).value("created") for path in paths]
    assert days == ["2025-02-03", "2025-03-04", "2025-04-05"]
    assert sorted(titles(plain_vault)) == ["One.", "Three."]


@pytest.mark.parametrize(
    ("rules", "name"),
    [(".cursor/rules", "web/styles.mdc"), (".roo/rules", "styles.txt"), (".clinerules", "styles.md")],
)
def test_a_folder_of_rules(plain_vault, home, rules, name):
    home.write(f"code/shop/{rules}/{name}", "---\nglobs: *.css\n---\nUse logical margins.\n")
    (path,) = imported(plain_vault, home / f"code/shop/{rules}")
    copy = plain_vault.read(f"01-Projects/{path}")
    assert path == "shop/_memory/styles.md"
    assert all(text in copy for text in ("# styles\n", "logical margins", "globs: *.css"))
    assert plain_vault.faults() == []


def test_a_hosts_global_rules_become_proposals(plain_vault, home):
    home.write(".claude/rules/tone.md", "Be brief.\n")
    assert imported(plain_vault, home / ".claude/rules") == ["04-Feedback/proposals/tone.md"]
