"""The spellings of one command. A pattern and a command are both respelled before they are compared."""

import os
import re

from amvault.calls.runners import plain_program

# For a program, or a program with its subcommand: each spelling, and the words that stand for it.
SPELLINGS = {
    "npm": "i=install add=install un=uninstall rm=uninstall remove=uninstall t=test run-script=run "
    "--global=-g --save-dev=-D",
    "pnpm": "i=install rm=remove t=test --global=-g --save-dev=-D",
    "bun": "i=install --global=-g",
    "pip": "--upgrade=-U --requirement=-r --editable=-e",
    "rm": "-R=-r --recursive=-r --force=-f",
    "sed": "--in-place=-i",
    "curl": "--insecure=-k",
    "git push": "--force=-f --delete=-d --dry-run=-n",
    "git commit": "--message=-m --all=-a --no-verify=-n",
    "git add": "--all=-A --force=-f --dry-run=-n",
    "git clean": "--force=-f --dry-run=-n",
}
# These run a project's script with or without `run`, unless they have a subcommand of that name.
RUN_IS_OPTIONAL = {"npm": "test|start", **dict.fromkeys(("pnpm", "yarn", "bun"), "(?!(?:install|i|add)$).*")}
# Their first operand says what they do: `git stash push` is no `git push`.
WITH_SUBCOMMANDS = (
    "git npm pnpm yarn bun pip uv poetry pipx conda cargo go gem bundle composer brew apt apt-get"
)
LEADING_ON = ("run", "exec", "dlx", "x", "global", "workspace", "recursive")  # to the word that counts
# Their options are words after one dash, and no joined letters.
WITH_WORD_OPTIONS = (
    "find go terraform tofu java javac ffmpeg gcc clang openssl xcodebuild dotnet pwsh powershell"
)
HOME = re.compile(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)")


def respelled(words: list[str]) -> tuple[str, list[str]]:
    """Return a command's program and arguments in their usual spelling."""
    program, arguments = plain_program(words[0]), list(map(plain_path, words[1:]))
    if program == "docker-compose":
        return "docker", ["compose", *arguments]
    at = next(
        (
            at
            for at in possible_subcommands(arguments)
            if arguments[at][:1].isalpha() and _is_free(arguments, at)
        ),
        None,
    )
    subcommand = "" if at is None else arguments[at]
    spellings = SPELLINGS.get(f"{program} {subcommand}") or SPELLINGS.get(program, "")
    usual = dict(pair.split("=") for pair in spellings.split())
    arguments = [
        usual.get(word, word)
        if word.startswith("-") or position in possible_subcommands(arguments[:9])
        else word
        for position, word in enumerate(arguments)
    ]
    if at is None:
        return program, arguments
    if arguments[at] == "run" and re.fullmatch(
        RUN_IS_OPTIONAL.get(program, "(?!)"), "".join(arguments[at + 1 : at + 2])
    ):
        del arguments[at]
    if (program, subcommand) == ("git", "push"):
        arguments[at:] = [plain for word in arguments[at:] for plain in _pushed_to(word)]
    return program, arguments


def plain_path(word: str) -> str:
    """Spell a word that may be a path with `/`, with the home folder written out, and without `./`."""
    word = HOME.sub(lambda _: os.path.expanduser("~"), word)
    word = re.sub(r"(?<=[\w.:])\\(?=[\w.*])", "/", word)
    return re.sub(r"^\./(?=.)|(?<=[^/:])/$", "", word)


def possible_subcommands(arguments: list[str]) -> range:
    """Return the positions up to the first argument that is surely no option and no option's value."""
    for at, word in enumerate(arguments):
        if not word.startswith(("-", "+")) and word not in LEADING_ON and not _may_be_value(arguments, at):
            return range(at + 1)
    return range(len(arguments))


def _may_be_value(arguments: list[str], at: int) -> bool:
    return at > 0 and bool(re.fullmatch(r"-(?!-no-|-$)[^=]+|workspace", arguments[at - 1]))


def _is_free(arguments: list[str], at: int) -> bool:
    """Tell whether an argument is not the value of an option that is known to take one."""
    return at == 0 or arguments[at - 1] not in ("-C", "-c", "-F", "--filter", "--prefix", "--dir", "--cwd")


def _pushed_to(refspec: str) -> list[str]:
    """Reduce `HEAD:main` to `main`, and `+main` to `-f main`. An option or an address stays as it is."""
    if refspec.startswith("-") or re.search(r"@|://|\s", refspec):
        return [refspec]
    branch = refspec.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/")
    return ["-f", branch] if refspec.startswith("+") else [branch]
