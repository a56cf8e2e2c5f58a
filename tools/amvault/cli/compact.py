"""The command `amvault compact`."""

import argparse
from functools import partial
from pathlib import Path

from amvault.base.errors import VaultError
from amvault.base.text import counted
from amvault.cli._common import answer, given_text, handles, report, tell, text_or_stdin, vault_of
from amvault.upkeep.compact import RawNotes, apply_result, task
from amvault.vault.caller import runnable
from amvault.vault.projects import require_project
from amvault.vault.view import View
from amvault.write.transaction.apply import apply


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    described = (
        "verify and save the new compacted.md that your agent wrote to FILE (give - to read standard input)"
    )
    parser.add_argument("--apply", metavar="FILE", help=described)
    handles(parser, _run, "--json", "--dry-run")


def _run(options: argparse.Namespace) -> None:
    vault = vault_of(options)
    project = require_project(vault, options.project)
    if not options.apply:
        view = View(vault)
        instructions, material, notes = task(view, project)
        text = runnable(instructions) + material
        for notice in RawNotes(view, project).notices:
            tell(notice)
        shown = text or f"{project.name} has no new lessons to compact."
        return answer(options, shown, task=text, notes=notes)
    if options.apply == "-":
        result = text_or_stdin("-")
    elif Path(options.apply).resolve() == vault.root / project.compacted:
        raise VaultError(
            "The file given to --apply cannot be compacted.md itself, because the two are compared. "
            "Write the new text to another file, and give that file."
        )
    else:
        result = given_text(Path(options.apply).read_bytes(), options.apply)
    plan = partial(apply_result, project=project, result=result)
    change, notes = apply(vault, plan, dry_run=options.dry_run)
    done = f"Compacted {counted(len(notes), 'note')} into {project.compacted}."
    headline = done if change.paths else "Nothing to change."
    archived = [change.renames[note] for note in notes]
    report(change, options, "" if options.dry_run else headline, archived=archived)
