"""--staged and --outgoing."""

import pytest

from amvault.base.files import SIZE_LIMIT
from checking import CONFLICT, fill, places, publish, with_remote
from helpers import Folder, fake_key

KEY = fake_key()


@pytest.fixture
def repository(folder):
    with_remote(folder)
    folder.write("Start.md", "Hello\n")
    folder.commit()
    publish(folder)
    return folder


def commit(folder, path, text):
    folder.write(path, text)
    return folder.commit()


def outgoing(folder, *arguments):
    found = folder.findings("--outgoing", *arguments)
    return [(each["rule"], each["path"], each["line"], each.get("commit")) for each in found]


@pytest.mark.parametrize("option", ["--staged", "--outgoing", "--install-hook"])
def test_without_git_the_cause_is_named(folder, option):
    assert "is not in a git repository" in folder.run("check", option, code=2).err


@pytest.mark.parametrize("option", ["--staged", "--outgoing"])
def test_a_repository_without_commits_passes(folder, option):
    folder.git("init", "--quiet")
    folder.write("Loose.md", KEY)
    assert places(folder, option) == []


def test_staged_reads_the_index_and_not_the_files(repository):
    fill(repository, {"Start.md": f"{KEY} [[Loose]] [[Private]]", ".gitignore": "Private.md", "Empty.md": ""})
    repository.git("add", "--all")
    fill(repository, {"Start.md": "Clean\n", "Loose.md": CONFLICT, "Private.md": KEY})
    assert places(repository, "--staged") == [
        ("secret", "Start.md", 1, 1),
        ("broken-link", "Start.md", 1, 42),
    ]
    assert places(repository, "--staged", "Empty.md") == []
    assert places(repository) == [("conflict-marker", "Loose.md", 1, 1)]


def test_staged_reports_a_file_whose_content_git_lacks(repository):
    repository.git("update-index", "--add", "--cacheinfo", f"100644,{'1' * 40},Lost.md")
    assert places(repository, "--staged") == [("unreadable", "Lost.md", None, None)]


def test_a_deleted_secret_is_found_in_the_commit_that_added_it(repository):
    added = commit(repository, "Keys.md", f"Text\n{KEY}\n")
    commit(repository, "Keys.md", f"More\ntext\n{KEY}\n")
    (repository / "Keys.md").unlink()
    repository.commit()
    assert places(repository) == []
    assert outgoing(repository) == outgoing(repository, "Keys.md") == [("secret", "Keys.md", 2, added)]
    assert outgoing(repository, "Start.md") == []
    said = repository.run("check", "--outgoing", code=1).out
    assert added[:10] in said and "docs/guide/leaked-secret.md" in said
    publish(repository)
    assert outgoing(repository) == []


def test_a_first_push_sends_every_commit(folder):
    with_remote(folder)
    first = commit(folder, ".env", KEY.encode("utf-16"))
    commit(folder, ".env", "")
    assert outgoing(folder) == [("secret", ".env", 1, first)]
    folder.git("remote", "rename", "origin", "template")
    folder.git("push", "--quiet", "template", "main")
    folder.git("remote", "add", "origin", folder.root.with_name("mine.git"))
    assert outgoing(folder) == [("secret", ".env", 1, first)]


def test_merges_bring_their_branch_and_their_own_edits(repository):
    repository.git("switch", "--quiet", "--create", "side")
    on_side = commit(repository, "Side.md", KEY)
    commit(repository, "Side.md", "")
    repository.git("switch", "--quiet", "main")
    commit(repository, "Main.md", "")
    assert outgoing(repository) == []
    repository.git("merge", "--no-commit", "side")
    merge = commit(repository, "Start.md", fake_key(1))
    commit(repository, "Start.md", "")
    assert outgoing(repository) == [("secret", "Side.md", 1, on_side), ("secret", "Start.md", 1, merge)]


def test_a_pushed_secret_is_not_blamed_on_a_new_commit(repository):
    commit(repository, "Keys.md", KEY)
    publish(repository)
    commit(repository, "Keys.md", f"Text\n{KEY}")
    assert outgoing(repository) == [("secret", "Keys.md", 2, None)]


def test_messages_and_names_are_sent_too(repository):
    repository.write(f"{KEY}.md", "")
    added = repository.commit(f"Save\n\nwith {fake_key(1)}")
    (repository / f"{KEY}.md").unlink()
    repository.commit()
    assert outgoing(repository) == [
        ("secret", "[redacted].md", None, added),
        ("secret", "(commit message)", 3, added),
    ]


def test_a_false_alarm_can_be_allowed_afterwards(repository):
    fill(repository, {"Allowed.md": KEY, "Accepted.md": KEY, "Samples/a.md": KEY}).commit()
    repository.append("Allowed.md", " <!-- vault-check: allow secret -->")
    commit(repository, "vault.toml", '[rules.secret]\nignore = ["Samples"]\n')
    assert [found[1] for found in outgoing(repository)] == ["Accepted.md"]
    repository.run("check", "--write-baseline")
    assert outgoing(repository) == []


def test_a_deleted_file_that_is_too_large_is_reported(repository):
    added = commit(repository, "huge.log", b"a" * (SIZE_LIMIT + 1))
    commit(repository, "huge.log", "")
    assert outgoing(repository) == [("unreadable", "huge.log", None, added)]


def test_a_vault_in_a_folder_of_the_repository(repository):
    added = fill(repository, {"wiki/Note.md": f"[[Gone]] {KEY}", "code/.env": KEY}).commit()
    wiki = Folder(repository / "wiki")
    assert places(wiki, "--staged") == [("broken-link", "Note.md", 1, 1), ("secret", "Note.md", 1, 10)]
    assert outgoing(wiki) == [
        ("secret", "../code/.env", 1, added),
        ("secret", "Note.md", 1, added),
        ("broken-link", "Note.md", 1, None),
    ]


def test_a_detached_head_and_a_submodule(repository):
    repository.git("switch", "--quiet", "--detach")
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    repository.git("commit", "--quiet", "--message", "Add a module")
    added = commit(repository, "Keys.md", KEY)
    assert outgoing(repository) == [("secret", "Keys.md", 1, added)]
