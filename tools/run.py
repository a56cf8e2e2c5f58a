"""Runs the toolkit on a machine that has only Python. The first run installs it for you alone.

python3 tools/run.py setup     set up the vault, and connect your agents
python3 tools/run.py check     vault-check; any other amvault command works too
python3 tools/run.py test      the tests
python3 tools/run.py lint      ruff, mypy, the import rules, and that generated files are current
python3 tools/run.py generate  rewrite the generated files
"""

import hashlib
import os
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path


def user_data() -> Path:
    """Return the folder for the user's programs. The hooks run from there, so no cleaner may empty it."""
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / usual)


ROOT = Path(__file__).resolve().parent.parent
# Its thousands of files stay out of the vault, which iCloud or OneDrive may sync.
HOME = user_data() / "amvault" / f"venv-{hashlib.sha256(os.fsencode(ROOT)).hexdigest()[:12]}"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
PACKAGES = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
PYTHON = HOME / SCRIPTS / ("python.exe" if os.name == "nt" else "python")
EXTRAS = {"test": "test", "lint": "test lint"} | dict.fromkeys(["setup", "connect", "doctor", "mcp"], "mcp")
PIP_ARCHIVE = "https://bootstrap.pypa.io/pip/pip.pyz"


def succeeds(*command: "str | Path") -> bool:
    return os.path.exists(command[0]) and subprocess.run(command, capture_output=True).returncode == 0


def pip() -> "list[str | Path]":
    """Debian and Ubuntu ship Python without the means to put pip into a new environment."""
    if succeeds(PYTHON, "-m", "pip", "--version") or succeeds(PYTHON, "-m", "ensurepip"):
        return [PYTHON, "-m", "pip"]
    if succeeds(sys.executable, "-m", "pip", "--python", PYTHON, "--version"):
        return [sys.executable, "-m", "pip", "--python", PYTHON]
    print(
        f"This Python lacks pip, the program that installs the toolkit. Downloading it from {PIP_ARCHIVE}.",
        file=sys.stderr,
    )
    urllib.request.urlretrieve(PIP_ARCHIVE, HOME / "pip.pyz")
    return [PYTHON, HOME / "pip.pyz"]


def prepare(needed: "set[str]") -> None:
    """Install the toolkit with the extras that are needed, and with those that it had."""
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + sys.version.encode()).hexdigest()[:12]
    ready = HOME / "ready"
    present = set(ready.read_text().split() if ready.is_file() else ())
    if {state, *needed} <= present and PYTHON.exists():
        return
    print("Installing the toolkit. This takes about a minute.", file=sys.stderr)
    extras = (needed | present) & {"mcp", "test", "lint"}
    # One that still runs is only added to, so that the hooks work on if there is no connection.
    if not succeeds(PYTHON, "-c", ""):
        venv.create(HOME, clear=True, symlinks=os.name != "nt")
    # Bytecode would otherwise lie among the vault's own files. That folder also replaces the standard
    # library's own cache, so unwritten it would slow every start.
    settings = f"sys.pycache_prefix = {str(HOME / 'bytecode')!a}; sys.dont_write_bytecode = False"
    for packages in HOME.glob(PACKAGES):
        (packages / "bytecode.pth").write_text(f"import sys; {settings}\n")
    install = ["install", "--quiet", "--disable-pip-version-check", "--editable"]
    install.append(f".[{','.join(sorted(extras))}]" if extras else ".")
    if subprocess.run([*pip(), *install], cwd=ROOT, stdout=sys.stderr).returncode:
        raise OSError("pip could not install the toolkit")
    ready.write_text(" ".join([state, *extras]))


def main(command: str = "--help", *arguments: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        print("The toolkit needs Python 3.11 or later. Install it from python.org.", file=sys.stderr)
        return 2
    prepare(set(EXTRAS.get(command, "").split()))
    steps = {
        "test": [["-m", "pytest", "-n", "auto", *arguments]],
        "generate": [["tools/generate.py"]],
        "lint": [
            ["-m", "ruff", "check"],
            ["-m", "ruff", "format", "--check"],
            ["-m", "mypy", "--strict"],
            ["-c", "from importlinter.cli import lint_imports_command as run; run(['--no-cache'])"],
            ["tools/generate.py", "--check"],
        ],
    }
    if command not in steps:
        # The hooks get this path. The Microsoft Store's Python keeps the folder elsewhere than it says.
        python = PYTHON.parent.resolve() / PYTHON.name
        if Path.cwd().resolve() == ROOT:  # Messages then spell commands as the guide does.
            os.environ["AMVAULT_STARTED_AS"] = f"{'py' if os.name == 'nt' else 'python3'} tools/run.py"
        vault = ["--vault", str(ROOT)] if command == "setup" else []  # It may be run from any folder.
        code = subprocess.run([str(python), "-P", "-m", "amvault", command, *vault, *arguments]).returncode
        if command == "update":  # The hooks run the new code at once, and it may need other libraries.
            prepare(set())
        return code
    return max(subprocess.run([PYTHON, *step], cwd=ROOT).returncode != 0 for step in steps[command])


if __name__ == "__main__":
    try:
        sys.exit(int(main(*sys.argv[1:])))
    except OSError as error:
        print(
            f"The install failed: {error}. Make sure that you are online, and run this command again.",
            file=sys.stderr,
        )
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
