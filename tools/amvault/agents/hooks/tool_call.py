"""What a tool call would run and write, whichever host sent it."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from amvault.agents.hooks.shell_call import Call
from amvault.agents.hooks.shell_writes import Write
from amvault.agents.hosts.host import first_text
from amvault.base.paths import native
from amvault.base.text import decode, is_binary

FILE_TOOLS = {
    "write", "write_file", "create", "delete", "insert", "edit", "multiedit", "notebookedit",
    "replace", "strreplace", "str_replace", "str_replace_editor", "apply_patch", "patch",
    "create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file",
    "edit_notebook_file",
}  # fmt: skip
SHELL_TOOLS = {
    "bash",
    "shell",
    "monitor",
    "run_shell_command",
    "exec_command",
    "powershell",
    "run_in_terminal",
}
FOLDER_KEYS = ("workdir", "dir_path", "working_directory", "directory", "cwd")
COMMAND_KEYS = ("command", "cmd", "patchText", "patch", "input")
PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file")
OLD_KEYS = ("old_string", "oldString", "old_str", "oldText")
NEW_KEYS = (
    "new_string", "newString", "new_str", "newText", "content", "contents", "file_text", "new_source",
    "code", "newCode",
)  # fmt: skip
PATCH_HEADER = r"(?m)^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to): *(.+)"
# One within a here-string of PowerShell is only text.
HAS_HERE_DOCUMENT = r"""(?s)(?:(?!@['"]\r?\n).)*?(?<!<)<<-? ?['"]?[A-Z]"""
MAX_READ = 2_000_000


class ToolCall(NamedTuple):
    writes: list[Write]
    runs: Sequence[Call] = ()
    script: str = ""  # of a shell tool


def read_call(tool: str, arguments: Any, folder: str, bash_is_powershell: bool = False) -> ToolCall:
    """Read a call that is made in `folder`. One of a tool that changes nothing is empty.

    On Windows a shell tool runs PowerShell. One named Bash does so only with `bash_is_powershell`.
    """
    if (tool := tool.lower()) not in FILE_TOOLS | SHELL_TOOLS:
        return ToolCall([])
    if isinstance(arguments, str):
        arguments = _parsed(arguments, dict) or {"command": arguments}
    folder = _absolute(first_text(arguments, *FOLDER_KEYS), folder)
    command = first_text(arguments, *COMMAND_KEYS)
    if is_split := isinstance(arguments.get("command"), list):
        command = shlex.join(map(str, arguments["command"]))
    if tool in SHELL_TOOLS:
        from amvault.agents.hooks.shells import read_script

        on_windows = os.name == "nt" and (bash_is_powershell or tool not in ("bash", "monitor"))
        # A terminal may have been set to Git Bash, and only that has here-documents.
        is_bash = is_split or re.match(HAS_HERE_DOCUMENT, command[:10_000])
        calls, writes = read_script(command, folder, tool == "powershell" or (on_windows and not is_bash))
        for call in calls:
            for patch in (*call.operands, *call.given) if call.program == "apply_patch" else ():
                writes += _patched(str(patch), call.folder)
        return ToolCall(_distinct(writes), calls, command)
    writes = list(_patched(command, folder))
    deletes, inserts = tool == "delete", "insert" in (tool, command)
    edits = _parsed(arguments.get("edits") or arguments.get("replacements"), list) or []
    for edit in [arguments, *edits] if command != "view" else ():
        if isinstance(edit, dict) and (path := first_text(arguments | edit, *PATH_KEYS)):
            old, new = first_text(edit, *OLD_KEYS), first_text(edit, *NEW_KEYS)
            writes.append(Write(_absolute(path, folder), (new,), old, deletes, deletes, appends=inserts))
    return ToolCall(_distinct(writes))


def _distinct(writes: list[Write]) -> list[Write]:
    return [write for write in dict.fromkeys(writes) if "\0" not in write.path]


def _parsed(value: Any, kind: type) -> Any:
    """Return an object or a list, which may come as JSON in a string. None if it is not of that kind."""
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None
    return value if isinstance(value, kind) else None


def _absolute(path: str, folder: str) -> str:
    return os.path.join(folder, os.path.expanduser(native(path.strip().removeprefix("@"))))


def _patched(patch: str, folder: str) -> Iterator[Write]:
    pieces = re.split(PATCH_HEADER, patch) if "*** " in patch else []
    for path, lines in zip(pieces[1::2], pieces[2::2], strict=True):
        old, new = ("\n".join(re.findall(rf"(?m)^[{sign} ](.*)", lines)) for sign in "-+")
        yield Write(_absolute(path, folder), (new,), old)


def text_of(path: str | Path) -> str:
    """Return the beginning of a text file, which is empty if there is none."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_READ)
    except OSError:
        return ""
    return "" if is_binary(data) else decode(data).text
