"""The command `amvault trail`."""

import argparse
from pathlib import Path

from amvault.cli._common import Actions, answer, positive, text_or_stdin, vault_of
from amvault.upkeep.trail import TYPES, Trail, as_text
from amvault.vault.caller import caller
from amvault.vault.projects import require_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    add = actions.add(
        "add",
        "attach a note to a commit: a decision, what you intend to do, or a trace of what you did",
        _add,
        "-p",
        "--json",
    )
    add.add_argument("text", metavar="TEXT", help="the note's text, or - to read it from standard input")
    add.add_argument("--type", choices=TYPES, default="decision", help="the kind of note (default: decision)")
    add.add_argument(
        "--commit",
        default="HEAD",
        help="the commit to attach the note to (default: HEAD, the latest commit)",
    )
    add.add_argument(
        "--save",
        action="store_true",
        help="also add the decision to the project's decisions in the vault; -p does this too",
    )
    shown = actions.add("show", "print the notes on a commit", _print, "--json")
    shown.add_argument("commit", metavar="COMMIT", nargs="?", default="HEAD")
    log = actions.add("log", "print the notes on this branch, the newest first", _print, "--json")
    log.add_argument(
        "-n", "--limit", metavar="N", type=positive, help="how many commits to show (default: all)"
    )
    diff = actions.add(
        "diff",
        "print the notes on the commits that are on this branch, but not on the branch BASE",
        _print,
        "--json",
    )
    diff.add_argument("base", metavar="BASE")
    sync = actions.add(
        "sync",
        "exchange the notes with the remote (the repository's online copy), in both directions",
        _sync,
        "--json",
    )
    sync.add_argument("remote", metavar="REMOTE", nargs="?", help="the remote's name (default: origin)")
    auto_fetch = "let every later git fetch bring the notes too"
    sync.add_argument("--auto-fetch", action="store_true", help=auto_fetch)


def _add(options: argparse.Namespace) -> None:
    repository = Trail(Path.cwd())
    project = require_project(vault_of(options), options.project) if options.save or options.project else None
    text = text_or_stdin(options.text)
    commit, notices = repository.add(text, options.type, options.commit, caller(), project)
    answer(options, "\n".join(notices), commit=commit, notices=notices)


def _print(options: argparse.Namespace) -> None:
    """Print the notes for `show`, `log` or `diff`, each of which has an option of its own."""
    trail = Trail(Path.cwd())
    if "commit" in options:
        commits = trail.show(options.commit)
    else:
        commits = trail.log(base=getattr(options, "base", None), limit=getattr(options, "limit", None))
    advice = (
        "To write one, run `amvault trail add TEXT`. To fetch other people's notes, run `amvault trail sync`."
    )
    answer(options, as_text(commits), f"No notes are attached to these commits. {advice}", commits=commits)


def _sync(options: argparse.Namespace) -> None:
    remote = Trail(Path.cwd()).sync(options.remote, auto_fetch=options.auto_fetch)
    answer(options, f"The notes here and on {remote} are the same.", remote=remote)
