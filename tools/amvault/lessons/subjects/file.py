"""Patterns for a file, written as in .gitignore."""

import re
import unicodedata

from amvault.lessons.acts import Act
from amvault.lessons.subjects.typed import NO_EXPRESSION, REGULAR_EXPRESSION, lines

PLACEHOLDER = "PATTERN"
as_meant = lines


def fault(pattern: str) -> str | None:
    """Say why a pattern cannot work, or return None."""
    if REGULAR_EXPRESSION.search(pattern):
        return NO_EXPRESSION
    if re.match(r"~|\.\./|[A-Za-z]:[\\/]|/(?:home|Users)/", pattern):
        return "it is not inside the project. Give the path from the project's root"
    if pattern.startswith("#"):
        return ".gitignore would take it for a comment. Put a backslash before the #"
    if ", " in pattern or re.search(r"\{.*,.*\}|\.[a-z]+[ ,]\S*\.[a-z]+$", pattern):
        return "a pattern is one name. Give a list, with one for each"
    if re.search(r"\w\\\w|\\$", pattern):
        return "it has a backslash. Write / between folders"
    if re.search(r"[\[\\!]", pattern):
        try:
            _ignored([pattern.strip()], "")
        except (ValueError, re.error):
            return ".gitignore would not take it. Write a name, with * for any letters"
    return None


def matches_everything(pattern: str) -> bool:
    return not pattern.strip("*/. ") and pattern != ".*"


def first_match(patterns: list[str], act: Act) -> str | None:
    return ", ".join(patterns) if act.write and matches_file(patterns, act.file) else None


def matches_file(patterns: list[str], path: str) -> bool:
    """Match a path as .gitignore would. A folder, which ends in `/`, also matches a pattern inside it."""
    # macOS may spell an accent apart from its letter.
    path, *patterns = (unicodedata.normalize("NFC", text) for text in (path, *patterns))
    patterns = [re.sub(r"^\./", "/", pattern.strip()) for pattern in patterns]
    if path.endswith("/") and any(pattern.lstrip("/").startswith(path) for pattern in patterns):
        return True
    # Loading the library takes longer than the rest of a hook, so it waits for a likely match.
    plain_parts = (re.split(r"\[.*\]|[*?/\\]", pattern) for pattern in patterns)
    return any(all(part in path for part in parts) for parts in plain_parts) and _ignored(patterns, path)


def _ignored(patterns: list[str], path: str) -> bool:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file(path)
