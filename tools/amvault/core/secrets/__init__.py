"""Finding secrets in text, and hiding them. Nothing here opens a connection."""

import re
from bisect import bisect_right
from typing import NamedTuple

from amvault.core.secrets import labelled, shaped
from amvault.core.text import spliced

REDACTED = "[redacted]"
DATA_URI = re.compile(r";base64,[A-Za-z0-9+/=]{100,}")
# Each stand-in is as long as what it replaces. In JSON and in URLs, an escape hides a word boundary.
ESCAPES = {"\\n": " \n", "\\r": "  ", "\\t": "  ", '\\"': ' "', "%20": "   ", "%3D": "  =", "%22": '  "'}
ESCAPE = re.compile("|".join(map(re.escape, ESCAPES)))


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def find_secrets(text: str) -> list[Secret]:
    """Every secret, in order and without overlap."""
    # Web Clipper and other converters write an underscore as `\_`.
    dropped = (
        [at.start() - count for count, at in enumerate(re.finditer(r"\\_", text))] if "\\_" in text else []
    )
    plain = text.replace("\\_", "_") if dropped else text
    if "\\" in plain or "%" in plain:
        plain = ESCAPE.sub(lambda escape: ESCAPES[escape[0]], plain)
    if ";base64," in plain:
        plain = DATA_URI.sub(lambda image: " " * len(image[0]), plain)
    narrow = plain.encode("ascii", "replace")  # one byte for each character, for fast searching
    found: list[Secret] = []
    for start, end, kind in sorted([*shaped.find(plain, narrow), *labelled.find(plain, narrow)], key=_start):
        start, end = start + bisect_right(dropped, start - 1), end + bisect_right(dropped, end - 1)
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        else:
            found.append(Secret(start, end, kind))
    return found


def _start(found: tuple[int, int, str]) -> int:
    return found[0]


def redact(text: str) -> str:
    """`text` as it may be shown, stored or sent."""
    # Removing a long secret can bring another within reach of a label.
    for _ in range(5):
        if not (secrets := find_secrets(text)):
            break
        text = spliced(text, [(start, end, REDACTED) for start, end, _ in secrets])
    return text


def blanked(text: str, secrets: list[Secret]) -> str:
    """`text` without its secrets, but with the same offsets and the same structure."""
    return spliced(text, [(start, end, re.sub(r"[^\s>]", "x", text[start:end])) for start, end, _ in secrets])
