"""What `exclude` and `deny` in vault.toml keep out."""

import json

import pytest

from amvault.agents.chat_log import is_excluded
from amvault.upkeep.distill.privacy import PrivacyFilter
from amvault.vault.vault import Vault
from helpers import Folder


@pytest.mark.parametrize(
    ("entry", "excludes"),
    [
        ("clients", True), ("Clients/", True), ("work/clients", True), ("~/work/clients", True),
        ("~/work/cli*", True), ("github.com/acme", True), ("https://github.com/acme/", True),
        ("git@github.com:acme/till.git", True), ("till", True),
        ("client", False), ("home", False), ("~/clients", False), ("github.com/other", False), ("", False),
    ],
)  # fmt: skip
def test_exclude_covers_everything_below(my, home, entry, excludes):
    my.write("vault.toml", f"[chats]\nexclude = [{json.dumps(entry)}]\n")
    outer, inner = Folder(home / "work/clients/repo"), Folder(home / "work/clients/repo/vendor/lib")
    for folder in (outer, inner):
        folder.git("init", "--quiet")
    outer.git("remote", "add", "origin", "git@github.com:acme/till.git")
    places = (outer.root, inner.root, Folder(home / "work/mine").root)
    assert [is_excluded(Vault(my), place, None) for place in places] == [excludes, excludes, False]


@pytest.mark.parametrize(
    ("term", "text", "denied"),
    [
        ("Dr Weber", "Dr. Weber rang", True), ("Dr. Weber", "DR WEBER", True), ("Dr Weber", "DrWeber", True),
        ("Dr Weber", "**Dr**\n_Wéber_", True), ("OBrien", "O’Brien", True), ("acme", "A.C.M.E.", True),
        ("Weber.", "ask weber", True), ("C++", "in c++", True), (".env", "the .ENV file", True),
        ("nda", "this and a bit", False), ("C++", "a cat", False), (".env", "the environment", False),
    ],
)  # fmt: skip
def test_deny_ignores_case_and_punctuation(my, term, text, denied):
    my.write("vault.toml", f"[distill]\ndeny = [{json.dumps(term)}]\n")
    assert PrivacyFilter(Vault(my)).denies(text) == denied
