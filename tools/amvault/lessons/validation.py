"""Telling the checks that work from those that cannot, and saying how to mend the latter."""

import re
from collections.abc import Container, Iterator

from amvault.lessons.checks import CHECKS, Checks, Properties, is_check, sets_in
from amvault.lessons.subjects import file
from amvault.vault.note import NO_VALUE

MISPLACED = "is ignored in the note's body. Move it between the --- lines at the top"
FENCED = r"(?ms)^```.*?^```"


def working(properties: Properties) -> list[Checks]:
    """Return the sets of checks among a note's properties, without the patterns that cannot work."""
    return [checks for checks in map(_working, sets_in(properties)) if checks]


def _working(written: Checks) -> Checks:
    checks = {
        name: [pattern for pattern in _patterns(name, texts) if not _fault(name, pattern)]
        for name, texts in written.items()
    }
    # Without the files that it was meant for, a forbidden text would be stopped everywhere.
    if checks.get("never_write_in") == [] and any(written["never_write_in"]):
        checks.pop("never_write", None)
    if not checks.get("never_write"):
        checks.pop("never_write_in", None)
    return {name: checks[name] for name in CHECKS if checks.get(name)}


def faults(properties: Properties) -> Iterator[tuple[str, str]]:
    """Yield each property that is meant as a check and cannot work, with the cause and the way out."""
    for name in properties:
        if not is_check(name) and (meant := _meant(name)):
            yield name, f"there is no check {name}. Did you mean {meant}?"
    for checks in sets_in(properties):
        for name, texts in checks.items():
            yield from (
                (name, fault) for pattern in _patterns(name, texts) if (fault := _fault(name, pattern))
            )
        if "never_write_in" in checks and "never_write" not in checks:
            yield "never_write_in", "never_write_in only narrows never_write. Add that, or use never_edit"


def misplaced(text: str, properties: Container[str]) -> list[str]:
    """Return the checks that begin a line of a note, outside code, and are none of its properties."""
    typed = re.findall(rf"(?m)^({'|'.join(CHECKS)}|superseded_by):", re.sub(FENCED, "", text))
    return [name for name in dict.fromkeys(typed) if name not in properties]


def _patterns(name: str, texts: list[str]) -> list[str]:
    return [pattern for text in texts or [""] for pattern in CHECKS[name].subject.as_meant(text)]


def _meant(name: str) -> str | None:
    """Return the check of which a property's name is a misspelling, or None."""
    if not name.lower().startswith(("nev", "nv", "bef", "no", "do")):
        return None
    from amvault.base.similarity import close_spellings

    # Any `never_something` is meant as a check. Without that mark, only a near miss is.
    name = re.sub(r"(?i)^(?:no|don.?t|do.not)(?=[-_ ](?:run|edit|write)$)", "never", name)
    least = 0.55 if re.match(r"(?i)never[-_ ]", name) else 0.8
    return next(iter(close_spellings(name, CHECKS, least)), None)


def _fault(name: str, pattern: str) -> str | None:
    if not pattern.strip():
        return f"{name} has an empty pattern. Give one, or delete the property"
    if pattern in (*NO_VALUE, "true"):
        return f'{name} "{pattern}" reads as a switch. Say what to stop in more words, or delete the property'
    verb, subject, _ = CHECKS[name]
    cause = subject.fault(pattern)
    if verb and subject is file and file.matches_everything(pattern):
        cause = "it matches every file. Name some"
    return cause and f'{name} "{pattern[:80]}" cannot work: {cause}'
