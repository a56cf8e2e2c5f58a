"""Tool calls as VS Code and the hosts on Windows send them."""

import json
import os
from types import SimpleNamespace

import pytest

from amvault.calls import tool_call
from helpers import fake_key, from_template
from terminal import Terminal

on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows has drives, and PowerShell by default")
SPELLINGS = {
    "plain": lambda path: str(path),
    "upper case": lambda path: str(path).upper(),
    "extended": lambda path: f"\\\\?\\{path}",
    "git bash": lambda path: f"/{path.drive[0].lower()}{path.as_posix()[2:]}",
    "editor": lambda path: f"/{path.drive.lower()}{path.as_posix()[2:]}",
}


@pytest.fixture
def vault(home):
    return Terminal(from_template(home / "v"))


def answer(vault, host, event="tool", **payload):
    return vault.run("hook", event, "--host", host, "--vault", vault, stdin=json.dumps(payload)).out


def judged(vault, tool, arguments, host="claude", **payload):
    return answer(vault, host, tool_name=tool, tool_input=arguments, **payload)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_file", {"filePath": "~/v/PATH", "content": "TEXT"}),
        ("replace_string_in_file", {"filePath": "~/v/PATH", "oldString": "a", "newString": "TEXT"}),
        ("insert_edit_into_file", {"filePath": "~/v/PATH", "code": "TEXT"}),
        ("edit_notebook_file", {"filePath": "~/v/PATH", "newCode": "TEXT"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "~/v/PATH", "newString": "TEXT"}]}),
        ("run_in_terminal", {"command": "echo TEXT > ~/v/PATH"}),
    ],
)
def test_vs_code_runs_copilots_hook_and_gets_its_own_dialect(vault, tool, arguments):
    def reason(path, text):
        filled = json.loads(json.dumps(arguments).replace("PATH", path).replace("TEXT", text))
        printed = judged(vault, tool, filled, "copilot", hook_event_name="PreToolUse")
        return printed and json.loads(printed)["hookSpecificOutput"]["permissionDecisionReason"]

    assert "is protected" in reason("AGENTS.md", "x")
    assert "would write a secret" in reason("a.md", fake_key())
    assert reason("a.md", "x") == ""


@on_windows
@pytest.mark.parametrize("spelled", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_of_a_path(vault, home, spelled):
    root, rule = spelled(vault.root), spelled(vault / "00-Rules/who-i-am.md")
    assert "is protected" in judged(vault, "Write", {"file_path": rule})
    assert "is protected" in judged(vault, "Bash", {"command": f"echo x > '{rule}'"})
    assert "is protected" in judged(vault, "Bash", {"command": f"cd '{root}' && rm *.md"})
    assert "is protected" in judged(vault, "PowerShell", {"command": f"rm -LiteralPath '{rule}'"})
    assert "is protected" in judged(vault, "Write", {"file_path": "AGENTS.md"}, cwd=root)
    assert "is protected" in judged(vault, "Write", {"file_path": "AGENTS.md"}, workspace_roots=[root])
    assert judged(vault, "Write", {"file_path": spelled(vault / "02-Sources/a.md")}) == ""
    vault.run("new", "project", "shop")
    home.write("shop/a.py", "")
    assert "project is shop" in answer(vault, "cursor", "start", workspace_roots=[spelled(home / "shop")])


@on_windows
@pytest.mark.parametrize(
    ("host", "tool"), [("codex", "Bash"), ("gemini", "run_shell_command"), ("cursor", "Shell")]
)
def test_the_usual_shell_tool_runs_powershell(vault, host, tool):
    assert "is protected" in judged(vault, tool, {"command": r"del $env:USERPROFILE\v\AGENTS.md"}, host)
    patch = "apply_patch <<'E'\n*** Delete File: AGENTS.md\nE"
    assert "is protected" in judged(vault, tool, {"command": patch}, host, cwd=str(vault))


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("git status\ncat > a.md <<'EOF'\nnpm install\nEOF", {"git", "cat"}),
        ("git grep '<<<<<<< HEAD'; if ($?) { npm install }", {"git", "npm"}),
        ("@'\r\ncat <<EOF\r\nEOF\r\nnpm install\r\n'@ | wsl", {"wsl"}),
    ],
)
def test_a_here_document_shows_that_a_terminal_is_git_bash(monkeypatch, command, programs):
    monkeypatch.setattr(tool_call, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    runs = tool_call.read_call(tool_call.ToolKind.SYSTEM_SHELL, {"command": command}, "/nowhere").runs
    assert {run.program for run in runs} == programs
