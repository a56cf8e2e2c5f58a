"""Saving a lesson that is there already: giving it further checks, rewording it, or reversing it."""

from amvault.base.errors import Refused
from amvault.base.paths import stem
from amvault.base.text import fold
from amvault.lessons import in_force
from amvault.lessons.checks import as_properties, is_check, modifiers_in
from amvault.lessons.cues import Cues
from amvault.lessons.in_force import comparable
from amvault.lessons.lesson import Lesson
from amvault.lessons.likeness import reverses
from amvault.lessons.validation import faults
from amvault.vault.note import Note
from amvault.vault.projects import Project
from amvault.write.edit import set_property
from amvault.write.transaction.change import Change


def notes_titled(project: Project, title: str) -> list[Lesson]:
    """Return the notes behind the lessons in force that have this title."""
    named = [lesson for lesson in in_force.of_project(project) if _has_title(lesson, title)]
    return in_force.notes_named(project, {name for lesson in named for name in lesson.notes})


def superseded(change: Change, project: Project, name: str) -> list[str]:
    """Return the notes that `name` means. An agent may know a lesson only by its title."""
    if notes := notes_titled(project, name):
        return [note.path for note in notes]
    standing = in_force.of_project(project)
    if any(_has_title(lesson, name) for lesson in standing):
        advice = (
            'To withdraw it, move its line under "## Dropped" in that file. '
            "Then save the new lesson without superseding."
        )
        raise Refused(
            f"The older lesson cannot be superseded, because it is only a line in {project.compacted}, "
            f"with no note behind it. {advice}"
        )
    path = change.find(name)
    for lesson in standing:
        if fold(stem(path)) in lesson.notes and len(lesson.notes) > 1:
            advice = "To withdraw it, save again, and give that title to --supersedes."
            change.notices.append(
                f'The lesson "{lesson.title}" is still in force, because another note says it too. {advice}'
            )
    return [path]


def inherited(change: Change, project: Project, title: str, cues: Cues, replaced: list[str]) -> Cues:
    """Return the cues of a lesson that replaces others. It keeps their checks, unless it reverses them."""
    earlier = [note for note in in_force.feedback_notes(project) if note.path in replaced]
    reworded = [note for note in earlier if not reverses(title, note)]
    kept = Cues.of_several([Cues(note.when, note.checks) for note in reworded])
    is_asked = len(reworded) < len(earlier) or _may_narrow(cues)
    change.may_end = lambda loss: is_asked or not loss.check
    if kept.checks and not cues.dropped:
        change.notices.append(
            "The new lesson keeps the checks of the lesson that it replaces. "
            "To remove a check, save again with --drop-check."
        )
    combined = cues.added_to(kept) if reworded else cues
    return combined._replace(dropped=())


def add_cues(change: Change, path: str, cues: Cues) -> None:
    """Give a saved lesson further cues, or take some away."""
    if not any(cues):
        return
    note = Note(path, change.read(path).text)
    before = Cues.of(note)
    after = cues.added_to(before).required_to_work()
    if _may_narrow(cues):
        change.allow_losses()
    if after.when != before.when:
        set_property(change, path, "when", after.when)
    if after.checks != before.checks:
        # A pattern that cannot work is the user's text too, so it stays until it is dropped.
        faulty = {} if cues.dropped else dict(faults(note.properties))
        old, new = as_properties(before.checks), as_properties(after.checks)
        for name in dict.fromkeys([*filter(is_check, note.properties), *new]):
            unusable = [
                text for text in note.values(name) if name in faulty and text not in old.get(name, [])
            ]
            patterns = list(dict.fromkeys([*new.get(name, []), *unusable]))
            if patterns != note.values(name) and (name in new or name in old):
                set_property(change, path, name, patterns or None)


def _has_title(lesson: Lesson, title: str) -> bool:
    return comparable(title) in map(comparable, [lesson.title, f"{lesson.title} {lesson.text}"])


def _may_narrow(cues: Cues) -> bool:
    return bool(cues.dropped) or any(map(modifiers_in, cues.checks))
