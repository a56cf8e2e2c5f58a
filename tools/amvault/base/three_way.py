"""A three-way merge of lists whose entries have keys, such as the rows of a table."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple, TypeVar

Value = TypeVar("Value")


class Conflict(Exception):
    """Both sides changed the same thing, in different ways."""


class Entry(NamedTuple):
    key: str
    text: str
    meaning: str  # the text without its padding. Only a change in this counts as a change.


class Block(NamedTuple):
    span: tuple[int, int] | None  # where the entries stand in their file; None if the file has no such list
    entries: list[Entry]


def joined_lists(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """Return the items of both sides, without those that either side removed."""
    items = filter(None, dict.fromkeys([*ours, *theirs]))
    return [item for item in items if item not in base or (item in ours and item in theirs)]


def changed(base: Value, ours: Value, theirs: Value) -> Value:
    """Return the value of the side that changed it. Raises Conflict."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    raise Conflict


def merge(
    versions: list[list[Entry]],
    join: Callable[[Entry | None, Entry, Entry], str],
    doubtful: Collection[str] = (),
) -> tuple[list[str], list[str]]:
    """Merge the base, ours and theirs. Return the texts for each side, which differ only in the conflicts.

    `join` merges an entry that both sides changed, or raises Conflict. A `doubtful` key is always a conflict.
    """
    base, ours, theirs = map(_by_key, versions)
    for_us: dict[str, list[str]] = {}
    for_them: dict[str, list[str]] = {}
    for key in ours | theirs:
        old, own, other = (version.get(key, []) for version in (base, ours, theirs))
        try:
            if key in doubtful:
                raise Conflict
            for_us[key] = for_them[key] = _merged(old, own, other, join)
        except Conflict:
            for_us[key], for_them[key] = ([entry.text for entry in side] for side in (own, other))
    order = _order(*map(_places, versions))
    left, right = (
        [texts[key][number] for key, number in order if number < len(texts[key])]
        for texts in (for_us, for_them)
    )
    return left, right


def _by_key(entries: list[Entry]) -> dict[str, list[Entry]]:
    """Group entries by key. Those that share a key are merged as a whole."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.key, []).append(entry)
    return groups


def _merged(
    base: list[Entry],
    ours: list[Entry],
    theirs: list[Entry],
    join: Callable[[Entry | None, Entry, Entry], str],
) -> list[str]:
    old, own, other = ([entry.meaning for entry in side] for side in (base, ours, theirs))
    if ours == base or (own == old and other != old):
        return [entry.text for entry in theirs]
    if other in (old, own):
        return [entry.text for entry in ours]
    if len(base) > 1 or len(ours) != 1 or len(theirs) != 1:
        raise Conflict
    return [join(base[0] if base else None, ours[0], theirs[0])]


def _places(entries: list[Entry]) -> list[tuple[str, int]]:
    """Name each entry by its key, and by the number of entries above it that have the same key."""
    seen: Counter[str] = Counter()
    places = []
    for entry in entries:
        places.append((entry.key, seen[entry.key]))
        seen[entry.key] += 1
    return places


def _order(base: list[Value], ours: list[Value], theirs: list[Value]) -> list[Value]:
    """Keep the order of the side that sorted its entries, and put the other side's new ones in between."""
    shared = set(base) & set(ours)
    we_sorted = [place for place in ours if place in shared] != [place for place in base if place in shared]
    order, other = (list(ours), theirs) if we_sorted else (list(theirs), ours)
    position = len(order)
    for place in reversed(other):
        if place in order:
            position = order.index(place)
        else:
            order.insert(position, place)
    return order
