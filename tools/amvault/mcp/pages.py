"""Giving long texts in pages that no host cuts, and knowing how much of each the caller has seen."""

from itertools import count

from amvault.base.errors import Refused
from amvault.base.text import size

MAX_BYTES, MAX_LINES = 10_000, 250  # of one result; hosts cut a longer one without telling the server
MARGIN = 100  # bytes for the line that says how to go on
RESULT, KEPT_RESULTS = "result:", 20


def page_end(text: str, start: int, head: str = "") -> int:
    """Return where the page from `start` ends, if `head` comes with it: after a line, where that can be."""
    room = max(MAX_BYTES - MARGIN - size(head), MARGIN)
    fitting = text[start : start + room].encode(errors="replace")[:room].decode(errors="ignore")
    page = "".join(fitting.splitlines(keepends=True)[: max(MAX_LINES - 4 - head.count("\n"), 1)])
    if start + len(page) >= len(text):
        return len(text)
    return start + (page.rfind("\n", len(page) // 2) + 1 or len(page))


class Pages:
    """What one caller has been given of the notes and of the long results."""

    def __init__(self) -> None:
        self.seen: dict[tuple[str, str], int] = {}  # characters from the start, by path and version
        self.results: dict[str, str] = {}
        self.numbers = count(1)

    def of_note(self, path: str, version: str, text: str, start: int, remarks: list[str]) -> str:
        """Return a page of a note. Only a caller that has seen all of it gets the version to replace it."""
        end = page_end(text, start, "\n".join([path, *remarks]))
        seen = self.seen.get((path, version), 0)
        if start <= seen:
            seen = self.seen[path, version] = max(seen, end)
        if end < len(text):
            onward = f"more: read on with offset={end}"
        elif seen < len(text):
            onward = f"more: you have not seen all of the present text; read on with offset={seen}"
        else:
            onward = f"version: {version}"
        return "\n".join([f"path: {path}", onward, *remarks, "", text[start:end]])

    def first(self, result: str) -> str:
        """Return a result whole, or else its first page, and keep the rest for `read`."""
        if page_end(result, 0) == len(result):
            return result
        number = next(self.numbers)
        self.results[f"{RESULT}{number}"] = result
        self.results.pop(f"{RESULT}{number - KEPT_RESULTS}", None)
        return self.of_result(f"{RESULT}{number}", 0)

    def of_result(self, name: str, start: int) -> str:
        if (text := self.results.get(name)) is None:
            raise Refused(f"The long answer {name} is no longer kept. Repeat the call that gave it.")
        end = page_end(text, start)
        onward = f"\nmore: read on before you act, with path={name} offset={end}" if end < len(text) else ""
        return text[start:end] + onward
