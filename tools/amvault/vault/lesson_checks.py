"""A lesson's checks: which properties they are, which cannot work, and what a pattern matches.

They are data. None is a regular expression, and nothing in one is ever run.
"""

import re
import shlex
import unicodedata
from collections.abc import Container, Iterator, Mapping
from fnmatch import fnmatchcase

from amvault.base.paths import program_name

# Each property, with what it holds and what it does.
CHECKS = {
    "never_run": ("COMMAND", 'stop a shell command, such as "git push --force"'),
    "never_edit": ("PATTERN", "stop changes to files, named as in .gitignore"),
    "never_write": ("TEXT", "stop a write that adds this text"),
    "never_write_in": ("PATTERN", "only in these files"),
    "before_run": ("COMMAND", "give the lesson before a session's first such command"),
    "before_edit": ("PATTERN", "give the lesson before a session's first change to such a file"),
}
SHELL_OPERATORS = {"|", "||", "&", "&&", ";", ">", ">>", "<"}
REGULAR_EXPRESSION = re.compile(r"^\^|\\[bdsw]|\w\$$|\(\w+\|\w")
CMDLET = re.compile(r"[A-Z][a-z]+-[A-Z]\w+")
PLACEHOLDER = re.compile(r"<\w[\w -]*>|\s(?:\.\.\.|…)$")
NO_VALUE = ("", "null", "~", "none", "n/a", "false")  # as people and programs fill a property they don't need
MISPLACED = "it is no property. Give it as a text or a list, at the very top"
FENCED = r"(?ms)^```.*?^```"
# What a phone or a word processor makes of typed quotes and of `--`, and the marks of code in Markdown.
QUOTED = re.compile(r"(?<!\S)[“”„‘«`]([^“”„‘«»`]*\w[^“”„‘«»`]*)[”“’»`](?!\S)")
DASH = re.compile(r"(?<= )[—–](?=[a-z])")
HARMLESS = {"--help", "-help", "can-i", "--dry-run", "--dry-run=client", "--dry-run=server"}
SCRIPT = re.compile(r"\w\.\w| run ")  # which may ignore those options
# Programs whose first operand says what they do: `git stash push` is no `git push`.
WITH_SUBCOMMANDS = ("git", "npm", "pnpm", "yarn", "bun", "pip", "pip3")
LEADING_ON = ("run", "exec", "dlx", "x", "global", "workspace", "recursive")  # to the word that counts
BUILT_IN = ("install", "i", "add")  # After `run`, these name a script of the project's own.
LETTER_FLAGS = re.compile(r"-[A-Za-z]{1,4}")

Checks = dict[str, list[str]]  # the patterns of each property


def working(given: Mapping[str, str | list[str]]) -> Checks:
    """Pick the checks that can work out of a note's properties."""
    checks = {
        name: [pattern for pattern in _patterns(name, given[name]) if not _fault(name, pattern)]
        for name in CHECKS
        if name in given
    }
    # Without the files that it was meant for, a forbidden text would be stopped everywhere.
    if checks.get("never_write_in") == [] and given["never_write_in"] not in ("", [], [""]):
        checks.pop("never_write", None)
    if not checks.get("never_write"):
        checks.pop("never_write_in", None)
    return {name: patterns for name, patterns in checks.items() if patterns}


def faults(given: Mapping[str, str | list[str]]) -> Iterator[tuple[str, str]]:
    """Yield each property that is meant as a check and cannot work, with the cause and the way out."""
    for name, value in given.items():
        if name in CHECKS:
            for pattern in _patterns(name, value):
                if fault := _fault(name, pattern):
                    yield name, fault
        elif name.lower().startswith(("nev", "nv", "bef", "no", "do")) and (meant := _meant(name)):
            yield name, f"there is no check {name}. Did you mean {meant}?"
    if "never_write_in" in given and "never_write" not in given:
        yield "never_write_in", "never_write_in only narrows never_write. Add that, or use never_edit"


def misplaced(text: str, properties: Container[str]) -> list[str]:
    """Return the checks that begin a line of a note, outside code, and are none of its properties."""
    typed = re.findall(rf"(?m)^({'|'.join(CHECKS)}|superseded_by):", re.sub(FENCED, "", text))
    return [name for name in dict.fromkeys(typed) if name not in properties]


def _patterns(name: str, value: str | list[str]) -> list[str]:
    """Return a property's patterns as they were meant. Only a forbidden text may span lines."""
    if isinstance(value, str):
        value = [value] if name == "never_write" else value.strip().split("\n")
    patterns = [quoted[1] if (quoted := QUOTED.fullmatch(text)) else text for text in value or [""]]
    return list(map(_as_typed, patterns)) if name.endswith("_run") else patterns


def _as_typed(command: str) -> str:
    return QUOTED.sub(r'"\1"', DASH.sub("--", command.replace("\xa0", " "))).removeprefix("$ ")


def _meant(name: str) -> str | None:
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
    if name == "never_write":
        return None
    cause = _command_fault(pattern) if name.endswith("_run") else _file_fault(name, pattern)
    if REGULAR_EXPRESSION.search(pattern):
        cause = "it is no regular expression. Write plain words, with * for any letters"
    return cause and f'{name} "{pattern[:80]}" cannot work: {cause}'


def _command_fault(pattern: str) -> str | None:
    try:
        words = shlex.split(pattern)
    except ValueError:
        return "a quote is not closed. Close it"
    if not any(word.strip("*") for word in words):
        return "it matches every command. Name a program"
    if words[0].startswith("-") or "=" in words[0] or " " in words[0]:
        return "its first word is no program. Begin with one"
    if {*SHELL_OPERATORS, "or"} & set(words) or any(word.endswith((",", ";")) for word in words):
        return "a pattern is one command. Give a list, with one for each"
    if "*" not in pattern and PLACEHOLDER.search(pattern):
        return "it has a placeholder. Leave that out: further arguments match anyway"
    return None


def _file_fault(name: str, pattern: str) -> str | None:
    if not pattern.strip("*/. ") and pattern != ".*" and name != "never_write_in":
        return "it matches every file. Name some"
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


def matches_command(pattern: str, words: list[str]) -> bool:
    """Tell whether `words` run the pattern's program, with its other words among them in that order."""
    name = program_name(words[0])
    if "*" not in pattern and name not in pattern.lower():  # spares splitting most patterns
        return False
    program, *wanted = shlex.split(_with_slashes(pattern))
    if "*" in program:  # It may be about the ending, as `*.ps1` is.
        names = (name, _with_slashes(words[0]).rpartition("/")[2].lower())
        if not any(_matches_word(program.rpartition("/")[2].lower(), name) for name in names):
            return False
    elif program_name(program) != name:
        return False
    arguments = list(map(_with_slashes, words[1:]))
    if CMDLET.fullmatch(program):  # PowerShell ignores case.
        wanted, arguments = [word.lower() for word in wanted], [word.lower() for word in arguments]
    if HARMLESS.intersection(arguments).difference(wanted) and not SCRIPT.search(pattern):
        return False
    return _has_arguments(name, wanted, arguments)


def _has_arguments(program: str, wanted: list[str], arguments: list[str]) -> bool:
    if program in WITH_SUBCOMMANDS and wanted and re.fullmatch(r"[a-z][a-z-]*", wanted[0]):
        if wanted[0] not in _possible_subcommands(arguments):
            return False
        at = arguments.index(wanted[0])
        if wanted[0] in BUILT_IN and "run" in arguments[:at]:
            return False
        arguments = arguments[at:]
    if program in ("git", "rm"):  # Their flags may be joined or split: `-rf` is `-fr` and `-r -f`.
        letters = set("".join(filter(LETTER_FLAGS.fullmatch, arguments)))
        if "n" in letters and wanted[:1] in (["clean"], ["push"], ["add"]):  # There, -n is --dry-run.
            return False
        wanted = [word for word in wanted if not (LETTER_FLAGS.fullmatch(word) and set(word) <= letters)]
    # `--target=prod` is `--target prod`, where the pattern spells it so.
    pattern = " ".join(wanted)
    spelt = (word.split("=", 1) if word.replace("=", " ", 1) in pattern else [word] for word in arguments)
    rest = (part for parts in spelt for part in parts)
    return all(any(_matches_word(word, argument) for argument in rest) for word in wanted)


def _possible_subcommands(arguments: list[str]) -> Iterator[str]:
    """Yield the arguments up to the first that is surely no option and no option's value."""
    for before, word in zip(["", *arguments], arguments, strict=False):
        yield word
        may_be_value = re.fullmatch(r"-(?!-no-|-$)[^=]+|workspace", before)
        if not (word.startswith("-") or may_be_value or word in LEADING_ON):
            return


def _with_slashes(text: str) -> str:
    """Write `/` for each backslash that stands between folders."""
    return re.sub(r"(?<=[\w.:])\\(?=[\w.*])", "/", text)


def _matches_word(pattern: str, word: str) -> bool:
    """Only `*` is special, so the other signs of a glob are escaped."""
    return fnmatchcase(word, re.sub(r"[?\[]", r"[\g<0>]", pattern)) if "*" in pattern else word == pattern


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


def occurrences(text: str, written: str) -> int:
    """Count a forbidden text, but not within other words: `Blueprint(` holds no `print(`."""
    if text not in written or not re.match("[A-Za-z]", text):
        return written.count(text)
    # A capital after a small letter begins a word, as in `readFileSync`. In `printf 'a\nb'`, n is no letter.
    letter = "[A-Z]" if text[0].isupper() else "[A-Za-z]"
    # One word may go on in any way. A phrase or a call may only be inflected: `as anything` is no `as any`.
    ending = r"(?:e?[sd]|ing)?(?![a-z])" if re.search(r"[ .][a-z]+$", text) else ""
    return len(re.findall(rf"(?<!(?<!\\){letter}){re.escape(text)}{ending}", written))


def described(checks: list[Checks]) -> list[str]:
    """Write a line for each property, such as `never_run: npm install, yarn add`."""
    lines = (f"{name}: {', '.join(patterns)}" for own in checks for name, patterns in own.items())
    return list(dict.fromkeys(lines))
