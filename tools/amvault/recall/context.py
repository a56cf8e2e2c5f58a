"""The read order as one text that fits a budget, and says what it had no room for."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from amvault.base.errors import VaultError
from amvault.base.text import counted, one_line
from amvault.recall import read_order
from amvault.recall.read_order import Part
from amvault.vault.lessons.lesson import Lesson
from amvault.vault.projects import Project
from amvault.vault.vault import Vault
from amvault.write import shipped

INDEX_SHARE = 0.35  # of the room after the rules, so that a long note cannot crowd out the names of others
LIST_SHARE = 0.45  # of what is then left, for a long list, until the later notes have had their turn
TERSE = 16  # bytes
POINTERS_SHARE = 0.2
LESSONS_SHARE = 0.9  # of the room, if not all of their lines fit
RULES_HEADING = "--- Rules left out: read these files before you start ---"
INDEX_HEADING = "--- Left out: read these files when you need them ---"
LESSONS_HEADING = (
    "--- Lessons: the human's corrections, which all still hold ---\n"
    'Open one with `amvault lessons "TITLE"`, or give its title to the read tool.'
)
POINTERS_HEADING = "--- Latest documents, and topics: read them when you need them ---"
PROJECTS_HEADING = "--- Projects ---"

Wording = Callable[[str], str]


class Context(NamedTuple):
    text: str
    included: list[str]
    left_out: list[str]  # wholly or in part
    rules_left_out: list[str]
    full_size: int  # the budget that would hold everything
    project_lessons: int


def size(text: str) -> int:
    """Return the bytes that a text takes, with the line end that follows it."""
    return len(text.encode(errors="replace")) + 1


def build(
    vault: Vault,
    project: Project | None,
    budget: int = 0,
    *,
    with_agents_md: bool = True,
    worded: Wording = str,
) -> Context:
    """Write the read order for a project, or for none, within a budget of bytes.

    `worded` rewords our own advice, and never the user's text, for a reader that has no shell.
    """
    budget = budget or vault.settings["budgets"]["context"]
    rules, agents_md = read_order.rules(vault), read_order.instructions(vault)
    ours = set(shipped.installed()["AGENTS.md"].split("\n"))
    lines = (worded(line) if line in ours else line for line in agents_md.text.split("\n"))
    agents_md = agents_md._replace(text="\n".join(lines))
    instructions = [agents_md] if with_agents_md and (agents_md.text or agents_md.summary) else []
    if project:
        memory = read_order.project_memory(project, budget)
    else:
        memory = read_order.Memory(read_order.project_list(vault))
    page = Page(vault, project, [*instructions, *rules], memory, worded)
    full_size = page.show_all()
    # The command that the text names gives AGENTS.md too.
    page.full_size = full_size if with_agents_md else full_size + size(_whole(agents_md))
    if full_size > budget:
        page.fit([*rules, *instructions], budget)
    text = page.text()
    if size(text) > budget:
        folder = vault.folders["rules"]
        text = worded(f"Rules left out: read AGENTS.md and {folder}/, or give --budget {full_size}.")
        page.forms = {}
    if size(text) > budget:
        raise VaultError(f"A budget of {budget} bytes holds nothing. Give --budget {full_size} for all.")
    notes = page.parts if project else page.rules
    return Context(
        text,
        included=[part.path for part in notes if page.has(part)],
        left_out=[part.path for part in notes if not page.has(part)],
        rules_left_out=[part.path for part in page.rules if not page.has(part)],
        full_size=full_size,
        project_lessons=len(memory.lessons),
    )


def _whole(part: Part, text: str = "") -> str:
    return f"\n--- {part.path} ---\n{text or part.text}"


def _named(part: Part) -> str:
    return f"- {part.path}: {part.summary}".removesuffix(": ")


def _line(lesson: Lesson) -> str:
    """A title of a word or two states no lesson, so the text's beginning follows it."""
    is_terse = size(lesson.title) < TERSE and lesson.text and lesson.text != lesson.title
    return f"- {lesson.title}: {one_line(lesson.text, 100)}" if is_terse else f"- {lesson.title}"


def _fullest(part: Part) -> str:
    return _whole(part) if part.text else _named(part)


class Page:
    """A text in which each part has one form: whole, its first pieces, a line that names it, or none."""

    def __init__(
        self,
        vault: Vault,
        project: Project | None,
        rules: list[Part],
        memory: read_order.Memory,
        worded: Wording,
    ):
        self.worded, self.lessons_heading = worded, worded(LESSONS_HEADING)
        self.vault, self.project, self.rules, self.memory = vault, project, rules, memory
        self.parts = [*rules, *memory.parts]
        self.forms: dict[str, str] = {}
        self.lines: dict[int, str] = {}  # of the lessons that have one, by their positions
        self.lesson_files = {lesson.path for lesson in memory.lessons}
        self.full_size = self.room = 0

    def has(self, part: Part) -> bool:
        return bool(part.text) and self.forms.get(part.path, "").endswith(f"---\n{part.text}")

    def show_all(self) -> int:
        """Give every part its fullest form, and return the budget that this takes."""
        self.forms = {part.path: _fullest(part) for part in (*self.parts, *self.memory.pointers)}
        self.lines = dict(enumerate(map(_line, self.memory.lessons)))
        return size(self.text()) + sum(part.unread for part in self.parts)

    def fit(self, rules: list[Part], budget: int) -> None:
        """Share out the budget. `rules` come in the order in which they get room."""
        self.forms, self.lines = {}, {}
        self.room = budget - size(self.text()) - size(RULES_HEADING) - size(INDEX_HEADING) - 2
        needed = sum(size(_whole(part)) for part in rules)
        for_notices = size(RULES_HEADING) + size(self._rules_notice())
        if needed <= self.room + for_notices and all(part.text for part in rules):
            self.room += for_notices
        elif needed > self.room:
            self._name(rules, self.room * INDEX_SHARE)
        for part in rules:
            self._give(part, _fullest(part), self.room)
        self._name(rules, self.room)
        self._name(self.memory.first, self.room * INDEX_SHARE)
        if self.memory.pointers and self._take(size(POINTERS_HEADING) + 1):
            self._name(self.memory.pointers, self.room * POINTERS_SHARE)
        self._list_lessons()
        for part in self.memory.first:
            self._fill(part, self.room * (INDEX_SHARE if part.pieces else LIST_SHARE))
        self._name(self.memory.parts, self.room * INDEX_SHARE)
        for share in (LIST_SHARE, 1):
            for part in self.memory.parts:
                self._fill(part, self.room * share if part.pieces else self.room)
        self._name(self.memory.parts, self.room)

    def _take(self, cost: int, allowance: float | None = None) -> bool:
        fits = cost <= (self.room if allowance is None else allowance)
        self.room -= cost if fits else 0
        return fits

    def _list_lessons(self) -> None:
        """Give each lesson a line. Those that a check enforces come last, since the guard holds them."""
        lessons = self.memory.lessons
        for enforced in (False, True) if lessons and self._take(size(self.lessons_heading) + 1) else ():
            lines = {at: _line(lesson) for at, lesson in enumerate(lessons) if lesson.is_enforced == enforced}
            floor = 0 if sum(map(size, lines.values())) <= self.room else self.room * (1 - LESSONS_SHARE)
            for at, line in lines.items():
                if not self._take(size(line), self.room - floor):
                    return
                self.lines[at] = line

    def _give(self, part: Part, form: str, allowance: float) -> bool:
        """Give a part a form in place of the one that it has, and of the lines of its lessons."""
        replaced = [self.forms[part.path]] if part.path in self.forms else []
        if part.path in self.lesson_files:
            replaced += [line for at, line in self.lines.items() if self.memory.lessons[at].path == part.path]
        if fits := self._take(size(form) - sum(map(size, replaced)), allowance):
            self.forms[part.path] = form
        return fits

    def _name(self, parts: Sequence[Part], allowance: float) -> None:
        floor = self.room - allowance
        for part in parts:
            is_known = part.path in self.forms or part.path in self.lesson_files
            if not is_known and not self._give(part, _named(part), self.room - floor):
                break

    def _fill(self, part: Part, allowance: float) -> None:
        if not part.text or self.has(part) or self._give(part, _whole(part), allowance):
            return
        floor, shown = self.room - allowance, ""
        for number, piece in enumerate(part.pieces[:-1], 1):
            shown += f"{piece}\n"
            form = _whole(part, f"{shown}(Left out: {len(part.pieces) - number} more in this file.)")
            is_more = size(form) > size(self.forms.get(part.path, ""))
            if is_more and not self._give(part, form, self.room - floor):
                break

    def text(self) -> str:
        def forms(parts: Iterable[Part], opening: str) -> list[str]:
            given = (self.forms.get(part.path, "") for part in parts)
            return [form for form in given if form.startswith(opening)]

        def section(heading: str, lines: list[str]) -> list[str]:
            return ["", heading, *lines] if lines else []

        others = [part for part in self.memory.parts if part.path not in self.lesson_files]
        before = [part for part in self.parts if part in self.rules or part.path in self.lesson_files]
        lines = [self._opening(), *forms(before, "\n")]
        titles = [self.lines[at] for at in self._not_in_full() if at in self.lines]
        lines += section(self.lessons_heading, titles)
        lines += forms(others, "\n")
        lines += section(POINTERS_HEADING, forms(self.memory.pointers, "- "))
        lines += section(RULES_HEADING, forms(self.rules, "- "))
        lines += section(INDEX_HEADING if self.project else PROJECTS_HEADING, forms(others, "- "))
        return "\n".join([*lines, *filter(None, [self._rules_notice(), self._closing()])])

    def _not_in_full(self) -> list[int]:
        whole = {part.path for part in self.memory.parts if self.has(part)}
        return [at for at, lesson in enumerate(self.memory.lessons) if lesson.path not in whole]

    def _opening(self) -> str:
        if self.project:
            active = f"The active project is {self.project.name}."
        else:
            active = self.worded(
                "No project is active: `amvault context -p NAME` opens one, "
                "`amvault new project NAME --repo .` starts one."
            )
        return f"Memory vault: {self.vault.root}\n{active}"

    def _rules_notice(self) -> str:
        missing = sum(part.path not in self.forms for part in self.rules)
        place = f"AGENTS.md and {self.vault.folders['rules']}/"
        return f"\nAlso left out: {counted(missing, 'rule file')}. Read all of {place}." if missing else ""

    def _closing(self) -> str:
        said, unnamed = [], (part for part in self.memory.parts if part.path not in self.forms)
        missing = sum(part.path not in self.lesson_files for part in unnamed)
        if unlisted := sum(at not in self.lines for at in self._not_in_full()):
            said.append(f"No room for {counted(unlisted, 'more lesson')}: `amvault lessons` lists all.")
        if notes := missing + self.memory.unopened:
            hidden = counted(notes, "more note" if self.project else "more project")
            said.append(f"Not shown: {hidden}. `amvault search` finds them.")
        is_cut = any((part.text or part.unread) and not self.has(part) for part in self.parts)
        if self.full_size and (missing or unlisted or is_cut):
            project = f" -p {shlex.quote(self.project.name)}" if self.project else ""
            said.append(f"`amvault context{project} --budget {self.full_size}` prints the whole read order.")
        return "\n" + self.worded(" ".join(said)) if said else ""
