"""The command `amvault remove`."""

import argparse
from functools import partial

from amvault.cli._common import handles, report, vault_of
from amvault.write.move import remove
from amvault.write.transaction.apply import apply


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("note", metavar="NOTE")
    parser.add_argument("--reason", metavar="TEXT", required=True, help="why the note is being removed")
    handles(parser, _run, "--json", "--dry-run")


def _run(options: argparse.Namespace) -> None:
    plan = partial(remove, name=options.note, reason=options.reason)
    change, path = apply(vault_of(options), plan, dry_run=options.dry_run)
    done = (
        ""
        if change.dry_run
        else f"Moved {path} to {change.renames[path]}. To bring it back, run `amvault undo`."
    )
    report(change, options, done, path=path)
