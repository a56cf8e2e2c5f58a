"""What a new lesson or rule is given besides its text: when it applies, and its checks."""

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, signature
from typing import Any, NamedTuple, Self, TypeVar

from amvault.base.errors import Refused
from amvault.base.text import clean_line, printable
from amvault.lessons.checks import CHECKS, Checks, as_properties, joined
from amvault.lessons.validation import faults, working
from amvault.vault.note import Note

Function = TypeVar("Function", bound=Callable[..., Any])


class Cues(NamedTuple):
    when: str
    checks: list[Checks]

    @classmethod
    def given(cls, when: str, patterns: Mapping[str, str | Sequence[str] | None]) -> Self:
        """Take a text, a list or nothing for each check. Other names among `patterns` are ignored."""
        given = {name: value for name in CHECKS if (value := patterns.get(name))}
        checks = {name: [value] if isinstance(value, str) else list(value) for name, value in given.items()}
        return cls(when, [checks] if checks else [])

    @classmethod
    def of(cls, note: Note) -> Self:
        return cls("", []) if note.successor else cls(note.value("when"), working(note.properties))

    @classmethod
    def of_several(cls, several: list[Self]) -> Self:
        when = ", ".join(dict.fromkeys(cues.when for cues in several if cues.when))
        return cls(when, joined(checks for cues in several for checks in cues.checks))

    @property
    def texts(self) -> list[str]:
        return [self.when, *(text for patterns in as_properties(self.checks).values() for text in patterns)]

    def required_to_work(self) -> Self:
        """Return the cues ready to be saved. Refuse a check that would never stop anything."""
        checks = [{name: list(map(printable, texts)) for name, texts in own.items()} for own in self.checks]
        for _, fault in faults(as_properties(checks)):
            raise Refused(f"Nothing was saved: {fault}.")
        return self._replace(when=clean_line(self.when), checks=checks)


NO_CUES = Cues("", [])


def takes_checks(annotation: object, default: object) -> Callable[[Function], Function]:
    """Make a function's `**checks` show in its signature as one parameter for each check."""

    def decorate(function: Function) -> Function:
        declared = signature(function)
        *own, _ = declared.parameters.values()
        checks = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation) for name in CHECKS
        ]
        # They follow `when`, as in the published order.
        at = list(declared.parameters).index("when") + 1
        function.__signature__ = declared.replace(parameters=[*own[:at], *checks, *own[at:]])  # type: ignore[attr-defined]
        return function

    return decorate
