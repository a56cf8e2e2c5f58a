"""context, search and status."""

import argparse
from typing import Any

from amvault.cli.common import coloured, handles, positive, show, show_json, tell, vault_of
from amvault.core.projects import find_project
from amvault.core.text import counted, one_line

MAX_LISTED = 8


def context(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--budget", metavar="BYTES", type=positive, default=0, help="default: 9500, or as vault.toml says"
    )
    handles(parser, _context, "-p", "--json")


def _context(options: argparse.Namespace) -> None:
    from amvault.memory.context import build, size

    vault = vault_of(options)
    project = find_project(vault, options.project)
    built = build(vault, project, options.budget)
    if options.json:
        name = project and project.name
        show_json(
            project=name,
            text=built.text,
            bytes=size(built.text),
            included=built.included,
            left_out=built.left_out,
        )
    else:
        show(built.text)
    if built.rules_left_out:
        tell(
            f"Left out of the rules: {counted(len(built.rules_left_out), 'file')}. Shorten them, or raise the budget."
        )


def search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", nargs="+", help="words, or a whole question")
    parser.add_argument("--all", action="store_true", help="search every note, other projects' feedback too")
    parser.add_argument("--limit", metavar="N", type=positive, default=10, help="default: 10")
    handles(parser, _search, "-p", "--json")


def _search(options: argparse.Namespace) -> None:
    from amvault.memory.search import as_text, search

    vault = vault_of(options)
    project = None if options.all and not options.project else find_project(vault, options.project)
    results = search(vault, " ".join(options.query), project, everywhere=options.all, limit=options.limit)
    if options.json:
        show_json(results=results)
    elif results:
        show(as_text(results))
    else:
        tell(f"No note matches. Try other words{'' if options.all else ', or --all to search every note'}.")


def status(parser: argparse.ArgumentParser) -> None:
    handles(parser, _status, "--json")


def _status(options: argparse.Namespace) -> None:
    from amvault.memory.status import status

    state = status(vault_of(options))
    if options.json:
        return show_json(**state)
    sections = {
        f"Projects ({len(state['projects'])})": _projects(state)
        or ["None yet. `amvault new project NAME` starts one."],
        "Written in the last two weeks": _recent(state["recent"]) or ["Nothing."],
        "Waiting in the queue": [
            f"{row['id']} ({'approved: run `amvault queue graduate`' if row['status'] == 'approved' else 'for you to decide'})"
            f"\n    {one_line(row['rule'], 100)}"
            for row in state["waiting"]
        ]
        + [f"Imported proposal: {path}" for path in state["proposals"]]
        or ["Nothing."],
        "Start context": _start_context(state),
        "Uncommitted changes to the rules": state["uncommitted_rules"]
        or ["Unknown: this vault is not in git." if state["uncommitted_rules"] is None else "None."],
    }
    for number, (heading, lines) in enumerate(sections.items()):
        print("\n" * bool(number) + coloured(heading, "bold"))
        more = [f"… and {len(lines) - MAX_LISTED} more (see --json)"] * (len(lines) > MAX_LISTED)
        show("\n".join(f"  {line}" for line in [*lines[:MAX_LISTED], *more]))


def _projects(state: dict[str, Any]) -> list[str]:
    projects = sorted(state["projects"], key=lambda project: -project["raw_feedback"])
    width = max((len(project["name"]) for project in projects[:MAX_LISTED]), default=0)
    return [
        f"{each['name']:<{width}}  {counted(each['notes'], 'note')}, {each['raw_feedback']} raw feedback"
        + f"; compaction is due: amvault compact {each['name']}" * each["compaction_due"]
        for each in projects
    ]


def _recent(changes: list[dict[str, Any]]) -> list[str]:
    by_agent: dict[str, list[dict[str, Any]]] = {}
    for change in changes:
        by_agent.setdefault(change["agent"], []).append(change)
    return [
        f"{agent}: {counted(len(own), 'change')}"
        + "".join(
            f"\n    {each['date']}  {one_line(each['what'], 70)}" + f"  ({each['id']})" * bool(each["id"])
            for each in own[:3]
        )
        for agent, own in by_agent.items()
    ]


def _start_context(state: dict[str, Any]) -> list[str]:
    start = state["context"]
    sizes = [(project["context_bytes"], f", in {project['name']}") for project in state["projects"]]
    size, where = max(sizes, default=(start["bytes"], ""))
    lines = [f"At most {size:,} of {start['budget']:,} bytes{where}."]
    if over := sum(each > start["budget"] for each, _ in sizes):
        lines.append(f"In {counted(over, 'project')}, agents get some notes only as an index line.")
    return lines + [f"A rule is left out: {path}" for path in start["rules_left_out"]]
