"""Ranking notes for a query: BM25 over the whole note, its best passage, and words that stand together."""

import re
import sqlite3
from itertools import pairwise
from typing import Any

from amvault.core.note import Note
from amvault.core.projects import Project, has_ending, is_archived
from amvault.core.text import one_line
from amvault.core.vault import Vault
from amvault.core.words import STOP_WORDS, searchable, words
from amvault.memory import index
from amvault.memory.masked import masked_note

MAX_TERMS, CANDIDATES, SNIPPET = 40, 60, 240
PASSAGE_WEIGHT, NEARNESS_WEIGHT = 0.5, 0.3


def search(
    vault: Vault, query: str, project: Project | None, *, everywhere: bool = False, limit: int = 10
) -> list[dict[str, Any]]:
    """The results as `--json` gives them, best first."""
    every = list(dict.fromkeys(searchable(word) if word[-1] in "+#" else word for word in words(query)))
    terms = ([word for word in every if word not in STOP_WORDS] or every)[:MAX_TERMS]
    folders = (
        [vault.folders["rules"], project.folder, vault.folders["sources"]]
        if project and not everywhere
        else []
    )
    scope = index.within(folders) if folders or everywhere else ("NOT feedback", [])

    def ask(database: sqlite3.Connection) -> list[tuple[str, float, int]]:
        # Only when no whole word is found do the beginnings of words count.
        return _ranked(database, terms, scope, limit) or _ranked(database, terms, scope, limit, prefix=True)

    return [_result(vault, *found, terms) for found in (index.consult(vault, folders, ask) if terms else [])]


def _ranked(
    database: sqlite3.Connection,
    terms: list[str],
    scope: tuple[str, list[str]],
    limit: int,
    *,
    prefix: bool = False,
) -> list[tuple[str, float, int]]:
    """Path, score and the number of the best passage."""
    # One character of a script without spaces is found as the first of a pair.
    quoted = [f'"{term}"' + "*" * (prefix or (len(term) == 1 and not term.isascii())) for term in terms]
    any_term = " OR ".join(quoted)
    notes = database.execute(
        "SELECT id, path, outdated, -bm25(texts, 4, 2, 1) AS score FROM texts CROSS JOIN notes ON id = texts.rowid "
        f"WHERE texts MATCH ? AND ({scope[0]}) ORDER BY outdated, score DESC LIMIT ?",
        [any_term, *scope[1], min(limit + CANDIDATES, 2**31)],
    ).fetchall()
    if not notes:
        return []
    among = ",".join(str(note[0]) for note in notes)
    best = _best_passages(database, any_term, among)
    pairs = " OR ".join(f"NEAR({one} {other}, 3)" for one, other in pairwise(quoted))
    near = _best_passages(database, pairs, among) if pairs else {}
    tops = [max((each[0] for each in scores.values()), default=1.0) for scores in (best, near)]
    top = max(note[3] for note in notes)
    ranked = []
    for number, path, outdated, score in notes:
        passage, place = best.get(number, (0.0, 0))
        total = (
            score / top
            + PASSAGE_WEIGHT * passage / tops[0]
            + NEARNESS_WEIGHT * near.get(number, (0.0, 0))[0] / tops[1]
        )
        # From 0 to 1 for an outdated note, and from 1 to 2 for the others.
        ranked.append((path, total / (1 + PASSAGE_WEIGHT + NEARNESS_WEIGHT) + (not outdated), place))
    return sorted(ranked, key=lambda found: (-found[1], found[0]))[:limit]


def _best_passages(database: sqlite3.Connection, match: str, among: str) -> dict[int, tuple[float, int]]:
    best: dict[int, tuple[float, int]] = {}
    for row, score in database.execute(
        "SELECT rowid, -bm25(passages) FROM passages "
        f"WHERE passages MATCH ? AND rowid >> {index.PASSAGE_BITS} IN ({among})",
        [match],
    ):
        number, place = divmod(row, 1 << index.PASSAGE_BITS)
        if score > best.get(number, (0, 0))[0]:
            best[number] = score, place
    return best


def _result(vault: Vault, path: str, score: float, place: int, terms: list[str]) -> dict[str, Any]:
    note = masked_note(vault, path)
    result = {
        "path": path,
        "title": one_line(note.title, 200),
        "summary": note.summary,
        "snippet": _snippet(note, place, terms),
        "score": round(score, 4),
        "status": "superseded" if note.successor else "archived" if is_archived(vault, path) else "current",
    }
    return result | ({"superseded_by": note.successor} if note.successor else {})


def _snippet(note: Note, place: int, terms: list[str]) -> str:
    pieces = index.passages(note)[: max(place, 1)]
    shown = re.findall(r"[!-~]+ ?|\S{1,20} ?", one_line(pieces[-1]))
    beginnings = [term[: max(4, len(term) - 3)] for term in terms]
    hits = [{each for each in beginnings if f" {each}" in f" {' '.join(words(word))}"} for word in shown]
    starts = [at for at, found in enumerate(hits) if found]
    first = max(starts, key=lambda at: len(set().union(*hits[at : at + 25])), default=0)
    first = (
        max(first - (1 if len(shown) and not shown[first].isascii() else 6), 0)
        if len(pieces[-1]) > SNIPPET
        else 0
    )
    snippet = "…" * bool(first) + one_line("".join(shown[first:]), SNIPPET)
    if has_ending(note.path, "decisions"):
        section = f"\n{''.join(pieces)}".rpartition("\n## ")[2]
        if (mark := re.search(r"^Superseded by .*", section, re.MULTILINE)) and mark[0] not in snippet:
            return f"({mark[0]}) {snippet}"
    return snippet


def as_text(results: list[dict[str, Any]]) -> str:
    shown = []
    for result in results:
        status = {"superseded": f" (superseded by {result.get('superseded_by')})", "archived": " (archived)"}
        summary = result["summary"] if result["summary"].rstrip("…") not in result["snippet"] else ""
        lines = [
            result["path"] + status.get(result["status"], ""),
            result["title"],
            summary,
            result["snippet"],
        ]
        shown.append("\n  ".join(filter(None, lines)))
    return "\n\n".join(shown)
