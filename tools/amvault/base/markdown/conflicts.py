"""The two versions that an unfinished merge leaves in a file, between its marker lines."""

import re
from collections.abc import Iterator

from amvault.base.markdown.document import Document
from amvault.base.markdown.syntax import Span, within

CONFLICTED = (
    "a git merge left two versions in the file. "
    "Keep the text that you want from each, and delete the three marker lines (<<<<<<<, ======= and >>>>>>>)"
)
OPENING = "<" * 7
LINES = rf"(?:(?!{OPENING}).*\n)*?"
CONFLICT = (
    rf"(?m)^{OPENING}(?: .*)?\n(?P<ours>{LINES})(?:\|{{7}}(?: .*)?\n{LINES})?"
    rf"={{7}} ?\n(?P<theirs>{LINES})>{{7}}(?: .*)?(?:\n|\Z)"
)
MARKER = r"(?m)^(?:(?P<opens><{7})|>{7})(?P<label> .*)?$"
# The labels of a pull, a rebase and a stash. An example mostly names a branch instead.
WRITTEN_BY_GIT = r" (?:origin/|[0-9a-f]{40}|[0-9a-f]{7,} \(|Stashed changes)"
TOPIC = r"(?i)[ck]onfli[ck]?t|конфликт|[冲衝]突|競合|コンフリクト|충돌"


def has_conflict(text: str) -> bool:
    return bool(_conflicts(text))


def only(text: str, *sides: str) -> str:
    """Return `text` without the markers, and in each conflict with `ours`, `theirs` or both."""
    for conflict in reversed(_conflicts(text)):
        kept = "".join(text[slice(*conflict.span(side))] for side in sides)
        text = text[: conflict.start()] + kept + text[conflict.end() :]
    return text


def marker_spans(text: str) -> list[Span]:
    """Return where the marker lines stand, with the common ancestor's lines where git shows those."""
    spans: list[Span] = []
    for conflict in _conflicts(text):
        edges = [conflict.start(), *conflict.span("ours"), *conflict.span("theirs"), conflict.end()]
        spans += zip(edges[::2], edges[1::2], strict=True)
    return spans


def _conflicts(text: str) -> list[re.Match[str]]:
    """Find each conflict that still has all its marker lines."""
    whole = (re.compile(CONFLICT).match(text, start) for start in starts(Document("", text)))
    return [conflict for conflict in whole if conflict]


def starts(document: Document, *, has_code_blocks: bool = True) -> Iterator[int]:
    """Yield the offset of each conflict, and of each marker that is left over from one.

    In a code block, markers are an example, unless git has labelled them and no word nearby says "conflict".
    """
    text = document.text
    markers = list(re.finditer(MARKER, text)) if OPENING in text or ">" * 7 in text else []
    for index, marker in enumerate(markers):
        in_code = has_code_blocks and within(document.outline.code, marker.start())
        if in_code and re.search(TOPIC, text[max(marker.start() - 1000, 0) : marker.end() + 1000]):
            continue
        labels = [either["label"] or "" for either in markers[index : index + (2 if marker["opens"] else 1)]]
        is_gits = any(re.match(WRITTEN_BY_GIT, label) for label in labels)
        if marker["opens"]:
            is_real = is_gits or (not in_code and labels != [""])
        else:  # Seven `>` alone may be a deep quote.
            is_real = is_gits and not (index and markers[index - 1]["opens"])
        if is_real:
            yield marker.start()
