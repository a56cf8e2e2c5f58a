"""Patterns for a command: a program, and words that must be among its arguments."""

import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase

from amvault.base.paths import program_name
from amvault.lessons.acts import Act
from amvault.lessons.subjects.typed import NO_EXPRESSION, QUOTED, REGULAR_EXPRESSION, lines

PLACEHOLDER = "COMMAND"
SHELL_OPERATORS = {"|", "||", "&", "&&", ";", ">", ">>", "<"}
CMDLET = re.compile(r"[A-Z][a-z]+-[A-Z]\w+")
STAND_IN = re.compile(r"<\w[\w -]*>|\s(?:\.\.\.|…)$")
DASH = re.compile(r"(?<= )[—–](?=[a-z])")  # what a phone makes of `--`
HARMLESS = {"--help", "-help", "can-i", "--dry-run", "--dry-run=client", "--dry-run=server"}
SCRIPT = re.compile(r"\w\.\w| run ")  # which may ignore those options
# Programs whose first operand says what they do: `git stash push` is no `git push`.
WITH_SUBCOMMANDS = ("git", "npm", "pnpm", "yarn", "bun", "pip", "pip3")
LEADING_ON = ("run", "exec", "dlx", "x", "global", "workspace", "recursive")  # to the word that counts
BUILT_IN = ("install", "i", "add")  # After `run`, these name a script of the project's own.
LETTER_FLAGS = re.compile(r"-[A-Za-z]{1,4}")


def as_meant(typed: str) -> list[str]:
    commands = (DASH.sub("--", line.replace("\xa0", " ")) for line in lines(typed))
    return [QUOTED.sub(r'"\1"', command).removeprefix("$ ") for command in commands]


def fault(pattern: str) -> str | None:
    """Say why a pattern cannot work, or return None."""
    if REGULAR_EXPRESSION.search(pattern):
        return NO_EXPRESSION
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
    if "*" not in pattern and STAND_IN.search(pattern):
        return "it has a placeholder. Leave that out: further arguments match anyway"
    return None


def first_match(patterns: list[str], act: Act) -> str | None:
    if not act.run:
        return None
    # A message may come as input, as for `git commit -F -`.
    words = [*act.run.words, *(f"{text}\n" for text in act.run.given if isinstance(text, str))]
    return next((pattern for pattern in patterns if matches_command(pattern, words)), None)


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
