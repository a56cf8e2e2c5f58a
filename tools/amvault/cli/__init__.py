"""The command line. Only the chosen command's module is imported, since hooks run on every tool call."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress

from amvault.base.errors import VaultError, did_you_mean
from amvault.base.version import __version__

# Each level's commands, with what they do. A command is the module of its name, with `add_arguments(parser)`.
LEVELS = {
    "start": {"setup": "set everything up: your name, git, the push hook, your agents and their memories"},
    "check": {"check": "find secrets, broken links and other faults (the same as vault-check)"},
    "write": {
        "init": "make a vault, or add what is missing to an Obsidian vault",
        "update": "bring in newer template files, keeping your edits",
        "new": "start a project, or save feedback, a decision, a fact, a document or a source",
        "move": "rename a note or a project, and update every link to it",
        "remove": "move a note to the trash, and turn the links to it into plain text",
        "undo": "take back a change that the toolkit made",
    },
    "queue": {"queue": "turn a lesson that repeats across projects into a rule"},
    "recall": {
        "context": "print what an agent reads on start",
        "lessons": "list the corrections that stand, or try them on a prompt, a command or a file",
        "search": "find notes by words or by a question",
        "status": "show the projects, the latest writes, and what waits for you",
    },
    "agents": {
        "connect": "give your agents the memory on start, its tools, and a guard on the rules",
        "disconnect": "take back what connect set up",
        "doctor": "try each link between the vault and your agents, and say how to mend it",
        "mcp": "serve the vault's tools to an agent, over standard input and output",
    },
    "upkeep": {
        "review": "report what has gone stale, repeats itself or does not work",
        "compact": "fold a project's raw feedback into its lessons, with your agent",
        "import": "bring in other agents' memories, or any Markdown",
        "chats": "read the chat logs",
        "distill": "draw lessons from the chat logs, with your agent",
        "trail": "tie reasoning to the commits of a code repository",
        "run": "list or run the vault's own commands",
    },
}
COMMANDS = {name: summary for level in LEVELS.values() for name, summary in level.items()}
# An update or a pull can bring code that needs more than is installed.
SET_UP_AGAIN = "Run `python3 tools/run.py connect` in the vault, or install the toolkit again."


def overview() -> str:
    lines = ["usage: amvault COMMAND [--vault DIR] ...\n\nOne memory for all your agents, in plain Markdown."]
    for level, commands in LEVELS.items():
        lines += ["", f"{level}:", *(f"  {name:<11} {summary}" for name, summary in commands.items())]
    lines += [
        "",
        "`setup` is all that you need. Without it, each level works without the later ones.",
        "`amvault COMMAND --help` tells more.",
    ]
    return "\n".join(lines)


def main(arguments: list[str] | None = None, program: str | None = None) -> int:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed when we started.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    # A command makes many small objects and no cycles to speak of, so collecting often only costs time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Spares Python a last search for garbage as it exits.
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        code = _dispatch(arguments, program)
        sys.stdout.flush()
        return code
    except VaultError as error:
        return _fail(str(error), error.exit_code)
    except ModuleNotFoundError as error:
        print(f"The toolkit lacks the library {error.name}. {SET_UP_AGAIN}", file=sys.stderr)
        return 1 if "hook" in arguments else 2  # An agent takes a hook's 2 for a denial.
    except BrokenPipeError:
        return 2
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = "Check the path, its permissions and the free space."
        return _fail(f"{place}{error.strerror or error}. {advice}", 2)
    except KeyboardInterrupt:
        return _fail("Stopped.", 130)
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # Python would try once more as it exits, and print the error.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def vault_check() -> int:
    return main(["check", *sys.argv[1:]], "vault-check")


def _dispatch(arguments: list[str], program: str | None) -> int:
    leading: list[str] = []
    if arguments and arguments[0].startswith("--vault"):
        count = 1 if "=" in arguments[0] else 2
        leading, arguments = arguments[:count], arguments[count:]
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(overview())
        return 0
    command, *rest = arguments
    if command == "--version" or rest == ["--version"]:
        print(f"amvault {__version__}")
        return 0
    if command == "hook":
        from amvault.cli.hook import hook

        return hook(*rest, *leading)
    if command == "merge-driver" and len(rest) == 4:  # Only git calls it.
        from amvault.queue.merge import prepare

        prepare(*rest)
        return 0
    if command not in COMMANDS:
        raise VaultError(f"There is no command {command}. {did_you_mean(command, COMMANDS)}")
    from amvault.cli._common import parser_for

    options = parser_for(command, program).parse_args([*leading, *rest])
    return options.handler(options) or 0


def _fail(message: str, code: int) -> int:
    from amvault.cli._common import tell

    with suppress(OSError):
        tell(message)
    return code
