"""Saving a new note or decision."""

import re
from datetime import date
from typing import NamedTuple

from amvault.base.errors import Refused, VaultError
from amvault.base.paths import is_note, slug, stem
from amvault.base.text import clean_line, fold, one_line, printable, with_line_feeds
from amvault.lessons import in_force
from amvault.lessons.checks import as_properties
from amvault.lessons.cues import NO_CUES, Cues
from amvault.lessons.in_force import comparable
from amvault.lessons.lesson import ADVICE
from amvault.vault.note import Note, load_note
from amvault.vault.projects import ENDINGS, Project, has_ending
from amvault.write import new_decision, templates
from amvault.write.edit import set_property, warn_of_broken_links
from amvault.write.naming import free_name, point_out_near_duplicate
from amvault.write.transaction.change import Change, refuse_secrets

TEMPLATES = {
    "feedback": "feedback-note.md",
    "memory": "project-note.md",
    "doc": "deliverable.md",
    "source": "source-note.md",
}


class Draft(NamedTuple):
    kind: str
    title: str
    body: str = ""
    summary: str = ""
    source: str = ""
    supersedes: str = ""
    cues: Cues = NO_CUES  # of feedback


def new_note(change: Change, project: Project | None, draft: Draft) -> str:
    """Save a note or a decision, unless the very same is there, and return its path."""
    refuse_secrets(draft.title, draft.body, draft.summary, draft.source, draft.supersedes, *draft.cues.texts)
    if any(draft.cues) and draft.kind != "feedback":
        raise Refused("Only feedback takes `when` and checks. Save this as feedback, or leave them out.")
    title = required_title(draft.title)
    body = with_line_feeds(printable(draft.body)).replace("\0", "").strip("\n")
    if fold(Note("", body).heading) == fold(title) and body.lstrip().startswith("#"):
        body = body.lstrip().partition("\n")[2].strip("\n")
    summary, source = clean_line(draft.summary), _portable(change, draft.source)
    draft = draft._replace(title=title, body=body, summary=summary, source=source)
    draft = draft._replace(cues=draft.cues.required_to_work())
    change.summary = f"Save {draft.kind}: {title}"
    if draft.kind == "decision":
        assert project
        text = "\n\n".join(filter(None, [draft.summary if draft.summary not in body else "", body]))
        path, anchor = new_decision.add(change, project, title, text, draft.source)
        if draft.supersedes and not new_decision.supersede(change, path, draft.supersedes, anchor):
            _supersede(change, draft.supersedes, path, anchor)
    else:
        path = _save(change, project, draft)
        for old in _superseded_by(change, project, draft, path) if draft.supersedes else ():
            _supersede(change, old, path)
    warn_of_broken_links(change, path, f"{draft.summary}\n\n{draft.source}\n\n{body}")
    return path


def _save(change: Change, project: Project | None, draft: Draft) -> str:
    vault, name = change.vault, slug(draft.title)
    folder = vault.folders["sources"]
    if project and draft.kind != "source":
        folder = {"feedback": project.feedback, "memory": project.memory, "doc": project.folder}[draft.kind]
    summary = draft.summary or (
        _lesson_in(draft) if draft.kind == "feedback" else _first_sentence(draft.body)
    )
    agent = "" if change.agent == "unknown" else change.agent
    texts = {"summary": summary, "source": draft.source, "agent": agent, "when": draft.cues.when}
    properties: dict[str, str | list[str]] = {**texts, **as_properties(draft.cues.checks)}
    text = templates.note(vault, TEMPLATES[draft.kind], draft.title, draft.body, properties)
    fresh, others = Note(f"{folder}/{name}.md", text), _neighbours(change, folder, name)
    for other in others:
        if (other.heading or name in other.path) and _says_the_same(other, fresh, draft):
            change.notices.append("That is saved already, so there is no second note.")
            _add_cues(change, other, draft.cues)
            return other.path
    if draft.kind == "feedback":
        name = f"{date.today()}-{name}"
    elif draft.kind == "doc":
        names = (stem(path) for path in change.listing.files if path.startswith(f"{folder}/"))
        numbers = [int(numbered[1]) for name in names if (numbered := re.match(r"doc-(\d+)", name))]
        name = f"doc-{max(numbers, default=0) + 1:03}-{name}"
    path = f"{folder}/{free_name(change, name, project)}.md"
    change.write(path, text)
    if not draft.supersedes:
        single = (other for other in others if not _collects(other.path))
        labelled = {f'"{other.title}" ({other.path})': other.titled for other in single}
        point_out_near_duplicate(change, fresh.titled, labelled)
    return path


def _add_cues(change: Change, note: Note, cues: Cues) -> None:
    """Give a lesson that is saved again its new `when` and checks."""
    if cues.when and cues.when != note.value("when"):
        set_property(change, note.path, "when", cues.when)
    for name, patterns in as_properties(cues.checks).items():
        if not set(patterns) <= set(note.values(name)):
            set_property(change, note.path, name, list(dict.fromkeys([*note.values(name), *patterns])))
    if note.path in change.edits:
        change.notices.append("It now has the `when` and the checks that you gave.")


def _neighbours(change: Change, folder: str, name: str) -> list[Note]:
    """Read the standing notes of a folder; of hundreds, only those with a word of `name` in their own."""
    paths = [path for path in change.listing.files if path.rpartition("/")[0] == folder and is_note(path)]
    if len(paths) >= 300:
        telling = [word for word in name.split("-") if len(word) > 3 or word == name]
        paths = [path for path in paths if any(word in fold(path) for word in telling)]
    return [note for path in paths if not (note := load_note(change.vault, path)).successor]


def _says_the_same(other: Note, fresh: Note, draft: Draft) -> bool:
    same_origin = not draft.source or other.value("source") == draft.source
    same_summary = bool(draft.body) or not draft.summary or other.summary == fresh.summary
    return same_origin and same_summary and one_line(other.body) == one_line(fresh.body)


def required_title(title: str) -> str:
    if not (title := clean_line(title)):
        raise VaultError("The title is empty. Give a few words.")
    return title


def _lesson_in(draft: Draft) -> str:
    """Sum up a correction by what to do next time, since its body mostly opens with the mistake."""
    advice = ADVICE.search(draft.body)
    sentence = _first_sentence(advice[1]) if advice else _first_sentence(draft.title)
    return sentence[:1].upper() + sentence[1:] if advice else sentence


def _first_sentence(body: str) -> str:
    link = r"!?\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|!?\[([^\]]*)\]\([^)]*\)"
    line = re.sub(link, r"\1\2", Note("", body).summary)
    return "" if "[" in line else one_line(re.split(r"(?<=[.!?]) (?=[A-Z])", line)[0], 140)


def _portable(change: Change, source: str) -> str:
    """Shorten a source that is an absolute path, since the vault moves between machines."""
    source = clean_line(source)
    if not re.match(r"/[^ /]+/|[A-Za-z]:[\\/]", source):
        return source
    return change.vault.relative(source) or "/".join(re.split(r"[\\/]", source)[-2:])


def _superseded_by(change: Change, project: Project | None, draft: Draft, path: str) -> list[str]:
    """Find the notes that a draft replaces. An agent may know a lesson only by its title."""
    if not project or draft.kind != "feedback":
        return [draft.supersedes]
    standing = [lesson for lesson in in_force.of_project(project) if lesson.path != path]
    wanted = comparable(draft.supersedes)
    named = [
        lesson
        for lesson in standing
        if wanted in map(comparable, [lesson.title, f"{lesson.title} {lesson.text}"])
    ]
    if any(lesson.kind == "compacted" and not lesson.notes for lesson in named):
        advice = 'Move it under "## Dropped" there, and save this without superseding.'
        raise Refused(f"That lesson stands in {project.compacted} with no note behind it. {advice}")
    names = {name for lesson in named for name in lesson.notes}
    if notes := in_force.notes_named(project, names):
        return [note.path for note in notes]
    name = fold(stem(change.find(draft.supersedes)))
    for lesson in standing:
        if name in lesson.notes and len(lesson.notes) > 1:
            advice = "To withdraw it, save again, and supersede it by that title."
            change.notices.append(f'"{lesson.title}" still stands, through another note. {advice}')
    return [draft.supersedes]


def _collects(path: str) -> bool:
    """Tell whether a note holds many lessons or facts, so that no single one can replace it."""
    return path.endswith("/compacted.md") or any(has_ending(path, ending) for ending in ENDINGS)


def _supersede(change: Change, name: str, successor: str, anchor: str = "") -> None:
    old = change.find(name)
    if old == successor or _collects(old) or not is_note(old):
        raise Refused(
            f"{old} cannot be superseded: name an older note with a single fact, or correct it in place."
        )
    link, earlier = change.link_to(successor, anchor), Note(old, change.read(old).text).successor
    if earlier and earlier != link:
        between = change.resolver.resolve(old, re.split("[|#]", earlier.strip("[]"))[0])
        if between and between != successor and "#" not in earlier:
            raise Refused(f"{old} is superseded already, by {between}. Name that note with --supersedes.")
    change.allow_losses()
    set_property(change, old, "superseded_by", link)
