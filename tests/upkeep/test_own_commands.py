import json
import re

from amvault.write import shipped

SCRIPT = '''"""Leaves a mark.

More words."""
import os, pathlib, sys
pathlib.Path(os.environ["AMVAULT_DIR"], "mark.txt").write_text(repr(sys.argv[1:]))
sys.exit(3)
'''


def test_a_command_runs_only_when_called_by_name(plain_vault, home):
    assert "no commands of your own yet" in plain_vault.run("run").out
    plain_vault.write(".amvault/commands/mark.py", SCRIPT)
    plain_vault.write(".amvault/commands/broken.py", "def (")
    plain_vault.write(".amvault/commands/_helper.py", "")
    assert plain_vault.run("run").out.split("\n")[:2] == [
        "broken           (This file cannot be read as Python.)",
        "mark             Leaves a mark.",
    ]
    for command in ("check", "context", "review", "status"):
        plain_vault.run(command)
    plain_vault.run(
        "hook", "start", "--vault", ".", stdin=json.dumps({"cwd": str(plain_vault / ".amvault/commands")})
    )
    assert not (plain_vault / "mark.txt").exists()
    home.run("run", "mark", "a b", "--vault", plain_vault, "--json", code=3)
    assert plain_vault.read("mark.txt") == "['a b', '--json']"


def test_only_a_file_of_that_folder_is_a_command(plain_vault):
    plain_vault.write("evil.py", SCRIPT)
    plain_vault.write(".amvault/commands/mark.py", SCRIPT)
    assert "Did you mean mark?" in plain_vault.run("run", "mrak", code=2).err
    plain_vault.run("run", "../../evil", code=2)
    assert not (plain_vault / "mark.txt").exists()


def test_the_manuals_example(plain_vault):
    example = re.search(
        r"```python\n(.*?)```", shipped.installed()["docs/reference/own-commands.md"], re.DOTALL
    )[1]
    plain_vault.write(".amvault/commands/reading-list.py", example)
    assert "[[example-clip-saving-tomato-seed]]" in plain_vault.read(
        plain_vault.run("run", "reading-list", "example-project", "tomato").path
    )


def test_a_command_with_a_modules_name_does_not_run_at_an_import(plain_vault, home):
    plain_vault.write(".amvault/commands/calendar.py", SCRIPT)
    plain_vault.write(".amvault/commands/_helper.py", "YEAR = 2028")
    script = "import calendar, sys, _helper\nif __name__ == '__main__':\n"
    plain_vault.write(
        ".amvault/commands/leap.py", f"{script} print(calendar.isleap(_helper.YEAR), sys.argv[1:])"
    )
    assert home.run("run", "leap", "-h", f"--vault={plain_vault}", "x").out == "True ['-h', 'x']\n"
