"""Merging the queue's rows from two machines. An approval holds only for the text that the human saw."""

import re

from amvault.base.markdown.syntax import Span
from amvault.base.markdown.table import tables
from amvault.base.text import fold, one_line, spliced
from amvault.base.three_way import Block, Conflict, Entry, changed, joined_lists, merge
from amvault.lessons.queue_table import APPROVING, CUE, EVIDENCE_COMMA, NEW, columns, id_for, read_status

LAYOUT = ""  # the key of every line that is no row: a header, or text between two tables


def read_rows(text: str) -> Block:
    """Read the lines from the queue's first table to its last. A row's key is its id and its headers."""
    found = [table for table in tables(text) if {"rule", "status"} <= columns(table.headers).keys()]
    if not found:
        return Block(None, [])
    rows = {}
    for table in found:
        for line in table.rows:
            cells = [one_line(text[start:end]) for start, end in line.cells]
            named = _named(table.headers, cells)
            row_id = named.get("id", "").strip("`* ") or id_for(CUE.split(named.get("rule", ""))[0], [])
            key = "\n".join([fold(row_id), *table.headers])
            rows[line.number] = Entry(key, text[line.start : line.end], "\n".join(cells))
    start, end = found[0].header.start, found[-1].end
    lines = enumerate(text[start:end].split("\n"), found[0].header.number)
    entries = [rows.get(number, Entry(LAYOUT, line, re.sub(r"[- ]", "", line))) for number, line in lines]
    return Block((start, end), entries)


def merge_rows(base: list[Entry], ours: list[Entry], theirs: list[Entry]) -> tuple[list[str], list[str]]:
    """Return the lines for each side, which differ only in the conflicts. Raises Conflict for the whole."""
    if ours == base or theirs == base:
        lines = [entry.text for entry in (theirs if ours == base else ours)]
        return lines, lines
    own, other = ([entry.meaning for entry in side if entry.key == LAYOUT] for side in (ours, theirs))
    if own != other:
        raise Conflict
    return merge(
        [base, ours, theirs], _join, _rewordings(base, ours, theirs) | _rewordings(base, theirs, ours)
    )


def _rewordings(base: list[Entry], side: list[Entry], other: list[Entry]) -> set[str]:
    """Return the new approved rows of `side`, if one may be a row that `other` has changed or deleted.

    A row without an id gets another key when it is reworded, and then looks like a new row.
    """
    old_keys, keys = ({entry.key for entry in version} for version in (base, side))
    untouched = {entry.meaning for entry in other}
    gone = [entry for entry in base if entry.key not in keys and not entry.key.startswith("sample\n")]
    if all(entry.meaning in untouched for entry in gone):
        return set()
    new = [entry for entry in side if entry.key != LAYOUT and entry.key not in old_keys]
    return {entry.key for entry in new if _decision(entry)[1] in APPROVING}


def _join(base: Entry | None, ours: Entry, theirs: Entry) -> str:
    """Merge a row cell by cell, and keep our padding. Raises Conflict."""
    headers = ours.key.split("\n")[1:]
    known = columns(headers)
    own, other = ours.meaning.split("\n"), theirs.meaning.split("\n")
    old = base.meaning.split("\n") if base else [""] * len(headers)
    if not len(old) == len(own) == len(other) == len(headers):
        raise Conflict
    if not base:  # Both machines added the row, and it began as a proposal on each.
        old[known["status"]] = NEW
    elif own[known["rule"]] != other[known["rule"]]:
        # A status belongs to the wording that it was given for.
        changed(*map(_decision, (base, ours, theirs)))
    names = {index: name for name, index in known.items()}
    cells = [
        _cell(names.get(index), *values) for index, values in enumerate(zip(old, own, other, strict=True))
    ]
    edits = zip(_spans(ours.text), own, cells, strict=True)
    return spliced(ours.text, [(*span, cell) for span, present, cell in edits if cell != present])


def _cell(column: str | None, base: str, ours: str, theirs: str) -> str:
    if base not in (ours, theirs) and ours != theirs:
        if column == "evidence":
            parts = (list(map(str.strip, re.split(EVIDENCE_COMMA, cell))) for cell in (base, ours, theirs))
            return ", ".join(joined_lists(*parts))
        statuses = {read_status(ours), read_status(theirs)}
        if column == "status" and None not in statuses and (len(statuses) == 1 or statuses == {*APPROVING}):
            return theirs if read_status(theirs) == "graduated" else ours
    return changed(base, ours, theirs)


def _decision(row: Entry) -> tuple[str, str | None]:
    """Return a row's rule with its checks, and its status."""
    named = _named(row.key.split("\n")[1:], row.meaning.split("\n"))
    return named.get("rule", ""), read_status(named.get("status", ""))


def _named(headers: list[str], cells: list[str]) -> dict[str, str]:
    return {name: cells[index] for name, index in columns(headers).items() if index < len(cells)}


def _spans(line: str) -> list[Span]:
    """Return where the cells of one line stand, by reading the line as the header of a table."""
    return next(tables(f"{line}\n|-|")).header.cells
