"""What a push would send: the newest commit's files, and the secrets in every commit before it."""

from collections.abc import Iterator

from amvault.checks import runner
from amvault.checks.facts import gather
from amvault.checks.file import File
from amvault.checks.finding import Finding
from amvault.checks.runner import Progress, Report
from amvault.checks.tree import SUBMODULE, GitTree, require_repository
from amvault.core import git
from amvault.core.files import SIZE_LIMIT
from amvault.core.secrets import find_secrets, redact
from amvault.core.text import printable
from amvault.core.vault import Vault

RECIPE = "docs/leaked-secret.md"


def check_branch(vault: Vault, *, cached: bool = True, progress: Progress | None = None) -> Report:
    """As a plain `git push` of the current branch would send it."""
    require_repository(vault)
    git.git(vault.root, "rev-parse", "--git-dir")
    if not (tip := git.ask_git(vault.root, "rev-parse", "--verify", "--quiet", "HEAD")):
        return Report([], 0, 0, 0)
    branch = git.ask_git(vault.root, "symbolic-ref", "--quiet", "HEAD")
    remote = branch and git.ask_git(vault.root, "for-each-ref", "--format=%(push:remotename)", branch)
    return check_push(
        vault, tip, [f"--remotes={remote}" if remote else "--remotes"], cached=cached, progress=progress
    )


def check_push(
    vault: Vault, tip: str, sent: list[str], *, cached: bool = True, progress: Progress | None = None
) -> Report:
    """`sent` names, as for `git rev-list`, the commits that the remote has already."""
    tree = GitTree(vault, tip)
    report = runner.run(vault, tree, cached=cached, progress=progress)
    commits = git.git(
        vault.root, "rev-list", "--reverse", "--topo-order", "--ignore-missing", tip, "--not", *sent
    ).split()
    history = [*_in_files(vault, commits, tree), *_in_messages(vault, commits)]
    named = {(found.path, found.identity) for found in history}
    rest = [
        found
        for found in report.findings
        if found.rule != "secret" or (found.path, found.identity) not in named
    ]
    return report._replace(findings=history + rest)


def _changes(vault: Vault, commits: list[str]) -> Iterator[tuple[str, str, list[str], str]]:
    """Commit, path, blobs before and blob after. A merge gives only what differs from all its parents."""
    options = ["--stdin", "-r", "-z", "-c", "--root", "--raw", "--no-abbrev", "--no-renames"]
    listing = iter(
        git.fields(git.git(vault.root, "diff-tree", *options, stdin="".join(f"{c}\n" for c in commits)))
    )
    commit = ""
    for field in listing:
        if not field.startswith(":"):
            commit = field.strip()
            continue
        path, parents = next(listing), field.count(":")
        details = field.lstrip(":").split()
        *before, after = details[parents + 1 : 2 * parents + 2]
        if after.strip("0") and details[parents] != SUBMODULE:
            yield commit, path, [blob for blob in before if blob.strip("0")], after


def _in_files(vault: Vault, commits: list[str], tip: GitTree) -> Iterator[Finding]:
    changes = list(_changes(vault, commits))
    # A push sends the whole repository, also where the vault is only one folder of it.
    prefix = git.ask_git(vault.root, "rev-parse", "--show-prefix")
    blobs = git.read_objects(vault.root, [change[3] for change in changes], SIZE_LIMIT + 1)
    seen = set()
    for (commit, path, before, after), data in zip(changes, blobs, strict=True):
        path = path.removeprefix(prefix) if path.startswith(prefix) else "../" * prefix.count("/") + path
        file, shown = File(vault, path, data), printable(redact(path))
        if file.too_large and after != tip.versions.get(path):
            message = f"not scanned for secrets in commit {commit[:10]}: it is too large"
            if (level := runner.severity(vault, "unreadable", path)) != "off":
                yield Finding("unreadable", level, shown, None, None, message, "", commit)
        if (level := runner.severity(vault, "secret", path)) == "off":
            continue
        spots = _secrets(file, allowed=False) + [
            (None, None, secret.kind, "name") for secret in find_secrets(path)
        ]
        if not (spots := [spot for spot in spots if (path, spot[3]) not in seen]):
            continue
        seen |= {(path, spot[3]) for spot in spots}
        # One that the parent holds was pushed before, and one that the user has since allowed is none.
        known = {spot[3] for old in _files(vault, path, before) for spot in _secrets(old, allowed=False)}
        newest = [tip.versions[path]] if path in tip.versions else []
        known |= {spot[3] for new in _files(vault, path, newest) for spot in _secrets(new, allowed=True)}
        for line, column, kind, identity in spots:
            if identity not in known:
                yield Finding("secret", level, shown, line, column, _message(kind, commit), identity, commit)


def _files(vault: Vault, path: str, blobs: list[str]) -> list[File]:
    return (
        [File(vault, path, data) for data in git.read_objects(vault.root, blobs, SIZE_LIMIT + 1)]
        if blobs
        else []
    )


def _secrets(file: File, *, allowed: bool) -> list[tuple[int | None, int | None, str, str]]:
    facts = gather(file) if file.secrets else {}
    return [
        (line, column, identity.rpartition(" ")[0], identity)
        for rule, line, column, _, identity in facts.get("spots", [])
        if rule == "secret" and runner.is_allowed(facts, rule, line) == allowed
    ]


def _in_messages(vault: Vault, commits: list[str]) -> Iterator[Finding]:
    path = "(commit message)"
    if (level := runner.severity(vault, "secret", path)) != "off":
        for commit, data in zip(commits, git.read_objects(vault.root, commits, SIZE_LIMIT), strict=True):
            for line, column, kind, identity in _secrets(
                File(vault, path, data.partition(b"\n\n")[2]), allowed=False
            ):
                yield Finding("secret", level, path, line, column, _message(kind, commit), identity, commit)


def _message(kind: str, commit: str) -> str:
    return f"{kind} (********) in commit {commit[:10]}. A push sends it even if you delete it now. Follow {RECIPE}"
