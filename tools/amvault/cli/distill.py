"""The command `amvault distill`."""

import argparse

from amvault.agents import chat_log
from amvault.base.text import counted
from amvault.cli._common import handles, report, vault_of
from amvault.upkeep.distill.run import distill


def add_arguments(parser: argparse.ArgumentParser) -> None:
    model = 'the command that starts your agent, such as "claude -p" (default: the one set in vault.toml)'
    parser.add_argument("--command", metavar="COMMAND", default="", help=model)
    handles(parser, _run, "--json", "--dry-run")


def _run(options: argparse.Namespace) -> int:
    run = distill(vault_of(options), options.command, dry_run=options.dry_run)
    change = run.change
    if run.calls:
        lines = [f"Distilled {counted(len(run.chats), 'chat')} in {counted(run.calls, 'model call')}."]
    else:
        lines = [
            "There is nothing to distill: no new chat belongs to a project."
            if chat_log.logs()
            else chat_log.NONE_YET
        ]
    if change.id:
        lines += [*(f"  {path}" for path in change.paths), f"To undo this, run `amvault undo {change.id}`."]
    change.notices += [
        f"{failure}. The next run of `amvault distill` tries again." for failure in run.failures
    ]
    if run.waiting:
        change.notices.append(f"Waiting for the next run: {counted(run.waiting, 'chat')}.")
    counts = {"calls": run.calls, "failed": len(run.failures), "waiting": run.waiting}
    report(change, options, "\n".join(lines), chats=run.chats, **counts)
    return 1 if run.failures else 0
