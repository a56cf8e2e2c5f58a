"""The user's own commands. One runs only when it is called by name."""

import ast
import os
import subprocess
import sys
from pathlib import Path

from amvault.base.errors import VaultError, did_you_mean
from amvault.base.secrets import redact
from amvault.base.text import one_line
from amvault.vault.vault import COMMANDS, Vault

# Python would search the script's folder first, and so run a command `queue.py` at any `import queue`.
START = (
    "import os, runpy, sys; del sys.argv[0]; sys.path.append(os.path.dirname(sys.argv[0])); "
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)


def _scripts(vault: Vault) -> dict[str, Path]:
    return {path.stem: path for path in sorted((vault.root / COMMANDS).glob("[!._]*.py")) if path.is_file()}


def described(vault: Vault) -> dict[str, str]:
    """Return each command's name with the first line of its docstring, without running it."""
    listed = {}
    for name, path in _scripts(vault).items():
        try:
            docstring = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        except (OSError, SyntaxError, ValueError, RecursionError):
            docstring = "(This file cannot be read as Python.)"
        listed[name] = one_line(redact(docstring).partition("\n")[0], 100)
    return listed


def run(vault: Vault, name: str, arguments: list[str]) -> int:
    scripts, name = _scripts(vault), name.removesuffix(".py")
    if name not in scripts:
        raise VaultError(f"There is no {COMMANDS}/{name}.py. {did_you_mean(name, scripts)}")
    command = [sys.executable, "-B", "-P", "-c", START, str(scripts[name]), *arguments]
    code = subprocess.run(command, env=os.environ | {"AMVAULT_DIR": str(vault.root)}).returncode
    return code if code >= 0 else 128 - code
