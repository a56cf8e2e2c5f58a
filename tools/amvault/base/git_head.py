"""Questions about the last commit."""

from pathlib import Path

from amvault.base.git import _ask


def current_branch(folder: Path) -> str:
    return _ask(folder, "branch", "--show-current")


def is_committed(folder: Path, path: str) -> bool:
    """Tell whether the last commit has a file or a folder."""
    return bool(_ask(folder, "cat-file", "-t", f"HEAD:./{path}"))
