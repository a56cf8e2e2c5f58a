"""Markdown tables as people leave them, read so that one cell can be replaced and nothing else."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from amvault.base.markdown.document import Document
from amvault.base.markdown.syntax import Span, within
from amvault.base.text import Splice

INDENT = re.compile(r"[ \t>]*")
BAR = re.compile(r"\\.|\[\[[^\[\]]*\]\]|(\|)")
RULE = re.compile(r"(?=.*\|)(?=.*-)[-:| \t>]+")
COMMENT = re.compile(r"^(?:<!--.*?-->|%%.*?%%)", re.DOTALL | re.MULTILINE)


class Line(NamedTuple):
    number: int
    start: int
    end: int  # before the line end
    cells: list[Span]  # each without its padding


class Table(NamedTuple):
    headers: list[str]  # empty for lines that look like rows but have no header above them
    header: Line
    rows: list[Line]
    end: int


def tables(text: str) -> Iterator[Table]:
    """Yield the tables outside code, comments and properties."""
    document = Document("", text)
    skipped = [(0, document.frontmatter.body), *document.outline.code]
    comments = [comment.span() for comment in COMMENT.finditer(document.text)]
    run: list[Line] = []
    for number, line in enumerate(re.finditer(r"(.*)(?:\n|\Z)", text + "\n"), 1):
        start, end = line.span(1)
        if "|" in line[1] and not within(skipped, start) and not within(comments, start):
            run.append(Line(number, start, end, _cells(text, start, end)))
        elif run:
            yield from _split(text, run)
            run = []


def _split(text: str, run: list[Line]) -> Iterator[Table]:
    """Split a run of lines with bars into stray rows and a table. A later line of dashes is only a row."""
    rules = (index for index, line in enumerate(run[1:]) if RULE.fullmatch(text, line.start, line.end))
    first = next(rules, len(run))
    if stray := [line for line in run[:first] if text[line.start : line.end].lstrip(" \t>").startswith("|")]:
        yield Table([], stray[0], stray, stray[-1].end)
    if first < len(run):
        headers = [text[start:end].strip("*_` ").lower() for start, end in run[first].cells]
        yield Table(headers, run[first], run[first + 2 :], run[-1].end)


def _cells(text: str, start: int, end: int) -> list[Span]:
    start = indent.end() if (indent := INDENT.match(text, start, end)) else start
    bars = [bar.start() for bar in BAR.finditer(text, start, end) if bar[1]]
    cells = []
    for left, right in zip([start - 1, *bars], [*bars, end], strict=True):
        cell = text[left + 1 : right]
        begin = left + 1 + (len(cell) - len(cell.lstrip()) if cell.strip() else min(len(cell), 1))
        cells.append((begin, begin + len(cell.strip())))
    if bars and not text[bars[-1] + 1 : end].strip():
        cells.pop()
    return cells[1:] if bars and bars[0] == start else cells


def appended_row(text: str, table: Table, values: list[str]) -> Splice:
    """Return the splice that adds a row at the end of a table."""
    indent = INDENT.match(text, table.header.start)
    return table.end, table.end, f"\n{indent[0] if indent else ''}| {' | '.join(values)} |"
