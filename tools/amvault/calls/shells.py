"""Choosing the reader for a script, and following one shell into another."""

import re
import shlex
import time
from binascii import a2b_base64
from contextlib import suppress
from typing import TYPE_CHECKING

from amvault.calls.shell_call import Call
from amvault.calls.shell_script import MAX_SECONDS, SHELLS, Script
from amvault.calls.shell_writes import Write

if TYPE_CHECKING:
    from amvault.calls.powershell_script import PowerShellScript

CMDLET = r"(?:copy|move|new|remove|rename)-item|(?:add|clear|get|set)-content|out-file|set-location"


def read_script(command: str, folder: str, is_powershell: bool) -> tuple[list[Call | Write], bool]:
    """Return the steps of a script and of those that it hands to another shell, and whether any is unread."""
    steps: list[Call | Write] = []
    is_cut_short = False
    pending, deadline = [(command, folder, is_powershell)], time.process_time() + MAX_SECONDS
    while pending and time.process_time() < deadline:
        script = _read(*pending.pop(0))
        steps += script.steps
        is_cut_short |= script.is_cut_short
        for call in (step for step in script.steps if isinstance(step, Call)):
            if inner := _powershell_run_by(call):
                pending.append((inner, call.folder, True))
            elif call.program in SHELLS and not isinstance(script, Script):
                pending.append((shlex.join(call.words), call.folder, False))
    return steps, is_cut_short or bool(pending)


def _read(command: str, folder: str, is_powershell: bool) -> "Script | PowerShellScript":
    """Read one script. One that calls a cmdlet is PowerShell, whichever tool sent it."""
    bash = None if is_powershell else Script(command, folder)
    if bash and not any(isinstance(step, Call) and re.fullmatch(CMDLET, step.program) for step in bash.steps):
        return bash
    from amvault.calls.powershell_script import PowerShellScript

    return PowerShellScript(command, folder)


def _powershell_run_by(call: Call) -> str:
    """Return the script that `pwsh` is given, or that `cmd` is given, as PowerShell would spell it."""
    if call.program not in ("pwsh", "powershell", "cmd"):
        return ""
    words = call.arguments
    for at, word in enumerate(map(str.lower, words)):
        rest = words[at + 1 :]
        if call.program == "cmd":
            if word in ("/c", "//c", "/k"):
                return _from_cmd(
                    rest[0] if len(rest) == 1 else " ".join(f'"{w}"' if " " in w else w for w in rest)
                )
        elif len(word) > 1 and "-command".startswith(word) and rest != ["-"]:
            return " ".join(rest)
        elif len(word) > 1 and "-encodedcommand".startswith(word) and rest:
            with suppress(ValueError):
                return a2b_base64(rest[0]).decode("utf-16-le")
        elif " " in word and "-file" not in map(str.lower, words):  # Windows PowerShell needs no -Command.
            return " ".join(words[at:])
    return "\n".join(text for text in call.given if isinstance(text, str))


def _from_cmd(line: str) -> str:
    """Respell a line of cmd. Its commands for files are all aliases in PowerShell."""
    line = re.sub(r"(?i)(?<!\S)/([a-z])(?!\S)", lambda switch: "-Recurse" if switch[1] in "sS" else "", line)
    return re.sub(r"%(\w+)%", r"${env:\1}", line).replace(" & ", "; ")
