"""A project's distilled memory. A line is the toolkit's only while it matches its own id."""

import re
from datetime import date
from hashlib import sha256
from typing import NamedTuple

from amvault.base.secrets import redact
from amvault.base.text import fold, size
from amvault.vault.note import Note, escaped, unescaped
from amvault.vault.projects import ARCHIVE, Project
from amvault.write.transaction.change import Change

ITEM = re.compile(r"- (?P<body>.*) %%(?P<id>[0-9a-f]{6}) (?P<score>-?\d{1,9})%%\n?")
CITATION = re.compile(r" \(chat [^()]*\)$")
HEAD = """\
---
type: distilled
---
# Distilled: {}

%% From chats. A line that you write or edit is yours, and stays. %%

"""


class LessonEdit(NamedTuple):
    """Adds `text` as a lesson, deletes the lesson whose id is `item`, or with both replaces it."""

    item: str
    text: str = ""
    chat: str = ""
    day: str = ""
    general: bool = False

    @property
    def body(self) -> str:
        return f"{escaped(self.text)} (chat {self.chat}, {self.day})"


class Revision(NamedTuple):
    scores: dict[str, int]
    edits: list[LessonEdit]


class Item(NamedTuple):
    line: int
    body: str
    score: int


def _id(body: str) -> str:
    return sha256(body.encode(errors="replace")).hexdigest()[:6]


def _wording(line: str) -> str:
    bare = re.sub(r" %%\w+ -?\d+%%$", "", line.strip().removeprefix("- "))
    return unescaped(CITATION.sub("", bare))


class DistilledMemory:
    def __init__(self, text: str) -> None:
        self.original = text
        self.lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        self.items: dict[str, Item] = {}
        for index, match in enumerate(map(ITEM.fullmatch, self.lines)):
            if match and match["id"] in self.items and match["id"] == _id(match["body"]):
                self.lines[index] = ""  # A merge keeps both versions of a line that two machines scored.
            elif match and match["id"] == _id(match["body"]):
                self.items[match["id"]] = Item(index, match["body"], int(match["score"]))
        self.removed: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self.lines)

    def wordings(self) -> list[str]:
        lines = Note("", redact(self.text)).prose.split("\n")
        return [_wording(line) for line in lines if line.strip() and not line.startswith(("#", "%%"))]

    def shown(self) -> list[dict[str, str]]:
        """Return the lessons for a model. Only the toolkit's lines have an id by which to edit them."""
        ids = {_wording(item.body): key for key, item in self.items.items()}
        return [({"id": ids[text]} if text in ids else {}) | {"text": text} for text in self.wordings()]

    def revise(self, revision: Revision) -> None:
        for key, score in revision.scores.items():
            self._score(key, score)
        for edit in revision.edits:
            if not edit.item:
                self._add(edit, 0)
            elif edit.item in self.items:
                old = self._remove(edit.item, "replaced" if edit.text else "deleted")
                self._add(edit, max(old.score, 0))

    def _add(self, edit: LessonEdit, score: int) -> None:
        """Add a lesson, or give a point to the same one if it is there already."""
        wording = fold(edit.text)
        if same := [key for key, item in self.items.items() if fold(_wording(item.body)) == wording]:
            self._score(same[0], 1)
        elif wording and wording not in map(fold, self.wordings()):
            if self.text and not self.text.endswith("\n"):
                self.lines.append("\n")
            self.lines.append("\n")
            self._put(Item(len(self.lines) - 1, edit.body, score))

    def _score(self, key: str, points: int) -> None:
        if key in self.items and points:
            self._put(self.items[key]._replace(score=self.items[key].score + points))

    def _put(self, item: Item) -> None:
        key, old = _id(item.body), self.lines[item.line]
        self.items[key] = item
        self.lines[item.line] = f"- {item.body} %%{key} {item.score}%%{old[len(old.rstrip()) :]}"

    def _remove(self, key: str, why: str) -> Item:
        item = self.items.pop(key)
        self.lines[item.line] = ""
        self.removed.append(f"- {item.body}; {why} on {date.today()}")
        return item

    def evict(self, budget: int) -> None:
        """Remove lessons until the file fits: the lowest score first, and on a tie the oldest."""
        for key in sorted(self.items, key=lambda key: (self.items[key].score, self.items[key].line)):
            if size(self.text) <= budget:
                return
            self._remove(key, "evicted")

    def save(self, change: Change, project: Project) -> None:
        if self.text != self.original:
            change.write(project.file("distilled"), self.text)
        if self.removed:
            # One file for each year, so that none grows without end.
            archive = f"{project.memory}/{ARCHIVE}/{project.name}-evicted-{date.today().year}.md"
            old = change.read(archive)
            head = f"# No longer in the distilled memory of {escaped(project.title)}\n"
            change.write(archive, "\n".join([old.text.rstrip("\n") or head, *self.removed, ""]))
