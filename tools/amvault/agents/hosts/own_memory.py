"""Where a host keeps memories of its own, and in what form. `amvault import` asks."""

from pathlib import Path
from typing import NamedTuple


class Memory(NamedTuple):
    """A folder of a host's own memory."""

    root: Path
    named_after_repository: Path | None = None  # the folder whose name spells the repository's path
    repository: Path | None = None  # the repository that it lies in


class OwnMemory:
    """Each host that has a memory overrides what differs from these defaults."""

    subfolder = ""  # where it lies in the host's folder
    can_be_followed = False  # whether each memory is a file of its own, which can be imported as it changes
    group_heading: str | None = None  # begins a file that is split at its top headings only
    worked_in: str | None = None  # matches the path of the repository that a part of the memory names
    working_files = ""  # matches the paths that hold raw material or prompts
    bookkeeping = ""  # matches the text that only points to other files of the memory
    worktrees: str | None = None  # is in the path of each worktree that is named like its repository

    def __init__(self, host: str = "", title: str = "", home: Path = Path()) -> None:
        self.host, self.title, self.home = host, title, home

    def memories(self) -> list[Path]:
        """Return the folders in which it usually keeps its own memory."""
        return [self.home / self.subfolder] if self.subfolder else []

    def memories_in(self, place: Path) -> list[Path]:
        """Return its memory folders within a folder of its own that holds other things too."""
        return []

    def memories_for(self, repository: Path | None) -> list[Path]:
        """Return its further memory folders for a repository, or with None those for all of them."""
        return []

    def session_folders(self) -> list[Path]:
        """Return the folders whose names spell the repositories in which it has run."""
        return []

    def memory_at(self, folder: Path) -> Memory | None:
        """Recognise a folder of its memory, which may have been copied from another machine."""
        return None


def spells_a_path(folder: Path) -> bool:
    """Tell whether a folder is named like `-home-me-shop` or `C--code-shop`."""
    return folder.name.startswith("-") or folder.name[1:3] == "--"
