"""What a check can be about. Each module reads, validates and matches one kind of pattern."""

from collections.abc import Sequence
from typing import Protocol

from amvault.lessons.acts import Act


class Subject(Protocol):
    """What each module of this folder offers."""

    PLACEHOLDER: str  # stands for a pattern in `--help`

    def as_meant(self, typed: str) -> list[str]:
        """Return the patterns that a typed text stands for."""

    def fault(self, pattern: str) -> str | None:
        """Say why a pattern cannot work, or return None."""

    def first_match(self, patterns: list[str], act: Act, exceptions: Sequence[str] = ()) -> str | None:
        """Return the first pattern that an act meets although there are `exceptions`, or None."""
