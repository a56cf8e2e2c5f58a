"""Links that are missing: notes that name each other, and notes that stand alone."""

import re

from amvault.core.projects import is_feedback, project_of
from amvault.core.vault import stem
from amvault.core.words import STOP_WORDS, words
from amvault.memory.review.shelf import Findings, Shelf

NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|\[\[[^\]\n]*\]\]|\]\([^)\n]*\)|https?://\S+", re.DOTALL)
MAX_TEXT = 20_000
# A name that more notes use is an everyday word here, and no mention.
MAX_MENTIONS = {True: 3, False: 10}


def mentions(shelf: Shelf) -> Findings:
    """Each word is looked up once among the names' beginnings, so no two notes are compared."""
    vault = shelf.vault
    owners: dict[tuple[str, ...], set[str]] = {}
    for note in shelf.current:
        if not is_feedback(vault, note.path) and not shelf.is_fixture(note.path):
            for name in {note.title, stem(note.path), *note.items("aliases")}:
                spelled = tuple(words(name))
                if len("".join(spelled)) >= 6 and set(spelled) - STOP_WORDS:
                    owners.setdefault(spelled, set()).add(note.path)
    lengths: dict[str, set[int]] = {}
    for spelled in owners:
        lengths.setdefault(spelled[0], set()).add(len(spelled))
    found: dict[tuple[str, ...], set[str]] = {}
    for note in shelf.current:
        said = words(NOT_PROSE.sub(" ", note.prose[:MAX_TEXT]))
        for at, word in enumerate(said):
            for length in lengths.get(word, ()):
                if (spelled := tuple(said[at : at + length])) in owners:
                    found.setdefault(spelled, set()).add(note.path)
    pairs: dict[tuple[str, str], int] = {}
    for spelled, sources in found.items():
        if len(owners[spelled]) == 1 and len(sources) <= MAX_MENTIONS[len(spelled) == 1]:
            (target,) = owners[spelled]
            for source in sources - {target}:
                if target not in shelf.links[source] and source not in shelf.links[target]:
                    pairs[source, target] = len(spelled) + 5 * (
                        project_of(vault, source) == project_of(vault, target)
                    )
    for source, target in sorted(pairs, key=lambda pair: (pair[::-1] not in pairs, -pairs[pair], pair)):
        if (target, source) not in pairs:
            yield [source, target], f"{stem(source)} mentions [[{stem(target)}]]."
        elif source < target:
            yield [source, target], f"{stem(source)} and {stem(target)} mention each other."


def orphans(shelf: Shelf) -> Findings:
    """Rules and feedback reach agents by their place, and need no link."""
    vault, linked = shelf.vault, set().union(*shelf.links.values())
    for note in shelf.current:
        path = note.path
        by_place = (
            shelf.is_fixture(path)
            or is_feedback(vault, path)
            or vault.holds("rules", path)
            or vault.holds("feedback", path)
        )
        if not by_place and path not in linked and not shelf.links[path]:
            yield [path], ""
