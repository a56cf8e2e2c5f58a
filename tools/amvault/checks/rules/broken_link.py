"""A link, an embed or a Canvas card names a file that does not exist.

Links resolve as in Obsidian: by name from any folder, whatever the case. An alias or a title is
no name. Links in code, formulas and comments are skipped.

Correct the link, or create the note. `vault-check --fix` repairs a link whose note has one certain
new place. If you link to notes that you have yet to write, make this rule a warning in `vault.toml`.
"""

from collections.abc import Iterator

from amvault.checks.finding import Fault
from amvault.checks.survey import Survey
from amvault.core.text import fold, one_line
from amvault.core.vault import stem

SEVERITY = "error"
MAX_SEARCHES = 2000  # Each compares a name with all others.


def check(survey: Survey) -> Iterator[Fault]:
    if not (broken := [link for link in survey.doubtful_links if not link.target]):
        return
    aliases = {
        fold(alias.strip()): path
        for path, facts in survey.facts.items()
        for alias in facts.get("aliases", ())
    }
    names = {stem(name): survey.resolver.paths[keys[0]] for name, keys in survey.resolver.by_name.items()}
    choices = sorted(names)
    hints: dict[str, str] = {}
    for link in broken:
        key = fold(stem(link.name))
        if key not in hints:
            if key in names:
                hints[key] = f"Did you mean {names[key]}?"
            elif key in aliases:
                hints[key] = f"It is an alias: write [[{stem(aliases[key])}|{link.name}]]"
            elif len(hints) < MAX_SEARCHES and (near := _nearest(key, choices)):
                hints[key] = f"Did you mean [[{stem(names[near])}]]?"
            else:
                hints[key] = "Create it, or correct the link"
        message = f'"{one_line(link.name, 150)}" does not exist. {hints[key]}'
        yield Fault(link.source, link.line, link.column, message, fold(link.name))


def _nearest(name: str, choices: list[str]) -> str | None:
    from rapidfuzz import fuzz, process

    found = process.extractOne(name[:200], choices, scorer=fuzz.ratio, score_cutoff=75)
    return found[0] if found else None
