"""What a rule reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    rule: str
    severity: str
    path: str
    line: int | None
    column: int | None
    message: str
    identity: str = ""  # tells it from the file's other findings wherever its line moves; holds no secret
    commit: str | None = None


class Spot(NamedTuple):
    """A fault that one file shows by itself. Without an offset, it concerns the whole file."""

    offset: int | None
    message: str
    identity: str = ""


class Fault(NamedTuple):
    """A fault that takes the whole vault to see."""

    path: str
    line: int | None
    column: int | None
    message: str
    identity: str = ""
