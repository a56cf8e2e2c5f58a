"""Judging one tool call of an agent. It stops mistakes, and is no sandbox."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from amvault.core.vault import COMMANDS, Vault, is_hidden, is_under

FILE_TOOLS = {
    "write",
    "edit",
    "multiedit",
    "notebookedit",
    "write_file",
    "replace",
    "create",
    "delete",
    "strreplace",
}
FILE_TOOLS |= {"str_replace", "str_replace_editor", "insert", "apply_patch", "patch"}
SHELL_TOOLS = {"bash", "shell", "monitor", "run_shell_command", "exec_command"}
MCP_TOOLS = ("context", "search", "read", "save", "move", "remove", "propose", "check", "trail")
PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file")
OLD_KEYS = ("old_string", "oldString", "old_str", "oldText")
NEW_KEYS = ("new_string", "newString", "new_str", "newText", "content", "contents", "file_text", "new_source")
PATCH_HEADER = re.compile(r"^\s*\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)\s*$", re.MULTILINE)
MAX_READ = 2_000_000


class Write(NamedTuple):
    path: str
    edits: tuple[tuple[str, str], ...] = ()  # old text, if any, and new text
    whole_tree: bool = False
    copied_from: tuple[str, ...] = ()


def objection(vault: Vault, tool: str, arguments: Any, folder: str) -> str | None:
    """Why the call must not run, and what to do instead."""
    # Codex does not tell its shell's folder. A path into rules that this folder lacks can only mean the vault's.
    stray = os.path.join(folder, vault.folders["rules"], "")
    for write in _writes(tool.lower(), arguments, folder):
        if "\0" in write.path:
            continue
        if (
            tool == "Bash"
            and write.path.startswith(stray)
            and not os.path.isdir(stray)
            and "mkdir" not in str(arguments)
        ):
            return vault.protection_advice(os.path.relpath(write.path, folder))
        if path := _protected(vault, write):
            return vault.protection_advice(path)
        if vault.relative(write.path) and (kind := _new_secret(write)):
            return (
                f"That would write a secret ({kind}) into the memory vault. Leave the value out, "
                "and save only where it is kept, as with `amvault new memory TITLE`."
            )
    return None


def stays_in_vault(vault: Vault, tool: str, arguments: Any, folder: str) -> bool:
    """Whether a call that drew no objection is one of our tools, or touches the vault's notes alone."""
    if tool.startswith("amvault-") or tool in SHELL_TOOLS:
        return tool.removeprefix("amvault-") in MCP_TOOLS
    paths = [
        vault.relative(each.path) for each in _writes("edit" if tool == "view" else tool, arguments, folder)
    ]
    return bool(paths) and all(path and not is_hidden(path) for path in paths)


def _writes(tool: str, arguments: Any, folder: str) -> Iterator[Write]:
    if tool not in FILE_TOOLS and tool not in SHELL_TOOLS:
        return
    if isinstance(arguments, str):
        arguments = json.loads(arguments) if arguments.lstrip().startswith("{") else {"command": arguments}
    place = _first(arguments, ("workdir", "dir_path", "working_directory", "directory", "cwd"))
    folder = os.path.join(folder, os.path.expanduser(place))
    command = _first(arguments, ("command", "cmd", "patchText", "patch", "input"))
    if isinstance(listed := arguments.get("command"), list):
        import shlex

        command = shlex.join(map(str, listed))
    if "*** " in command and (tool in FILE_TOOLS or "apply_patch" in command):
        yield from _patched(command, folder)
    if tool in SHELL_TOOLS:
        from amvault.agents.shell import Script

        script = Script(command, folder)
        texts = tuple(("", text) for text in script.texts)
        for path, whole_tree, source in script.targets:
            yield Write(path, texts, whole_tree, (source,) if source else tuple(script.sources))
    elif (path := _first(arguments, PATH_KEYS)) and command != "view":
        steps = arguments.get("edits") or []
        steps = [arguments, *(json.loads(steps) if isinstance(steps, str) else steps)]
        edits = tuple((_first(step, OLD_KEYS), _first(step, NEW_KEYS)) for step in steps)
        yield Write(_absolute(path, folder), edits, whole_tree=tool == "delete")


def _first(arguments: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((value for key in keys if isinstance(value := arguments.get(key), str) and value), "")


def _absolute(path: str, folder: str) -> str:
    return os.path.join(folder, os.path.expanduser(path.strip().removeprefix("@")))


def _patched(patch: str, folder: str) -> Iterator[Write]:
    headers = list(PATCH_HEADER.finditer(patch))
    for header, end in zip(headers, [*(each.start() for each in headers[1:]), len(patch)], strict=False):
        kept = re.findall(r"^[+ ](.*)", patch[header.end() : end], re.MULTILINE)
        yield Write(_absolute(header[2], folder), (("", "\n".join(kept)),))


def _protected(vault: Vault, write: Write) -> str | None:
    # A protected file may itself be a symlink, so its own name counts as well as its target's.
    folder, name = os.path.split(write.path.rstrip("/"))
    beside = vault.relative(folder)
    named = None if beside is None or name in (".", "..") else f"{beside}/{name}".lstrip("/")
    for path in filter(None, [vault.relative(write.path), named]):
        if vault.is_protected(path) and not is_under(path, COMMANDS):
            return path
    if write.whole_tree and not os.path.islink(write.path):
        tree = os.path.realpath(write.path)
        for entry in vault.protected:
            if is_under(
                os.path.join(vault.root, entry).replace(os.sep, "/"), tree.replace(os.sep, "/").rstrip("/")
            ) and vault.is_protected(entry):
                return entry
    return None


def _new_secret(write: Write) -> str | None:
    """One that the file holds already does not count, so that an agent can work on that file, or clean it."""
    if not write.edits and not write.copied_from:
        return None
    from amvault.core.secrets import find_secrets

    present = _text(write.path)
    texts = [present.replace(old, new) if old and old in present else new for old, new in write.edits]
    for text in [*texts, *map(_text, write.copied_from)]:
        for start, end, kind in find_secrets(text):
            if text[start:end] not in present:
                return kind
    return None


def _text(path: str) -> str:
    from amvault.core.text import decode, is_binary

    try:
        with open(path if os.path.isfile(path) else os.devnull, "rb") as file:
            data = file.read(MAX_READ)
    except OSError:
        return ""
    return "" if is_binary(data) else decode(data).text
