"""A project lacks a file that agents look for, or a folder named in `vault.toml` is missing.

Each project needs three notes: one in `_memory/` whose name ends in `-overview.md`, one there whose
name ends in `-decisions.md`, and `_feedback/compacted.md`. A folder whose name begins with `_` does
not count as a project.

Two other faults are reported too. One is two documents with the same number, as when two machines
each made a `doc-001`. The other is an entry in an overview's property `repos` that cannot match any
repository, or that another project lists as well.

To add the missing notes, run `amvault new project NAME`. If you renamed one of the vault's five
main folders, give its new name under `[folders]` in `vault.toml`.
"""

import re
from collections.abc import Iterator

from amvault.base.paths import is_note, stem
from amvault.base.remotes import listed_repos, repository_id, split_repo
from amvault.checks.finding import Finding
from amvault.checks.inputs import Survey
from amvault.vault import settings
from amvault.vault.note import Note
from amvault.vault.projects import COMPACTED, FEEDBACK, MEMORY, has_ending, project_of
from amvault.vault.vault import is_vault

SEVERITY = "warning"
# A wildcard, only an owner on a well-known host, or a remark after a remote.
NO_REPOSITORY = r"\*|^(?:github\.com|gitlab\.com|bitbucket\.org)/[^/]+$|/.*\s[(#-]"
UNREAD_REPOS = r"(?im)^[ \t]*repos::?\s*(?:\[\[|[-\s\[\"']*[\w.@:/-]+/)"  # a wikilink, or not a property


def check(survey: Survey) -> Iterator[Finding]:
    vault, tree = survey.vault, survey.tree
    lost = [role for role in ("rules", "projects", "feedback") if vault.folders[role] not in tree.folders]
    # Someone may keep a vault.toml only to tune the checks of a vault that has other folders.
    if not is_vault(vault.root) or len(lost) > 1:
        return
    for role in set(lost) - {"projects"}:
        advice = f'If you renamed it, write {role} = "NEW NAME" under [folders] in this file'
        yield Finding(settings.FILE, f"the folder {vault.folders[role]} is missing. {advice}", identity=role)
    projects: dict[str, list[str]] = {}
    for path in survey.facts:
        if name := project_of(vault, path):
            projects.setdefault(name, []).append(path)
    owners: dict[str, str] = {}  # the first project that lists each repository
    for name, paths in projects.items():
        folder = f"{vault.folders['projects']}/{name}"
        memory = [path for path in paths if path.startswith(f"{folder}/{MEMORY}/")]
        endings = (end for end in ("overview", "decisions") if not any(has_ending(p, end) for p in memory))
        missing = [f"{MEMORY}/{name}-{end}.md" for end in endings]
        if f"{folder}/{FEEDBACK}/{COMPACTED}" not in paths:
            missing.append(f"{FEEDBACK}/{COMPACTED}")
        if missing and not name.startswith("."):
            yield Finding(
                folder,
                f"this project lacks {', '.join(missing)}. "
                f'To add what is missing, run `amvault new project "{name}"`',
            )
        yield from _same_numbers([path for path in sorted(paths) if path.rpartition("/")[0] == folder])
        overviews = sorted(path for path in memory if has_ending(path, "overview"))
        usual = f"{folder}/{MEMORY}/{name}-overview.md"
        for path in [usual] if usual in overviews else overviews[:1]:
            yield from _repos_faults(Note(path, survey.text(path)), name, owners)


def _repos_faults(overview: Note, project: str, owners: dict[str, str]) -> Iterator[Finding]:
    entries = listed_repos(overview.properties, project)
    if not entries and re.search(UNREAD_REPOS, overview.text):
        message = (
            "the list of this project's repositories (repos) cannot be read as it is written. "
            "Put a line such as `repos: [github.com/me/shop]` between the --- lines at the top"
        )
        yield Finding(overview.path, message, identity="repos")
    for entry in entries:
        key = entry if entry.count("/") == 1 else repository_id(entry)  # The id would drop a lone owner.
        if re.search(NO_REPOSITORY, split_repo(entry)[0]):
            advice = "Write the repository's whole address, such as github.com/me/shop, or a folder's name"
            yield Finding(
                overview.path,
                f"{entry} in the property repos matches no repository. {advice}",
                identity=entry,
            )
        elif (owner := owners.setdefault(key, project)) != project:
            advice = (
                "A repository can belong to only one project, "
                "so take it out of the property repos in one of the two overviews"
            )
            yield Finding(overview.path, f"the project {owner} claims {entry} too. {advice}", identity=entry)


def _same_numbers(paths: list[str]) -> Iterator[Finding]:
    first: dict[int, str] = {}
    for path in filter(is_note, paths):
        numbered = re.match(r"doc-(\d{1,9})-", stem(path))
        if numbered and (other := first.setdefault(int(numbered[1]), path)) != path:
            yield Finding(
                path,
                f"the document {stem(other)} has this number too. "
                "Give one of the two the next free number, with `amvault move`",
            )
