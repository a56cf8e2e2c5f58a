"""review, compact, import, distill and run."""

import argparse
from functools import partial
from pathlib import Path

from amvault.cli.common import (
    coloured,
    confirm,
    handles,
    positive,
    report,
    show,
    show_json,
    tell,
    text_or_stdin,
    vault_of,
)
from amvault.core.errors import VaultError
from amvault.core.projects import require_project
from amvault.core.secrets import redact
from amvault.core.text import counted, decode, printable
from amvault.core.vault import COMMANDS
from amvault.memory.change import Change
from amvault.memory.write import apply


def review(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit",
        metavar="N",
        type=positive,
        default=4,
        help="findings of each kind (default: 4; JSON has all)",
    )
    handles(parser, _review, "--json")


def _review(options: argparse.Namespace) -> None:
    from amvault.memory.review import KINDS, review

    findings, unchecked = review(vault_of(options))
    if options.json:
        return show_json(findings=findings, unchecked=unchecked)
    for kind, heading, _ in KINDS:
        if own := [each for each in findings if each["kind"] == kind]:
            print(coloured(f"{heading} ({len(own):,})", "bold"))
            for each in own[: options.limit]:
                notes = [
                    *each["notes"][:4],
                    *[f"and {len(each['notes']) - 4} more"] * (len(each["notes"]) > 4),
                ]
                show("  " + "\n    ".join(filter(None, [each["message"], *notes])))
            print()
    hidden = any(sum(each["kind"] == kind for each in findings) > options.limit for kind, _, _ in KINDS)
    show(
        f"{counted(len(findings), 'finding')}{'; --limit N shows more' * hidden}. Nothing was changed."
        if findings
        else "Nothing needs attention."
    )
    if unchecked:
        tell(
            f"Files were not looked up for {', '.join(unchecked)}. Run this once inside each of their repositories."
        )


def compact(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument(
        "--apply", metavar="FILE", help="check and save the agent's result; - reads standard input"
    )
    handles(parser, _compact, "--json", "--dry-run")


def _compact(options: argparse.Namespace) -> None:
    from amvault.memory.compact import apply_result, task

    vault = vault_of(options)
    project = require_project(vault, options.project)
    if not options.apply:
        text, notes = task(Change(vault, "", dry_run=True), project)
        return (
            show_json(task=text, notes=notes)
            if options.json
            else show(text or f"{project.name} has no raw feedback to compact.")
        )
    if Path(options.apply).resolve() == vault.root / project.compacted:
        raise VaultError("The result is compared with the present compacted.md, so write it to another file.")
    result = (
        text_or_stdin("-")
        if options.apply == "-"
        else printable(decode(Path(options.apply).read_bytes()).text)
    )
    change, notes = apply(
        vault, partial(apply_result, project=project, result=result), dry_run=options.dry_run
    )
    done = (
        f"Compacted {counted(len(notes), 'note')} into {project.compacted}."
        if change.paths
        else "Nothing to change."
    )
    report(
        change, options, "" if options.dry_run else done, archived=[change.renames[note] for note in notes]
    )


def import_(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        help="a memory folder, any folder of Markdown, or one file (default: where Claude Code, Codex and pi keep theirs)",
    )
    parser.add_argument("-p", "--project", help="put everything into this project, new or not")
    parser.add_argument("--force", action="store_true", help="replace earlier copies")
    handles(parser, _import, "--json", "--dry-run", "--yes")


def _import(options: argparse.Namespace) -> None:
    from amvault.agents.importer import bring_in, sources

    vault, skipped = vault_of(options), list[str]()
    places = [Path(path).expanduser().resolve() for path in options.paths] or [
        each.resolve() for each in sources.usual_places()
    ]
    for place in places:
        if vault.relative(place) is not None or vault.root.is_relative_to(place):
            raise VaultError(
                f"{place} lies in the vault, or holds it. Name a folder outside it, or use `amvault move`."
            )
    pieces = list(dict.fromkeys(piece for place in places for piece in sources.read(place, skipped)))
    plan = partial(bring_in, pieces=pieces, project=options.project, force=options.force)
    change, notes = apply(vault, plan, dry_run=True)
    due = [each for each in notes if each.path in change.edits]
    if not options.json:
        for path in change.edits:
            if path.endswith("-overview.md") and change.edits[path].before is None:
                show(f"new project {path.split('/')[-3]}")
        show(
            "\n".join(f"{each.action} {each.path}  (from {each.source})" for each in due)
            or "Nothing new to import."
        )
    if due and not options.dry_run:
        confirm(f"Import {counted(len(due), 'note')}? The originals stay as they are.", options)
        change, notes = apply(vault, plan)
    change.notices += [f"Skipped {redact(printable(line))}." for line in skipped]
    if changed := sum(each.action == "changed" for each in notes):
        change.notices.append(
            f"Changed since the last import: {counted(changed, 'original')}. --force replaces the copies."
        )
    if any(each.path.startswith(f"{vault.proposals}/") for each in due):
        change.notices.append(
            f"Global preferences wait in {vault.proposals}/. Copy into the rules what you want there."
        )
    if options.json:
        return report(change, options, notes=[each._asdict() for each in notes])
    for notice in [*change.notices, *["This was a dry run: nothing was changed."] * options.dry_run]:
        tell(notice)


def distill(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--command",
        metavar="COMMAND",
        default="",
        help='the model, such as "claude -p" (default: as vault.toml says)',
    )
    handles(parser, _distill, "--json", "--dry-run")


def _distill(options: argparse.Namespace) -> int:
    from amvault.agents import chats
    from amvault.agents.distill import distill

    night = distill(vault_of(options), options.command, dry_run=options.dry_run)
    headline = f"Distilled {counted(len(night.chats), 'chat')} in {counted(night.calls, 'model call')}."
    if not night.calls:
        headline = (
            "No new chat belongs to a project."
            if chats.logs()
            else "There are no chats. `amvault connect --log-chats` starts keeping them."
        )
    elif night.change.id:
        headline += (
            "".join(f"\n  {path}" for path in night.change.paths)
            + f"\n`amvault undo {night.change.id}` takes this back."
        )
    night.change.notices += [
        f"Nothing was written for {failure}. The next run tries again." for failure in night.failures
    ]
    night.change.notices += [f"Waiting for the next run: {counted(night.waiting, 'chat')}."] * bool(
        night.waiting
    )
    report(
        night.change,
        options,
        headline,
        chats=night.chats,
        calls=night.calls,
        failed=len(night.failures),
        waiting=night.waiting,
    )
    return int(bool(night.failures))


def run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", nargs="?", help=f"a Python file in {COMMANDS}/ (default: list them)"
    )
    parser.add_argument("arguments", metavar="ARGUMENT", nargs=argparse.REMAINDER, help="handed on to it")
    handles(parser, _run, "--json")


def _run(options: argparse.Namespace) -> int:
    from amvault.agents import commands

    arguments = options.arguments
    if "--vault" in arguments[:-1]:
        at = arguments.index("--vault")
        options.vault, arguments = arguments[at + 1], arguments[:at] + arguments[at + 2 :]
    vault = vault_of(options)
    if options.name:
        return commands.run(vault, options.name, arguments)
    listed = commands.described(vault)
    if options.json:
        show_json(commands=[{"name": name, "summary": summary} for name, summary in listed.items()])
    else:
        show(
            "\n".join(f"{name:<16} {summary}".rstrip() for name, summary in listed.items())
            or f"There are no commands yet. A Python file in {COMMANDS}/ is one."
        )
    return 0
