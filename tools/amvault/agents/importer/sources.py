"""Reading other agents' memories, and loose Markdown, as pieces that each become one note."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from amvault.agents.hosts import claude, codex, gemini, opencode, pi
from amvault.core import files, frontmatter
from amvault.core.document import Document
from amvault.core.errors import VaultError
from amvault.core.markdown.syntax import within
from amvault.core.note import Note
from amvault.core.text import decode, is_binary, printable
from amvault.core.vault import is_note, stem
from amvault.memory.masked import masked_text

INSTRUCTIONS = ("claude", "claude.local", "agents", "gemini", "memory", "memory_summary", "raw_memories")
LONG = 1500  # characters from which a file of instructions is split at its headings
ABOUT_THE_USER = re.compile(
    r"(?i)\b(?:user|personal|global|my) (?:profile|preferences?)\b|^preferences?$|\babout (?:me|the user)\b|\bwho i am\b"
)
INDEX_LINE = re.compile(r"\s*(?:#.*|[-*] *\[[^\]]*\]\([^)]*\.md\).*|[-*] *\[\[.*)?")
WORKED_IN = re.compile(r"(?m)^(?:applies_to: *)?cwd[:=] *[\"']?([^;\n\"']+)")


class Piece(NamedTuple):
    file: Path
    section: str  # its heading, if the file was split
    text: str  # without secrets
    kind: str  # memory, feedback or proposal
    origin: str  # an agent's name, or nothing
    label: str  # the file, as its note will name it
    folder: Path | None  # the code repository, where that is known
    name: str  # for its project, failing that


def usual_places() -> list[Path]:
    places = [
        *sorted(claude.folder().glob("projects/*/memory")),
        codex.folder() / "memories",
        pi.folder() / "memory",
    ]
    return [place for place in places if place.is_dir()]


def read(place: Path, skipped: list[str]) -> Iterator[Piece]:
    """`skipped` gains a line for each file that cannot be taken."""
    if not place.exists():
        raise VaultError(f"{place} does not exist. Name a folder of Markdown notes, or one file.")
    if place.is_file():
        yield from _pieces(place, place.parent, skipped, alone=True)
        return
    inner = [*place.glob("projects/*/memory"), *place.glob("*/memory"), *place.glob("memory")]
    if inner := sorted({each for each in inner if _origin(each) == "claude"}):
        yield from (piece for each in inner for piece in read(each, skipped))
        return
    listing = files.list_files(place)
    skipped += [f"{place / path}: {why}" for path, why in listing.unread.items()]
    for path in sorted(listing.files):
        if is_note(path) and "node_modules/" not in path:
            yield from _pieces(place / path, place, skipped, alone=False)


def _origin(folder: Path) -> str:
    if (
        folder.name == "memory"
        and folder.parent.parent.name == "projects"
        and re.match(r"-|[A-Za-z]--", folder.parent.name)
    ):
        return "claude"
    if folder == (codex.folder() / "memories").resolve() or folder.parts[-2:] == (".codex", "memories"):
        return "codex"
    return (
        "pi"
        if folder == (pi.folder() / "memory").resolve() or folder.parts[-3:] == (".pi", "agent", "memory")
        else ""
    )


def _pieces(file: Path, root: Path, skipped: list[str], *, alone: bool) -> Iterator[Piece]:
    try:
        if file.stat().st_size > files.SIZE_LIMIT or is_binary(data := file.read_bytes()):
            raise OSError(0, "it is binary or too large")
    except OSError as error:
        skipped.append(f"{file}: {error.strerror}")
        return
    text = masked_text(
        printable(decode(data).text).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    )
    origin, inner, name = _origin(root), file.relative_to(root).as_posix(), stem(file.name).lower()
    if not text.strip() or (origin and name == "memory" and all(map(INDEX_LINE.fullmatch, text.split("\n")))):
        return  # An index only repeats the notes that it lists.
    folder, project = (
        _claude_project(root.parent)
        if origin == "claude"
        else (None, f"{origin}-memory")
        if origin
        else (root, root.name)
    )
    if not origin and root.name == ".claude":
        folder, project = root.parent, root.parent.name
    hosts = (host.folder().resolve() for host in (claude, codex, gemini, opencode, pi))
    is_global = name in INSTRUCTIONS and file.parent in (Path.home().resolve(), *hosts)
    label = (
        f"{project}/{inner}"
        if not origin
        else f"{origin}: {project}/{inner}"
        if origin == "claude"
        else f"{origin}: {inner}"
    )
    for section, part in (
        _sections(text) if name in INSTRUCTIONS and (len(text) > LONG or origin) else [("", text)]
    ):
        head = part[: frontmatter.read(part).body]
        typed = found[1] if (found := re.search(r"(?m)^\s*type: *[\"']?(\w+)|\Z", head)) else None
        kind = "feedback" if typed == "feedback" else "memory"
        if (
            is_global
            or typed == "user"
            or ((origin or alone) and ABOUT_THE_USER.search(section or Note(inner, part).title))
        ):
            kind = "proposal"
        worked_in = WORKED_IN.search(part) if origin == "codex" else None
        place = Path(worked_in[1].strip()) if worked_in else folder
        yield Piece(
            file, section, part, kind, origin, label, place, place.name if worked_in and place else project
        )


def _sections(text: str) -> list[tuple[str, str]]:
    """Split at the highest level of heading that occurs twice. A heading with nothing under it joins the next."""
    document = Document("", text)
    marks = [
        found
        for found in re.finditer(r"(?m)^(#{1,3}) +(.+)$", text)
        if found.start() >= document.frontmatter.body and not within(document.outline.code, found.start())
    ]
    level = next((size for size in (1, 2, 3) if sum(len(mark[1]) == size for mark in marks) > 1), 0)
    cuts = [mark for mark in marks if len(mark[1]) <= level]
    sections: list[tuple[str, str]] = []
    start = 0
    for heading, end in zip(
        ["", *(cut[2].strip() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)], strict=True
    ):
        if re.search(
            r"(?m)^[^#\s]|^[ \t]+\S", text[max(start, document.frontmatter.body) : end]
        ) or end == len(text):
            repeats = sum(name.partition("\n")[0] == heading for name, _ in sections)
            sections.append((f"{heading}\n{repeats}" if repeats else heading, text[start:end]))
            start = end
    return sections


def _slug(path: str | Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def _claude_project(folder: Path) -> tuple[Path | None, str]:
    """Claude names the folder after the repository's path, in a way that cannot be reversed. So try paths."""
    for transcript in sorted(folder.glob("*.jsonl"))[:5]:
        with suppress(OSError), open(transcript, "rb") as lines:
            for line in islice(lines, 20):
                with suppress(ValueError, LookupError, TypeError):
                    cwd = Path(json.loads(line)["cwd"])
                    if found := next(
                        (each for each in (cwd, *cwd.parents) if _slug(each) == folder.name), None
                    ):
                        return found, found.name
    if found := _on_disk(Path(Path.home().anchor), folder.name):
        return found, found.name
    tail = re.sub(r"^(?:[A-Za-z]-)?-(?:home|Users)-[^-]+", "", folder.name.removeprefix(_slug(Path.home())))
    return None, re.sub(
        r"(?i)^(?:-(?:code|src|dev|work|projects|repos|git|github|documents))+(?=-)", "", tail
    ).strip("-") or "home"


def _on_disk(folder: Path, slug: str) -> Path | None:
    if _slug(folder) == slug:
        return folder
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            if f"{slug}-".startswith(f"{_slug(folder / name)}-") and (found := _on_disk(folder / name, slug)):
                return found
    return None
