"""Git's merge driver for the queue, the rules index and the principles.

Each of these files has one block of entries: the rows, the list of principles, or the properties. The
driver merges that block entry by entry, and puts the result into all three versions of the file.
`git merge-file` then merges the text around the block, and writes the markers of any conflict.
"""

import re
from pathlib import Path

from amvault.base.markdown import properties
from amvault.base.markdown.conflicts import has_conflict
from amvault.base.text import decode, fold, spliced
from amvault.base.three_way import Block, Conflict, Entry, joined_lists, merge
from amvault.queue.merge_rows import merge_rows, read_rows

NO_BASE = "The two sides have no common version.\n"  # Against this base, every difference is a conflict.
INDEX_LIST = r"(?im)^#+ Principles\b.*\n(?:(?!#+ ).*\n)*?((?:[-*+] .*\[\[.*\n)*[-*+] .*\[\[.*)"


def prepare(path: str, *names: str) -> None:
    """Rewrite the files with the base, our version and theirs, which git hands over to merge `path`."""
    files = [decode(Path(name).read_bytes()) for name in names]
    texts = [file.text for file in files]
    try:
        prepared = _prepared(Path(path).name, texts)
    except Conflict:
        prepared = [NO_BASE, *texts[1:]]
    # All get the line ends of the side that changed those, so that git compares only the text.
    base, ours, theirs = files
    model = theirs if ours.encode("\n") == base.encode("\n") else ours
    for name, data in zip(names, list(map(model.encode, prepared)), strict=True):
        Path(name).write_bytes(data)


def _prepared(name: str, texts: list[str]) -> list[str]:
    if any(map(has_conflict, texts)):
        raise Conflict
    if name == "graduation-queue.md":
        blocks = list(map(read_rows, texts))
        ours, theirs = merge_rows(*(block.entries for block in blocks))
    elif name == "_index.md":
        blocks = list(map(_listed_principles, texts))
        ours, theirs = merge([block.entries for block in blocks], _never_join)
    else:
        blocks = list(map(_properties, texts))
        own, other = ({entry.key for entry in block.entries} for block in blocks[1:])
        # If both sides graduated a row, a check that only one principle has was struck out on the other side.
        ours, theirs = merge(
            [block.entries for block in blocks], _join_property, () if texts[0] else own ^ other
        )
    # If one side has no block, the base gets none either, so that git takes the other side's for new.
    base = ours if all(block.span for block in blocks[1:]) else []
    prepared = list(map(_with_block, texts, blocks, (base, ours, theirs)))
    return prepared if ours == theirs else [NO_BASE, *prepared[1:]]


def _with_block(text: str, block: Block, lines: list[str]) -> str:
    if not block.span:
        return text
    start, end = block.span
    return spliced(text, [(start, end if lines else end + 1, "\n".join(lines))])


def _never_join(base: Entry | None, ours: Entry, theirs: Entry) -> str:
    raise Conflict


def _listed_principles(text: str) -> Block:
    """Read the index's list of principles. An entry's key is the note that it links to."""
    if not (listed := re.search(INDEX_LIST, text)):
        return Block(None, [])
    lines = listed[1].split("\n")
    targets = (re.split(r"[]|#]", line.partition("[[")[2])[0] for line in lines)
    return Block(
        listed.span(1), [Entry(fold(key), line, line) for key, line in zip(targets, lines, strict=True)]
    )


def _properties(text: str) -> Block:
    """Read a principle's properties. An entry is a name with all the lines of its value."""
    start, end = text.find("\n") + 1, text.rfind("\n---", 0, properties.read(text).body)
    if end <= start:
        return Block(None, [])
    entries = re.split(r"\n(?=[^\s#-])", text[start:end])
    return Block(
        (start, end), [Entry(entry.partition(":")[0].strip("\"' "), entry, entry) for entry in entries]
    )


def _join_property(base: Entry | None, ours: Entry, theirs: Entry) -> str:
    """Join what two graduations of one row differ in: the day, and the list of evidence."""
    if ours.key == "created" and not base:
        return min(ours.text, theirs.text)
    if ours.key == "evidence" and all(side.text.startswith("evidence:\n  - ") for side in (ours, theirs)):
        old = base.text.split("\n") if base else []
        return "\n".join(joined_lists(old, ours.text.split("\n"), theirs.text.split("\n")))
    raise Conflict
