"""Reasoning tied to commits: one JSON line for each thought, in git notes. It needs no vault."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from amvault.core.errors import Refused, VaultError
from amvault.core.files import SIZE_LIMIT
from amvault.core.git import GitError, ask_git, git, read_objects
from amvault.core.projects import Project
from amvault.core.secrets import find_secrets, redact
from amvault.core.text import one_line, printable
from amvault.memory.change import refuse_secrets

VERSION = 1
TYPES = ("decision", "intent", "trace")
OWN, FETCHED = "refs/notes/agent", "refs/notes/remotes"
PUSH_ATTEMPTS = 4

Commit = dict[str, Any]  # commit, subject and notes


class Trail:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (common := ask_git(folder, "rev-parse", "--git-common-dir")):
            raise VaultError(f"{folder} is not in a git repository. Run this inside your code's repository.")
        self.lock = folder / common / "amvault-trail.lock"

    @cached_property
    def identity(self) -> list[str]:
        """Notes are commits, and git makes none without a name."""
        known = ask_git(self.folder, "var", "GIT_COMMITTER_IDENT") and ask_git(
            self.folder, "var", "GIT_AUTHOR_IDENT"
        )
        return [] if known else ["-c", "user.name=amvault", "-c", "user.email=amvault@localhost"]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """`git notes` takes no lock of its own, and copies notes on an amend or a rebase only if told to."""
        from filelock import FileLock

        with FileLock(self.lock, timeout=120):
            self._configure("notes.rewriteRef", f"{OWN}/*")
            yield

    def _configure(self, key: str, value: str) -> None:
        if value not in ask_git(self.folder, "config", "--get-all", key).splitlines():
            git(self.folder, "config", "--local", "--add", key, value)

    def resolve(self, name: str) -> str:
        if found := ask_git(
            self.folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        ):
            return found
        raise VaultError(
            "This repository has no commit yet. Make one first."
            if name == "HEAD"
            else f"There is no commit {name}. `git log` lists them."
        )

    def add(
        self, text: str, kind: str, name: str, agent: str, project: Project | None = None
    ) -> tuple[str, list[str]]:
        """With `project`, a decision also joins its decisions. Returns the commit, and what was done."""
        refuse_secrets(text)
        if not (text := printable(text).replace("\0", "").strip()):
            raise VaultError("The text is empty. Say what you decided or intend, and why.")
        if project and kind != "decision":
            raise VaultError(
                "Only a decision goes into a project's decisions. Leave out the project or the type."
            )
        commit = self.resolve(name)
        now = datetime.now().astimezone().isoformat(timespec="milliseconds")
        line = json.dumps(
            {"version": VERSION, "time": now, "type": kind, "agent": agent, "text": text}, ensure_ascii=False
        )
        with self._writing():
            self._merge_fetched()
            if not any(
                (note["type"], note["text"]) == (kind, text) for note in self._notes({commit}).get(commit, [])
            ):
                git(
                    self.folder,
                    *self.identity,
                    "notes",
                    f"--ref={OWN}/{kind}",
                    "append",
                    "--file=-",
                    commit,
                    stdin=line,
                )
        return commit, [
            f"Noted the {kind} on {commit[:10]}.",
            *(_remember(project, text, commit, agent) if project else []),
        ]

    def _refs(self, *prefixes: str) -> list[str]:
        refs = git(self.folder, "for-each-ref", "--format=%(refname)", *prefixes).split()
        return [ref for ref in refs if ref.split("/")[-2] == "agent"]

    def _stored(self, ref: str, commits: set[str] | None = None) -> Iterator[tuple[str, str]]:
        listed = [line.split() for line in git(self.folder, "notes", f"--ref={ref}", "list").splitlines()]
        listed = [pair for pair in listed if commits is None or pair[1] in commits]
        for pair, data in zip(
            listed, read_objects(self.folder, [pair[0] for pair in listed], SIZE_LIMIT), strict=True
        ):
            yield from ((pair[1], line) for line in data.decode(errors="replace").split("\n") if line.strip())

    def _notes(self, commits: set[str]) -> dict[str, list[dict[str, str]]]:
        """Fetched ones too, which a plain `git fetch` brings but cannot merge."""
        lines = {
            (ref.rpartition("/")[2], *found): None
            for ref in self._refs(OWN, FETCHED)
            for found in self._stored(ref, commits)
        }
        notes: dict[str, list[dict[str, str]]] = {}
        for kind, commit, line in lines:
            notes.setdefault(commit, []).append(_parsed(kind, line))
        return {commit: sorted(each, key=lambda note: note["time"]) for commit, each in notes.items()}

    def show(self, name: str = "HEAD") -> list[Commit]:
        return self._annotated("--no-walk", self.resolve(name))

    def log(self, name: str = "HEAD", *, base: str | None = None, limit: int | None = None) -> list[Commit]:
        return self._annotated(self.resolve(name), *([f"^{self.resolve(base)}"] if base else []))[:limit]

    def _annotated(self, *revisions: str) -> list[Commit]:
        listed = git(self.folder, "log", "--no-show-signature", "--format=%H %s", *revisions, "--").split(
            "\n"
        )
        subjects = dict(line.partition(" ")[::2] for line in listed if line)
        notes = self._notes(set(subjects))
        return [
            {"commit": commit, "subject": redact(printable(subject)), "notes": notes[commit]}
            for commit, subject in subjects.items()
            if commit in notes
        ]

    def _merge_fetched(self) -> None:
        """Where both sides annotated a commit, the lines of both stay."""
        for ref in self._refs(FETCHED):
            own = f"--ref={OWN}/{ref.rpartition('/')[2]}"
            git(
                self.folder, *self.identity, "notes", own, "merge", "--quiet", "--strategy=cat_sort_uniq", ref
            )

    def sync(self, remote: str | None, *, auto_fetch: bool = False) -> str:
        """Fetch, merge and push the notes. Returns the remote's name."""
        remotes = git(self.folder, "remote").split()
        remote = remote or next((name for name in ("origin", *remotes) if name in remotes), None)
        if remote is None or remote not in remotes:
            raise VaultError(
                f"This repository has no remote {remote or 'yet'}. Add one with `git remote add`."
            )
        refspec = f"+{OWN}/*:{FETCHED}/{remote}/agent/*"
        with self._writing():
            if auto_fetch:
                self._configure(f"remote.{remote}.fetch", refspec)
            for attempts_left in reversed(range(PUSH_ATTEMPTS)):
                git(self.folder, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", remote, refspec)
                self._merge_fetched()
                try:
                    self._push(remote)
                    break
                except GitError:  # Another clone may have pushed since the fetch.
                    if not attempts_left:
                        raise
        return remote

    def _push(self, remote: str) -> None:
        refs = self._refs(OWN)
        for ref in refs:
            fetched = ref.replace(OWN, f"{FETCHED}/{remote}/agent")
            sent = set(self._stored(fetched)) if fetched in self._refs(FETCHED) else set()
            for commit, line in set(self._stored(ref)) - sent:
                if find_secrets(line):
                    raise Refused(
                        f"A note on {commit[:10]} in {ref} holds a secret, so nothing was pushed. Delete that ref with `git update-ref -d {ref}`, and sync again."
                    )
        if refs:
            git(self.folder, "push", "--quiet", "--no-follow-tags", remote, *(f"{ref}:{ref}" for ref in refs))


def _parsed(kind: str, line: str) -> dict[str, str]:
    """A line that someone else wrote is shown as it is."""
    try:
        stored = json.loads(line)
        fields = {
            "text": str(stored["text"]),
            **{name: str(stored.get(name, "")) for name in ("agent", "time")},
        }
    except (ValueError, LookupError, TypeError):
        fields = {"text": line, "agent": "", "time": ""}
    return {"type": kind, **{name: redact(printable(value)) for name, value in fields.items()}}


def _remember(project: Project, text: str, commit: str, agent: str) -> list[str]:
    from amvault.memory.scaffold import Draft, new_note
    from amvault.memory.write import apply

    title = one_line(text.partition("\n")[0].partition(". ")[0], 80)
    draft = Draft("decision", title, "" if title == text else text, source=f"commit {commit[:12]}")
    change, path = apply(project.vault, partial(new_note, project=project, draft=draft), agent=agent)
    return [f"Added it to {path}.", *change.notices]


def as_text(commits: list[Commit]) -> str:
    lines = []
    for each in commits:
        lines.append(f"{each['commit'][:10]} {each['subject']}")
        for note in each["notes"]:
            by = ", ".join(filter(None, [note["agent"], note["time"][:10]]))
            lines.append(f"  {note['type']}{f' ({by})' * bool(by)}: " + note["text"].replace("\n", "\n    "))
    return "\n".join(lines)
