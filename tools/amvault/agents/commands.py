"""The user's own commands. One runs only when it is called by name."""

import ast
import os
import subprocess
import sys
from pathlib import Path

from amvault.core.errors import VaultError, did_you_mean
from amvault.core.secrets import redact
from amvault.core.text import one_line
from amvault.core.vault import COMMANDS, Vault


def _scripts(vault: Vault) -> dict[str, Path]:
    found = sorted((vault.root / COMMANDS).glob("[!._]*.py"))
    return {path.stem: path for path in found if path.is_file()}


def described(vault: Vault) -> dict[str, str]:
    """Each command with the first line of its docstring, which is parsed and not run."""
    listed = {}
    for name, path in _scripts(vault).items():
        try:
            docstring = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        except (OSError, SyntaxError, ValueError, RecursionError):
            docstring = "(It cannot be read as Python.)"
        listed[name] = one_line(redact(docstring).partition("\n")[0], 100)
    return listed


def run(vault: Vault, name: str, arguments: list[str]) -> int:
    if name not in (scripts := _scripts(vault)):
        raise VaultError(f"There is no {COMMANDS}/{name}.py. {did_you_mean(name, scripts)}")
    environment = os.environ | {"AMVAULT_DIR": str(vault.root)}
    code = subprocess.run([sys.executable, "-B", scripts[name], *arguments], env=environment).returncode
    return code if code >= 0 else 128 - code
