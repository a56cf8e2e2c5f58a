"""What Windows and macOS bring to a vault."""

import os
import subprocess

import pytest

from helpers import AMVAULT

APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        \x00\x02" + bytes(200) + b"quokka"


def test_the_null_device_is_no_human(vault):
    command = [*AMVAULT, "new", "memory", "Till", "-p", "example-project"]
    subprocess.run(command, cwd=vault, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    assert "human" not in vault.read("01-Projects/example-project/_memory/till.md")
    assert "human" not in vault.git("log", "-1", "--format=%B")


def test_the_attribute_files_of_macos_change_no_report(queued, home):
    commands = ("context -p shop", "lessons -p shop", "search quokka", "review", "queue list", "status")

    def reports():
        return [queued.findings(), *(queued.run(*command.split(), code=None).out for command in commands)]

    queued.into_git()
    before = reports()
    for path in [path for path in queued.root.rglob("*.*") if ".git" not in path.parts]:
        path.with_name(f"._{path.name}").write_bytes(APPLE_DOUBLE)
    queued.git("add", "--force", "*.md")
    queued.commit()
    assert reports() == before
    home.write("memories/._old.md", APPLE_DOUBLE)
    notes = queued.snapshot()
    queued.run("import", home / "memories", "-p", "shop", "--yes", code=None)
    assert queued.snapshot() == notes
    queued.run("move", "in-shop", "renamed")
    queued.run("new", "project", "garden")


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps an open file from being moved")
@pytest.mark.parametrize(
    "command", ["move in-shop renamed", "move shop store", "remove in-shop --reason old"]
)
def test_a_file_that_is_really_held_open_leaves_no_double(my, command):
    with open(my / "01-Projects/shop/_feedback/in-shop.md", "rb"):
        assert "open in another program" in my.refuses(*command.split())
    my.run(*command.split())
    assert not (my / "01-Projects/shop/_feedback/in-shop.md").exists()
