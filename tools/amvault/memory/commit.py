"""Committing a change, and nothing that the user was in the middle of."""

import os
import time

from amvault.core import git
from amvault.core.secrets import find_secrets
from amvault.core.text import fold, one_line
from amvault.core.vault import Vault
from amvault.memory.journal import Entry

LITERAL = "--literal-pathspecs"
FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def commit(vault: Vault, entry: Entry) -> str | None:
    """Returns why no commit was made, if the user should know. Raises GitError if a later try may succeed."""
    root = vault.root
    if not vault.settings["git"]["commit"]:
        return None
    tracked = set(git.fields(git.git(root, "ls-files", "-z"))) if git.in_repository(root) else set()
    if not tracked and not os.path.exists(root / ".git"):
        return "this vault is not in git"
    paths = [path for path in entry.paths if not path.startswith(".trash/")]
    new = [path for path in paths if path not in tracked and os.path.lexists(root / path)]
    ignored = (
        git.fields(git.ask_git(root, "check-ignore", "-z", "--stdin", stdin=_listed(new, "./")))
        if new
        else []
    )
    new = [path for path in new if f"./{path}" not in ignored]
    if not (paths := [path for path in paths if path in tracked] + new):
        return None
    if reason := _obstacle(vault, entry, paths):
        return reason
    message = "\n\n".join(
        filter(None, [one_line(entry.summary, 100), entry.details, f"Agent: {entry.agent}"])
    )
    for patience in (0.1, 0.3, 0.6, 0):
        try:
            _commit(vault, message, paths, new)
            break
        except git.GitError as error:
            if not git.git(
                root, LITERAL, "status", "--porcelain", "--untracked-files=all", "--", *_few(paths)
            ):
                break  # Another program has committed it, or it restores what is committed.
            if not patience or ".lock" not in str(error):
                raise
            time.sleep(patience)
    return None


def _obstacle(vault: Vault, entry: Entry, paths: list[str]) -> str | None:
    root = vault.root
    git_folder = root / git.git(root, "rev-parse", "--git-dir").strip()
    if any((git_folder / name).exists() for name in ("MERGE_HEAD", "rebase-merge", "rebase-apply")):
        return "git is in the middle of a merge or rebase"
    staged = git.fields(git.git(root, "diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"))
    if shared := set(map(fold, staged)) & set(map(fold, paths)):
        return f"you have staged changes of your own in {min(shared)}"
    for old in entry.with_secrets:
        text, committed = vault.read(entry.renames.get(old, old)), git.ask_git(root, "show", f"HEAD:./{old}")
        if any(text[start:end] not in committed for start, end, _ in find_secrets(text)):
            return f"{old} holds a secret that is not in git yet; run vault-check"
    return None


def _commit(vault: Vault, message: str, paths: list[str], new: list[str]) -> None:
    if new:
        git.git(vault.root, LITERAL, "add", "--intent-to-add", *FROM_STDIN, stdin=_listed(new), finish=True)
    try:
        options = ("--quiet", "--only", "--cleanup=whitespace", "--message", message, *FROM_STDIN)
        git.git(vault.root, LITERAL, "commit", *options, stdin=_listed(paths), finish=True)
    except git.GitError:
        if new:
            git.ask_git(vault.root, LITERAL, "reset", "--quiet", *FROM_STDIN, stdin=_listed(new))
        raise


def _listed(paths: list[str], prefix: str = "") -> str:
    return "".join(f"{prefix}{path}\0" for path in paths)


def _few(paths: list[str]) -> list[str]:
    """As many as a command line is sure to hold."""
    return paths[:50]
