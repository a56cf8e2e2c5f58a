"""The command `amvault run`."""

import argparse

from amvault.cli._common import Parser, answer, handles, vault_of
from amvault.upkeep import own_commands
from amvault.vault.vault import COMMANDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    described = f"the command to run, which is a Python file in {COMMANDS}/ (default: list the commands)"
    parser.add_argument("name", metavar="NAME", nargs="?", help=described)
    parser.add_argument(
        "arguments",
        metavar="ARGUMENT",
        nargs=argparse.REMAINDER,
        help="arguments to pass on to that command",
    )
    handles(parser, _run, "--json")


def _run(options: argparse.Namespace) -> int:
    # argparse hands on all that follows the name, and --vault is ours wherever it stands.
    ours = Parser(prog="amvault run", add_help=False, allow_abbrev=False)
    arguments = handles(ours, None).parse_known_args(options.arguments, options)[1]
    vault = vault_of(options)
    if options.name:
        return own_commands.run(vault, options.name, arguments)
    listed = own_commands.described(vault)
    text = "\n".join(f"{name:<16} {summary}".rstrip() for name, summary in listed.items())
    commands = [{"name": name, "summary": summary} for name, summary in listed.items()]
    none = f"There are no commands of your own yet. To add one, put a Python file in {COMMANDS}/."
    answer(options, text or none, commands=commands)
    return 0
