"""Making a piece a note of the vault: its properties, and links that still lead somewhere."""

import os
import posixpath
import re
from datetime import date
from pathlib import Path

from amvault.agents.importer.sources import Piece
from amvault.core import frontmatter
from amvault.core.document import Document
from amvault.core.links import Resolver, has_anchor, split_target
from amvault.core.markdown import Link
from amvault.core.note import Note, day_in, escaped
from amvault.core.secrets import redact
from amvault.core.text import Splice, fold, one_line, printable, spliced
from amvault.core.vault import stem
from amvault.memory import relink
from amvault.memory.change import Change
from amvault.memory.masked import masked_text


class Linker:
    def __init__(self, change: Change, paths: dict[Piece, str]) -> None:
        self.change, self.paths, self.unlinked = change, paths, 0
        self.by_file: dict[str, list[Piece]] = {}
        for piece in paths:
            self.by_file.setdefault(_rooted(piece.file), []).append(piece)
        self.originals = Resolver(self.by_file)
        # Claude's notes also link by the `name` in their properties.
        self.by_name = {
            (piece.file.parent, fold(Note("", piece.text).text("name"))): piece for piece in paths
        }

    def relinked(self, piece: Piece) -> str:
        document, own = Document(piece.file.name, piece.text), self.paths[piece]
        splices: list[Splice] = []
        for link in document.links:
            name, anchor = split_target(link.target, link.style)
            if not (target := self._target(piece, name, anchor, link)):
                if name and not self.change.resolver.resolve(own, name, link.style):
                    splices += _as_text(piece.text, link)
                    self.unlinked += 1
            elif name or target != own:
                relative = posixpath.relpath(target, posixpath.dirname(own))
                new = stem(target) if link.style == "wiki" else relative
                if fold(new) != fold(name):
                    splices.append(relink.retargeted(piece.text, link, new))
        return spliced(piece.text, splices)

    def _target(self, piece: Piece, name: str, anchor: str, link: Link) -> str | None:
        source = _rooted(piece.file)
        beside = os.path.normpath(posixpath.join(posixpath.dirname(source), name))
        file = self.originals.resolve(source, f"/{beside}", link.style) or self.originals.resolve(
            source, name, link.style
        )
        sections = self.by_file.get(file or "") or list(
            filter(None, [self.by_name.get((piece.file.parent, fold(name)))])
        )
        for each in sections if anchor and len(sections) > 1 else ():
            outline = Document("", each.text).outline
            if has_anchor(anchor, link.style, outline.headings, outline.blocks):
                return self.paths[each]
        return self.paths[piece if not name else sections[0]] if sections else None


def _rooted(file: Path) -> str:
    """Without dot-folders, in which no link would resolve."""
    return re.sub(r"(?<=/)\.", "_", file.as_posix()).lstrip("/")


def _as_text(text: str, link: Link) -> list[Splice]:
    """The words stay, and so does the place that they pointed to."""
    splices = relink.unlinked(text, link)
    start, end, shown = splices[-1]
    if link.target not in spliced(text[:end], splices)[link.at :] and not link.quote:
        splices[-1] = (start, end, f"{shown} (`{link.target}`)")
    return splices


def as_note(piece: Piece, text: str, source: str, today: date) -> str:
    found = frontmatter.read(text)
    old = Note(printable(piece.file.name), text)
    head, body = text[: found.body], text[found.body :].strip("\n")
    described = old.text("description")
    if found.problem:
        # Properties that do not parse stay as text, so that nothing is lost and the note is valid.
        described = said[1] if (said := re.search(r"(?m)^description: *(.*)", head)) else ""
        head, body = "", f"{body}\n\n```yaml\n{head}```" if head else body
    title = piece.section.partition("\n")[0] or old.text("name") or redact(old.title)
    if not old.heading and not body.startswith("#"):
        body = f"# {escaped(title)}\n\n{body}"
    wanted = {
        "type": piece.kind if not old.text("type") or piece.origin else "",
        "summary": ""
        if old.text("summary")
        else one_line(described, 200).replace("[[", "").replace("](", "] ("),
        "created": "" if day_in(old.text("created")) else str(old.created or today),
        "imported_from" if old.text("source") else "source": source.replace("[[", "").replace("](", "] ("),
        "agent": "" if old.text("agent") else piece.origin,
    }
    for attempt in (f"{head}{body}\n", f"{body}\n\n```yaml\n{head}```\n"):
        try:
            for name, value in wanted.items():
                attempt = frontmatter.with_property(attempt, name, value) if value else attempt
            break
        except ValueError:
            continue
    return masked_text(attempt)
