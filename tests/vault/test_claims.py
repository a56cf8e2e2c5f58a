"""A checkout stays with its project, and the person reads of every change once."""

import shutil

import pytest

from amvault.recall.status import headline
from amvault.vault import checkouts
from amvault.vault.projects import workplace
from amvault.vault.vault import Vault
from helpers import Folder
from lesson_notes import Agent, write_lesson

OVERVIEW = "01-Projects/shop/_memory/shop-overview.md"


def clone(path, remote="git@github.com:me/storefront.git"):
    folder = Folder(path)
    folder.git("init", "--quiet")
    if remote:
        folder.git("remote", "add", "origin", remote)
    return folder


@pytest.fixture
def code(my, tmp_path):
    write_lesson(my, "Use pnpm", never_run="npm install")
    return clone(tmp_path / "storefront")


@pytest.fixture
def joined(my, code):
    my.run("new", "project", "shop", "--repo", code)
    return code


def is_guarded(my, folder):
    return Agent(my, folder, session=None).runs("npm install") == "deny"


def start_line(my, folder):
    vault, folder = Vault(my), Folder(folder).root
    if project := workplace(vault, folder).project:
        checkouts.remember(vault, folder)
    return headline(vault, project, folder)


def test_a_changed_remote_keeps_the_lessons_and_is_told_once(my, joined):
    assert "repos" not in start_line(my, joined)
    joined.git("remote", "set-url", "origin", "git@github.com:acme/front.git")
    shutil.rmtree(my / ".amvault/local")
    assert is_guarded(my, Folder(joined / "src"))
    line = start_line(my, joined)
    assert "amvault new project shop --repo" in line
    assert "amvault disconnect --repo" in line
    assert "--repo" not in start_line(my, joined)
    my.run("new", "project", "shop", "--repo", joined)
    assert "github.com/acme/front" in my.read(OVERVIEW)
    assert "--repo" not in start_line(my, joined)


def test_a_renamed_folder_and_a_worktree_stay_too(my, joined, tmp_path):
    joined.commit()
    my.write(OVERVIEW, "# Shop\n")
    moved = Folder(joined.root.rename(tmp_path / "front"))
    moved.git("worktree", "add", "--quiet", tmp_path / "fix")
    assert is_guarded(my, moved)
    assert is_guarded(my, tmp_path / "fix")
    assert ["--repo" in start_line(my, folder) for folder in (moved, tmp_path / "fix")] == [True, False]


def test_a_first_remote_keeps_a_repository_that_was_listed_by_name(my, code):
    code.git("remote", "remove", "origin")
    my.run("new", "project", "shop", "--repo", code, "--repo", "github.com/me/api")
    code.git("remote", "add", "origin", "git@github.com:me/storefront.git")
    assert is_guarded(my, code)


def test_a_folder_without_git_stays(my, code, tmp_path):
    my.run("new", "project", "shop", "--repo", Folder(tmp_path / "thesis"))
    my.write(OVERVIEW, "# Shop\n")
    assert is_guarded(my, Folder(tmp_path / "thesis/chapters"))


def test_another_repository_at_the_same_path_does_not_join(my, joined):
    assert is_guarded(my, joined)
    shutil.rmtree(joined)
    assert not is_guarded(my, clone(joined, "git@github.com:client/storefront.git"))
    assert "storefront" not in start_line(my, joined)


def test_a_guess_by_name_ends_once_the_project_lists_its_remote(my, code, tmp_path):
    clients = clone(tmp_path / "client/shop", "git@github.com:client/shop.git")
    assert "in shop" in start_line(my, clients)
    my.run("new", "project", "shop", "--repo", code)
    assert not is_guarded(my, clients)
    assert "no longer belongs to a project" in start_line(my, clients)


def test_a_second_claim_takes_the_repository_only_once_the_first_is_dropped(my, joined):
    assert "shop claims" in my.run("new", "project", "app", "--repo", joined).err
    assert is_guarded(my, joined)
    assert "Both shop and app claim storefront" in start_line(my, joined)
    assert "Both" not in start_line(my, joined)
    assert any("claims github.com/me/storefront too" in found["message"] for found in my.faults())
    my.write(OVERVIEW, "# Shop\n")
    assert not is_guarded(my, joined)
    assert "now belongs to the project app" in start_line(my, joined)
    assert "belongs" not in start_line(my, joined)


def test_a_folder_of_a_repository_stays_with_its_own_project(my, code):
    my.run("new", "project", "shop", "--repo", Folder(code / "apps/shop"))
    my.run("new", "project", "app", "--repo", code)
    my.write(OVERVIEW, "# Shop\n")
    assert [is_guarded(my, folder) for folder in (code / "apps/shop", code)] == [True, False]


def test_a_deleted_project_is_told_once_and_a_renamed_one_never(my, joined):
    (my / "01-Projects/shop").rename(my / "01-Projects/store")
    assert "storefront" not in start_line(my, joined)
    shutil.rmtree(my / "01-Projects/store")
    assert "storefront no longer belongs to a project" in start_line(my, joined)
    assert "storefront" not in start_line(my, joined)


def test_only_the_person_detaches(my, joined):
    detach = ("disconnect", "--repo", joined)
    assert OVERVIEW in my.refuses(*detach)
    my.write(OVERVIEW, "# Shop\n")
    assert "only the human" in my.refuses(*detach, env={"CLAUDECODE": "1"})
    my.run(*detach, "--dry-run")
    assert is_guarded(my, joined)
    my.run(*detach)
    assert not is_guarded(my, joined)
    assert "storefront" not in start_line(my, joined)


@pytest.mark.parametrize(
    "typed",
    [
        "repos: github.com/me/api, github.com/me/storefront",
        "repos: github.com/me/api github.com/me/storefront",
        'repos: ["github.com/me/api, git@github.com:me/storefront.git"]',
        "repos: api, storefront",
        "Repos: github.com/me/storefront",
        "repository: github.com/me/storefront/",
        "repos: me/storefront",
        "repos: CODE",
        "repos: ~/elsewhere/storefront",
        "repos: https://github.com/me/storefront/tree/main",
        "repos: https://github.com/me/storefront/pulls?q=x",
        'repos: "[Code](https://github.com/me/storefront)"',
        "repos: <https://github.com/me/storefront>",
    ],
)
def test_repos_works_as_people_type_it(my, code, typed):
    my.write(OVERVIEW, f"---\n{typed.replace('CODE', str(code))}\n---\n# Shop\n")
    assert is_guarded(my, code)
    assert [found for found in my.faults() if found["path"] == OVERVIEW] == []


@pytest.mark.parametrize(
    "text",
    [
        "---\nrepos: github.com/me/*\n---\n",
        "---\nrepos: https://github.com/me\n---\n",
        "---\nrepos: git.example.org/me/storefront (the main one)\n---\n",
        "---\nrepos: [[storefront]]\n---\n",
        "# Shop\n\nrepos: github.com/me/storefront\n",
    ],
)
def test_repos_that_cannot_match_is_reported(my, text):
    my.write(OVERVIEW, text)
    assert ("project-layout", OVERVIEW) in [(found["rule"], found["path"]) for found in my.faults()]
