"""The items of a compacted.md, in the many forms that agents and people give them."""

import re
from itertools import pairwise
from typing import NamedTuple

from amvault.base.markdown.document import Document
from amvault.base.markdown.links import split_target
from amvault.base.paths import stem
from amvault.base.text import fold, one_line
from amvault.base.words import words
from amvault.vault.note import COMMENT, Note

DROPPED = re.compile(r"(?ims)^#+ Dropped(?: lessons)?\b(?![ -]\w).*?(?=^#+ |\Z)")
LINK = re.compile(r"\[\[[^\]\n]*\]\]|\[[^\]\n]*\]\([^)\n]*\.md>?\)")
MARK = r"[ \t]*(?:[-*+]|\d+[.)]|#+) "
# Before a paragraph, an item at any depth, a heading, a table's row, or a line that is a sentence of its own.
BREAK = re.compile(rf"\n[ \t]*\n(?![ \t])|\n(?={MARK}|\|)|(?<=[.!\])])\n(?=[A-Z])")
HEADING = re.compile(r"(?m)^#+ .*")
# A table's head, and the line that defines a link's label.
NO_LESSON = re.compile(r"(?m)^(?:\|.*\n\|[-:| ]+|\[[^\]^\n]+\]: \S+)$")
LABEL = re.compile(r"\|([^\]]+)\]\]|\[([^\[\]]+)\]\(")
GROUP_WORDS = 3  # An item this short, with others indented below it, only groups those.


class Item(NamedTuple):
    """One lesson of a compacted.md."""

    text: str
    cited: set[str]  # the folded names of the notes behind it
    heading: str = ""  # of its section, which may say where it applies


def kept_items(note: Note) -> list[Item]:
    """Return each list item, table row or paragraph of a compacted.md that is not listed as dropped."""
    return items_in(DROPPED.sub("", note.body))


def items_in(body: str, *, with_headings: bool = False) -> list[Item]:
    """Split a text into items. A heading is one only if it has links of its own, or heads nothing."""
    text = HEADING.sub(r"\n\g<0>\n", NO_LESSON.sub("", COMMENT.sub("", body)))
    blocks = [block.strip("\n") for block in BREAK.split(text) if block.strip()]
    items: list[Item] = []
    headings: set[int] = set()  # their positions among the items
    section = ""
    for block, following in pairwise([*blocks, ""]):
        links = Document("", f"\n{block.strip()}").links
        cited = {fold(stem(split_target(link.target, link.style)[0])) for link in links}
        wording = _wording(block)
        is_group = len(wording.split()) <= GROUP_WORDS and re.match(rf"[ \t]{MARK}", following)
        if not words(wording):
            if items:
                items[-1].cited.update(cited)
            continue
        has_section = len(wording.split()) <= GROUP_WORDS or (following and not HEADING.match(following))
        if (HEADING.match(block) and (has_section or block.startswith("# "))) or (
            is_group and re.match("[-*+] ", block)
        ):
            headings.add(len(items))
            section = "" if block.startswith("# ") else wording
        items.append(Item(wording, cited, "" if section == wording else section))
    return [item for at, item in enumerate(items) if with_headings or item.cited or at not in headings]


def _wording(block: str) -> str:
    """Return an item's words without its links. An item that is nothing but a link says the link's label."""
    text = re.sub(rf"^\s*{MARK}", "", block)
    wording = one_line(LINK.sub("", text)).strip("(),;| ")
    label = LABEL.search(text) if text != block and not block[0].isspace() else None
    return wording if words(wording) or not label else label[1] or label[2]
