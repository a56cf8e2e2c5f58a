"""The project of a conversation in a folder that has none: the first that is named or written in."""

import re

from amvault.base.paths import slug
from amvault.base.text import fold
from amvault.calls.tool_call import ToolCall
from amvault.lessons.session import Session, since_last
from amvault.vault.caller import runnable
from amvault.vault.projects import Project, list_projects, project_of
from amvault.vault.vault import Vault

ACTIVE, MENTIONED = "project", "mentioned"  # the session's events
CLEARED = "/cleared"  # as the value of both; no project has such a name
MAX_PROMPT = 2000  # What follows is mostly pasted.
ADDRESS = re.compile(r"(?<!\S)(?:\S+://|\S+@|[~.]*[/\\])\S+")  # of a web page, a mailbox or a file


def _noted(session: Session, event: str) -> list[str]:
    return since_last(CLEARED, session.values(event))


def forget(session: Session) -> None:
    """Start afresh, as the person has cleared the conversation."""
    session.note((ACTIVE, CLEARED), (MENTIONED, CLEARED))


def mentioned(session: Session) -> list[str]:
    """Return the projects that have come up besides the active one."""
    return _noted(session, MENTIONED)


def active(vault: Vault, session: Session) -> Project | None:
    chosen = [Project(vault, name) for name in _noted(session, ACTIVE)[:1]]
    return chosen[0] if chosen and (vault.root / chosen[0].folder).is_dir() else None


def named_in(prompt: str, vault: Vault) -> list[Project]:
    """Return the projects whose whole name or title stands in a prompt, and not just within a longer one."""
    inside = f"/{vault.folders['projects']}/"
    text = fold(ADDRESS.sub(lambda found: found[0].partition(inside)[2] or " ", prompt[:MAX_PROMPT]))
    named = {}
    names = [
        (fold(name), project) for project in list_projects(vault) for name in (project.name, project.title)
    ]
    for name, project in sorted(names, key=lambda pair: -len(pair[0])):
        words = r"[-_\s]+".join(map(re.escape, re.split(r"[-_\s]+", name.strip())))
        # Scripts without spaces have no edges of words, so only these letters can continue a name.
        text, found = re.subn(rf"(?<![a-zà-ɏа-я\d_-]){words}(?![a-zà-ɏа-я\d_]|-\w)", " ", text)
        if found:
            named[project.name] = project
    return list(named.values())


def written_to(call: ToolCall, vault: Vault) -> list[Project]:
    names = {project_of(vault, vault.relative(write.path) or "") for write in call.writes}
    return [project for project in list_projects(vault) if project.name in names]


def started_by(call: ToolCall, vault: Vault, session: Session) -> list[Project]:
    """Return the projects that a call is about to start, if another is active. They must not be mixed up."""
    commands = (run.operands for run in call.runs if run.program in ("amvault", "run.py"))
    titles = [words[2] for words in commands if words[:2] == ["new", "project"] and words[2:]]
    return [Project(vault, slug(title, "project")) for title in titles if active(vault, session)]


def note(session: Session, projects: list[Project]) -> tuple[Project | None, list[Project]]:
    """Return the project that has now become active, if any, and the others that are new to the session."""
    if not projects:  # This spares most calls the reading of the session.
        return None, []
    if not _noted(session, ACTIVE) and len(projects) == 1:
        return (projects[0] if session.note((ACTIVE, projects[0].name)) else None), []
    known = {*_noted(session, ACTIVE), *mentioned(session)}
    others = [project for project in projects if project.name not in known]
    return None, others if session.note(*((MENTIONED, other.name) for other in others)) else []


def how_to_open(name: str) -> str:
    import shlex

    option = f"-p {shlex.quote(name)}"
    return runnable(
        f"If you work on the project {name}, first run `amvault context {option}`. "
        f"Name the project in each save ({option}), so that no lesson is saved in the wrong project."
    )
