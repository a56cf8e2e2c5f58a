"""Compacting feedback. An agent words the lessons; this sets the task, and checks that nothing is lost."""

import re
import shlex
from datetime import date
from pathlib import Path
from typing import NamedTuple

from amvault.checks.cache import digest
from amvault.core import files, frontmatter
from amvault.core.document import Document
from amvault.core.errors import Refused
from amvault.core.links import split_target
from amvault.core.note import COMMENT, Note, escaped
from amvault.core.projects import ARCHIVE, Project, is_raw_feedback
from amvault.core.text import counted, one_line, unix_lines
from amvault.core.vault import stem
from amvault.core.words import words
from amvault.memory import shipped
from amvault.memory.change import Change, refuse_secrets, version_of
from amvault.memory.masked import masked_note
from amvault.memory.move import relocate
from amvault.memory.read_order import DROPPED
from amvault.memory.scaffold import set_property
from amvault.memory.similarity import stems

PROMPT = "compact-feedback.md"
PROPERTIES = "---\ntype: compacted\n---\n"
LINK = re.compile(r"\[\[[^\]\n]*\]\]|\[[^\]\n]*\]\([^)\n]*\.md\)")
# How many of a lesson's words a new one must keep to be the same, with its links and without.
REWORDED, ALIKE = 0.25, 0.75


class Lesson(NamedTuple):
    text: str  # without its links
    cited: set[str]


def lessons_in(change: Change, path: str, text: str) -> list[Lesson]:
    """Each list item or paragraph."""
    prose = re.sub(r"(?m)^#+ .*$", "", COMMENT.sub("", Note(path, text).body))
    found = []
    for block in re.split(r"\n\s*\n(?! )|\n(?=(?:[-*+]|\d+\.) )", prose):
        if wording := one_line(LINK.sub("", re.sub(r"^\s*(?:[-*+]|\d+\.) ", "", block))).strip("(),; "):
            found.append(Lesson(wording, set(filter(None, _targets(change, path, block).values()))))
    return found


def _targets(change: Change, path: str, text: str) -> dict[str, str | None]:
    """Where each link leads. One may name a note at the place to which it is about to move."""
    targets = {}
    for link in Document(path, f"\n{text}").links:
        name = split_target(link.target, link.style)[0]
        spellings = (name, name.replace(f"{ARCHIVE}/", ""))
        targets[name] = next(
            filter(None, (change.resolver.resolve(path, each, link.style) for each in spellings)), None
        )
    return targets


def _raw(change: Change, project: Project) -> dict[str, str]:
    listed = files.list_notes(change.vault.root, project.feedback)
    return {path: version_of(change.data(path)) for path in listed if is_raw_feedback(change.vault, path)}


def _task_file(project: Project) -> Path | None:
    return (folder := project.vault.cache()) and folder / f"compact-{digest(project.name)}"


def task(change: Change, project: Project) -> tuple[str, list[str]]:
    """The text for an agent, and the raw notes in it. Those are remembered, to tell them from later ones."""
    vault = change.vault
    if not (raw := _raw(change, project)):
        return "", []
    files.save_cache(_task_file(project), "1", raw)
    prompt = masked_note(vault, f"{vault.folders['prompts']}/{PROMPT}").body
    lines = [
        prompt or Note("", shipped.installed()[f"prompts/{PROMPT}"]).body,
        f"\nThe project is {project.name}, and all that you need follows. Write the new compacted.md to a file "
        f"outside the vault, and run: amvault compact {shlex.quote(project.name)} --apply FILE",
        f"\n--- The present {project.compacted} ---\n{masked_note(vault, project.compacted).body or '(none yet)'}",
    ]
    for path in raw:
        note = masked_note(vault, path)
        facts = [
            str(note.created or "undated"),
            *([f"superseded by {note.successor}"] if note.successor else []),
        ]
        summary = f"{note.text('summary')}\n" if note.text("summary") not in note.body else ""
        lines.append(f"\n--- Raw note {change.link_to(path)} ({', '.join(facts)}) ---\n{summary}{note.body}")
    return "\n".join(lines), list(raw)


def apply_result(change: Change, project: Project, result: str) -> list[str]:
    """Save the new compacted.md, and archive the notes behind it. Returns those."""
    refuse_secrets(result)
    result = result.replace("\r\n", "\n").strip()
    if fenced := re.fullmatch(r"(`{3,})\w*\n(.*)\n\1", result, re.DOTALL):
        result = fenced[2].strip()
    path, raw = project.compacted, _raw(change, project)
    old, targets = change.read(path), _targets(change, path, result)
    given = files.load_cache(_task_file(project), "1") or {}
    given = given if given.keys() & raw.keys() else raw
    cited = set(targets.values())
    faults = [
        f"It does not cite {change.link_to(note)}."
        for note in raw
        if note not in cited and given.get(note) == raw[note]
    ]
    known = _targets(change, path, old.text)
    faults += [
        f"Its link to {name} leads nowhere."
        for name, target in targets.items()
        if not target and name not in known
    ]
    earlier = lessons_in(change, path, DROPPED.sub("", unix_lines(old.text)))
    faults += [
        f'It loses "{one_line(lesson.text, 120)}". Keep that with its links, or copy it under "## Dropped" with the reason.'
        for lesson in _lost(earlier, lessons_in(change, path, result))
    ]
    if faults:
        more = [f"And {counted(len(faults) - 20, 'more fault')}."] * (len(faults) > 20)
        raise Refused(
            "\n- ".join(["The result was not applied. Correct it, and run this again:", *faults[:20], *more])
        )
    # A note that was edited since the task was printed may say more than the result knows.
    done = [note for note in raw if note in cited and given.get(note, raw[note]) == raw[note]]
    text = _with_head(project, old.text.replace("\r\n", "\n"), result)
    if done or Note(path, text).body != Note(path, old.text).body:
        change.write(path, text.replace("\n", old.newline))
        set_property(change, path, "updated", str(date.today()))
        relocate(change, {note: _archived(change, project, note) for note in done})
    change.summary = f"Compact {counted(len(done), 'feedback note')} of {project.name}"
    if later := len(raw) - len(done):
        change.notices.append(
            f"Left for next time: {counted(later, 'note')} that arrived or changed meanwhile."
        )
    return done


def _lost(earlier: list[Lesson], now: list[Lesson]) -> list[Lesson]:
    def spelled(lesson: Lesson) -> str:
        return f" {' '.join(words(lesson.text))} "

    everything, unchanged = "".join(map(spelled, now)), set(map(spelled, earlier))
    fresh = [(stems(each.text), each.cited, spelled(each) in unchanged) for each in now]
    lost = []
    for lesson in earlier:
        if spelled(lesson).strip() and spelled(lesson) not in everything:
            own = stems(lesson.text)
            shares = ((len(own & new) / max(len(own), 1), cited, is_other) for new, cited, is_other in fresh)
            if not any(
                share >= REWORDED and lesson.cited <= cited
                if lesson.cited
                else share >= ALIKE and not is_other
                for share, cited, is_other in shares
            ):
                lost.append(lesson)
    return lost


def _with_head(project: Project, old: str, result: str) -> str:
    """The file keeps its properties, and its heading unless the result has one."""
    properties = old[: frontmatter.read(old).body] or result[: frontmatter.read(f"{result}\n").body]
    new, heading = Note("", f"{result}\n"), Note("", old).heading or f"Lessons: {project.title}"
    body = new.body if new.heading else f"# {escaped(heading)}\n\n{new.body}"
    return f"{properties or PROPERTIES}{body}\n"


def _archived(change: Change, project: Project, path: str) -> str:
    name, number = stem(path), 1
    while change.exists(target := f"{project.feedback}/{ARCHIVE}/{name}.md"):
        name = f"{stem(path)}-{(number := number + 1)}"
    return target
