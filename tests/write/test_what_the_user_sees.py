"""The manual stays out of the user's searches and graph, and the dashboard shows their lessons."""

import json

import pytest
import yaml

from amvault.lessons.checks import CHECKS
from amvault.write import shipped
from helpers import needs_case_renames

TEMPLATE = shipped.installed()
APP, DASHBOARD = ".obsidian/app.json", "01-Projects/Dashboard.base"
PAGES = [path for path in TEMPLATE if shipped.is_manual(path) and path.endswith(".md")]


def with_older_settings(vault, saved):
    """Make the vault one of an earlier release, whose settings Obsidian has since saved as `saved`."""
    release, known = shipped.load_manifest(vault.read(shipped.MANIFEST))
    vault.write(shipped.MANIFEST, shipped.dump_manifest(release, known | {APP: shipped.fingerprint("old")}))
    (vault / APP).write_bytes(saved.encode())


def found(vault, *words):
    return [result["path"] for result in vault.run("search", *words, "--json").json["results"]]


def test_obsidian_excludes_each_page_by_name_and_has_a_bookmark():
    excluded = json.loads(TEMPLATE[APP])["userIgnoreFilters"]
    pages = set(PAGES)
    assert {path for path in excluded if shipped.is_manual(path)} == pages
    marked = {item["path"] for item in json.loads(TEMPLATE[shipped.BOOKMARKS])["items"]}
    assert marked & pages and marked <= {*TEMPLATE, "docs"}


def test_search_leaves_out_the_manual_and_keeps_the_users_notes_beside_it(folder):
    own = [folder.write(path, "My Obsidian plugins") for path in ("docs/getting-started.md", "README.md")]
    folder.run("init")
    own.append(folder.write("docs/mine.md", "My Obsidian plugins"))
    assert {path for path in found(folder, "plugins") if "0" not in path} == set(own)
    assert set(found(folder, "plugins", "--all", "--limit", "50")) > set(own)
    needs_case_renames()
    (folder / "docs").rename(folder / "Docs")
    assert {path for path in found(folder, "plugins") if path.startswith("Docs")} == {
        "Docs/getting-started.md",
        "Docs/mine.md",
    }


def test_the_dashboard_has_a_column_for_each_check():
    view = next(
        view for view in yaml.safe_load(TEMPLATE[DASHBOARD])["views"] if view["name"] == "Lessons in force"
    )
    assert {f"note.{name}" for name in CHECKS} <= set(view["order"])


def test_update_brings_both_though_obsidian_has_saved_its_settings(folder):
    folder.run("init")
    release, known = shipped.load_manifest(folder.read(shipped.MANIFEST))
    older = {APP: '{\n  "userIgnoreFilters": []\n}\n', DASHBOARD: "views: []\n"}
    known |= {path: shipped.fingerprint(text) for path, text in older.items()}
    del known[shipped.BOOKMARKS]
    folder.write(shipped.MANIFEST, shipped.dump_manifest(release, known))
    folder.write(APP, older[APP].rstrip())
    folder.write(DASHBOARD, older[DASHBOARD])
    (folder / shipped.BOOKMARKS).unlink()
    folder.run("update", "--yes")
    assert folder.read(APP) == TEMPLATE[APP].replace('    "README.md",\n', "")
    for path in (DASHBOARD, shipped.BOOKMARKS):
        assert folder.read(path) == TEMPLATE[path]
    folder.write(shipped.BOOKMARKS, mine := '{"items": []}')
    result = folder.run("update", "--yes")
    assert folder.read(shipped.BOOKMARKS) == mine and "bookmarks" not in result.out + result.err


@pytest.mark.parametrize("excluded", [None, ["Tagebücher/", PAGES[0]]])
def test_update_hides_the_manual_once_and_keeps_the_settings_that_the_user_changed(folder, excluded):
    folder.run("init")
    own = {"promptDelete": False, "userIgnoreFilters": excluded, "attachmentFolderPath": "Anhänge"}

    def saved(settings):
        return json.dumps(settings, indent=2, ensure_ascii=False).replace("\n", "\r\n")

    with_older_settings(folder, saved(own))
    assert folder.run("update", "--yes", "--json").json["edited"] == []
    hidden = list(dict.fromkeys([*(excluded or []), *PAGES]))
    assert (folder / APP).read_bytes() == saved(own | {"userIgnoreFilters": hidden}).encode()
    folder.write(APP, "{}")
    folder.run("update", "--yes")
    assert folder.read(APP) == "{}"


@pytest.mark.parametrize("saved", ['{"promptDelete": fal', "[]", '{"userIgnoreFilters": "Diary/"}'])
def test_update_leaves_damaged_settings_alone(folder, saved):
    folder.run("init")
    with_older_settings(folder, saved)
    assert folder.run("update", "--yes", "--json").json["edited"] == [APP]
    assert folder.read(APP) == saved


def test_obsidian_hides_a_readme_only_if_it_is_ours(folder):
    folder.run("init")
    assert "README.md" not in folder.read(APP)
    folder.write("README.md", "Ours")
    release, known = shipped.load_manifest(folder.read(shipped.MANIFEST))
    known["README.md"] = shipped.fingerprint("Ours")
    folder.write(shipped.MANIFEST, shipped.dump_manifest(release, known))
    with_older_settings(folder, "{}")
    folder.run("update", "--yes")
    assert "README.md" in folder.read(APP)


def test_init_in_an_obsidian_vault_says_once_how_to_hide_the_manual(folder):
    folder.write(APP, "{}")
    assert "Excluded files" in folder.run("init").err
    assert "Excluded files" not in folder.run("init").err
