"""The command `amvault review`."""

import argparse
from collections import Counter

from amvault.base.text import counted
from amvault.cli._common import handles, positive, show, show_json, tell, vault_of
from amvault.upkeep.review.report import KINDS, review

NOTES_SHOWN = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    limit = "how many findings of each kind to show (default: 4; --json shows all)"
    parser.add_argument("--limit", metavar="N", type=positive, default=4, help=limit)
    handles(parser, _run, "--json")


def _run(options: argparse.Namespace) -> None:
    findings, unchecked = review(vault_of(options))
    if options.json:
        return show_json(findings=[item._asdict() for item in findings], unchecked=unchecked)
    sizes = Counter(item.kind for item in findings)
    for kind in sizes:
        heading, _ = KINDS[kind]
        show(f"{heading} ({sizes[kind]:,})", "bold")
        for _, notes, message in [item for item in findings if item.kind == kind][: options.limit]:
            if len(notes) > NOTES_SHOWN:
                notes = [*notes[:NOTES_SHOWN], f"and {len(notes) - NOTES_SHOWN} more"]
            show("  " + "\n    ".join(filter(None, [message, *notes])))
        show()
    if findings:
        more = (
            "; to see more, add --limit with a higher number" if max(sizes.values()) > options.limit else ""
        )
        show(f"{counted(len(findings), 'finding')}{more}. Nothing was changed.")
    else:
        show("Nothing needs attention.")
    if unchecked:
        names = ", ".join(unchecked)
        tell(
            f"The review could not tell whether the files named in the notes of {names} still exist. "
            "To include them, run `amvault review` once inside each project's repository."
        )
