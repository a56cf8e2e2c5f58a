"""A project's decisions: one file, with a dated heading for each."""

import re
from datetime import date
from itertools import chain
from typing import NamedTuple

from amvault.base.cache import digest
from amvault.base.markdown.document import Document
from amvault.base.markdown.links import PUNCTUATION
from amvault.base.text import one_line
from amvault.vault.note import day_in, unescaped

HEADING = re.compile(r"^## +(?P<day>\d{4}-\d\d-\d\d)?[ :–—-]*(?P<title>.*?)[ \t]*$", re.MULTILINE)
SUPERSEDED = "Superseded by "
NEIGHBOURS = 6
# Git merges the lines that two new entries share into one. A last line of its own keeps each entry whole.
CLOSING = re.compile(r"(?m)^<!-- end [0-9a-f]{6} -->$\n?")


class Decision(NamedTuple):
    day: date | None
    title: str
    body: str
    heading: str
    heading_end: int
    is_as_recorded: bool = False  # whether the hash in a closing line vouches for it

    @property
    def superseded(self) -> bool:
        return self.body.lstrip("*_> ").startswith(SUPERSEDED)

    @property
    def entry(self) -> str:
        return f"## {self.heading}\n\n{self.body}".rstrip()

    @property
    def closing(self) -> str:
        return f"<!-- end {digest(self.entry)[:6]} -->"

    @property
    def anchor(self) -> str:
        return "#" + one_line(PUNCTUATION.sub(" ", self.heading))


def read(text: str) -> list[Decision]:
    """Split a decisions file at its dated headings."""
    headings = Document("", text).outside_code(HEADING)
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    decisions, closings = [], []
    for heading, end in zip(headings, ends, strict=False):
        day, title, start = day_in(heading["day"] or ""), unescaped(heading["title"]), heading.end("title")
        body = text[start:end].strip()
        closings.append([line.strip() for line in CLOSING.findall(body)])
        body = CLOSING.sub("", body).strip()
        decisions.append(Decision(day, title, body, heading[0].removeprefix("##").strip(), start))
    return _untangled(decisions, closings) if any(closings) else decisions


def _untangled(written: list[Decision], closings: list[list[str]]) -> list[Decision]:
    """Give each entry its whole text again. `closings` has the closing lines that stand under each.

    Git runs entries together that share four lines or more: first their headings, and then their text.
    """

    def joined(at: int, shared: Decision) -> Decision:
        return written[at]._replace(body=f"{written[at].body}\n{shared.body}".strip())

    decisions = list(written)
    unclosed: list[int] = []
    for at, own in enumerate(closings):
        for _ in own[1 : len(unclosed) + 1]:
            earlier = unclosed.pop()
            decisions[earlier] = joined(earlier, written[at])
        if not own:
            unclosed.append(at)
    marks = set(chain(*closings))
    for at, guess in enumerate(decisions):
        # The hash in its closing line tells whether that guess was right, or whose text it shared.
        near = range(max(at - NEIGHBOURS, 0), min(at + NEIGHBOURS, len(written)))
        wholes = chain([guess], (joined(at, written[other]) for other in near if closings[other]))
        if whole := next((whole for whole in wholes if whole.closing in marks), None):
            decisions[at] = whole._replace(is_as_recorded=True)
    return decisions


def standing(text: str) -> list[Decision]:
    """Return the decisions that no later one has superseded. One that two machines recorded counts once."""
    live = (decision for decision in read(text) if not decision.superseded)
    return list({kept.entry if kept.is_as_recorded else at: kept for at, kept in enumerate(live)}.values())
