"""The files to check: those on disk, those in git's index, or those of a commit."""

import errno
import os
import posixpath
import time
from collections.abc import Iterable, Iterator

from amvault.base import files, git
from amvault.base.errors import VaultError
from amvault.base.paths import LOCAL, has_links, is_hidden, is_note, is_under
from amvault.base.text import fold, is_binary
from amvault.vault.vault import Vault

EMPTY_BLOB = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # how its id begins, with SHA-1 and with SHA-256


class Tree:
    name: str  # of its cache
    versions: dict[str, str]  # for each file, a text that changes when the file does
    folders: list[str]
    unread: dict[str, str]  # path: why it is not opened
    other_targets: list[str]
    ignored: set[str]  # by git, and so never pushed
    unsettled: set[str]  # changed so lately that their version cannot be trusted

    def read(self, paths: list[str]) -> Iterator[tuple[str, bytes | OSError]]:
        """Yield each file's content. Of a binary or too large file, read only enough to tell so."""
        raise NotImplementedError

    def lacks(self, path: str) -> bool:
        """Tell whether a file on disk is left out because git ignores it."""
        return False


class WorkingTree(Tree):
    name = "files"

    def __init__(self, vault: Vault) -> None:
        self.root = f"{vault.root}/"
        pushable = git.pushable(vault.root) if git.checkout_of(vault.root) else set()
        pushed = {fold(path.rstrip("/")) for path in pushable}
        pushed |= _folders_of(filter(is_hidden, pushed))
        listed_at = time.time_ns()
        listing = files.list_files(vault.root, hidden=lambda path: not pushable or fold(path) in pushed)
        self.folders, self.unread, self.other_targets = listing.folders, listing.unread, listing.outside
        self.ignored = {path for path in listing.files if fold(path) not in pushed} if pushable else set()
        # An ignored file matters only for its links, or as a link's target.
        skipped = {path for path in self.ignored if not has_links(path)}
        environments = [path.rpartition("/")[0] for path in listing.files if path.endswith("/pyvenv.cfg")]
        for folder in environments:
            if fold(f"{folder}/pyvenv.cfg") not in pushed:
                skipped |= {path for path in listing.files if path.startswith(f"{folder}/")}
                self.unread = {path: why for path, why in self.unread.items() if not is_under(path, folder)}
                if not pushable:
                    self.unread[folder] = (
                        "the folder is a Python virtual environment (a set of installed programs)"
                    )
        self.other_targets += sorted(skipped)
        stamps = {path: stamp for path, stamp in listing.files.items() if path not in skipped}
        self.versions = {path: hex(hash(stamp)) for path, stamp in stamps.items()}
        self.unsettled = {path for path, stamp in stamps.items() if not files.is_settled(stamp, listed_at)}

    def lacks(self, path: str) -> bool:
        return is_hidden(path) and path not in self.versions and path not in self.unread

    def read(self, paths: list[str]) -> Iterator[tuple[str, bytes | OSError]]:
        for path in paths:
            try:
                with open(self.root + path, "rb", buffering=0) as file:
                    data, size = file.read(65536), min(os.fstat(file.fileno()).st_size, files.SIZE_LIMIT + 1)
                    if len(data) < size and (is_note(path) or not is_binary(data)):
                        while len(data) < size and (more := file.read(size - len(data))):
                            data += more
                yield path, data
            except OSError as error:
                yield path, error


class GitTree(Tree):
    """The files in git's index, or in `commit` if one is given."""

    def __init__(self, vault: Vault, commit: str | None = None) -> None:
        require_repository(vault)
        self.root = vault.root
        self.name = "commit" if commit else "index"
        blobs = git.blobs(vault.root, commit)
        self.versions = {path: blob for path, blob in blobs.items() if blob}
        self.unread, self.ignored, self.unsettled = {}, set(), set()
        self.other_targets = [path for path, blob in blobs.items() if not blob]
        # Obsidian sees the files that git ignores, so a link to one is whole.
        self.other_targets += [path for path in git.ignored_files(vault.root, LOCAL) if not is_hidden(path)]
        self.folders = sorted(_folders_of(self.versions))

    def read(self, paths: list[str]) -> Iterator[tuple[str, bytes | OSError]]:
        ids = [self.versions[path] for path in paths]
        for path, data in zip(paths, git.read_objects(self.root, ids, files.SIZE_LIMIT + 1), strict=True):
            lost = not data and not self.versions[path].startswith(EMPTY_BLOB)
            yield (
                path,
                OSError(errno.EIO, "git does not have the file's content on this machine") if lost else data,
            )


def require_repository(vault: Vault) -> None:
    if not git.checkout_of(vault.root):
        advice = "First run `git init` in that folder, and then run this command again."
        raise VaultError(
            f"The option that you gave needs git, and {vault.root} is not in a git repository. {advice}"
        )


def _folders_of(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := posixpath.dirname(path)) and path not in folders:
            folders.add(path)
    return folders
