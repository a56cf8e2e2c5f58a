"""The command `amvault move`."""

import argparse
from functools import partial

from amvault.base.paths import has_links
from amvault.base.text import counted
from amvault.cli._common import handles, report, vault_of
from amvault.write.move import move
from amvault.write.transaction.apply import apply


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old", metavar="OLD", help="what to move or rename: a note, an attachment, a folder or a project"
    )
    parser.add_argument(
        "new",
        metavar="NEW",
        help="its new name, its new path inside the vault, or the folder to move it into",
    )
    handles(parser, _run, "--json", "--dry-run")


def _run(options: argparse.Namespace) -> None:
    plan = partial(move, old=options.old, new=options.new)
    change, path = apply(vault_of(options), plan, dry_run=options.dry_run)
    if (relinked := sum(map(has_links, change.edits))) and not change.dry_run:
        change.notices.insert(0, f"Updated the links in {counted(relinked, 'file')}.")
    report(change, options, path, path=path)
