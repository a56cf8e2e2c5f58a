"""The read order as one text that fits a budget, and says what it had no room for."""

from typing import NamedTuple

from amvault.core.errors import VaultError
from amvault.core.projects import Project
from amvault.core.secrets import redact
from amvault.core.text import counted, printable
from amvault.core.vault import Vault
from amvault.memory import read_order
from amvault.memory.read_order import Part

INDEX_SHARE = 0.35  # of the room after the rules, so that a long note cannot crowd out the names of others
RULES_HEADING = "--- Rules left out: read these files before you start ---"
INDEX_HEADING = "--- Left out: read these files when you need them ---"
PROJECTS_HEADING = "--- Projects ---"


class Context(NamedTuple):
    text: str
    included: list[str]
    left_out: list[str]  # wholly or in part
    rules_left_out: list[str]
    full_size: int  # the budget that would hold everything


def size(text: str) -> int:
    """With the line end that follows it."""
    return len(text.encode(errors="replace")) + 1


def build(vault: Vault, project: Project | None, budget: int = 0, *, with_agents_md: bool = True) -> Context:
    budget = budget or vault.settings["budgets"]["context"]
    rules = read_order.rules(vault)
    agents_md = [read_order.whole(vault, "AGENTS.md")] if with_agents_md else []
    agents_md = [part for part in agents_md if part.text or part.summary]
    memory = (
        read_order.project_memory(project)
        if project
        else read_order.Memory(read_order.project_list(vault), [])
    )
    page = Page(vault, project, [*agents_md, *rules], memory)
    for part in page.parts:
        page.forms[part.path] = _whole(part) if part.text else _named(part)
    page.full_size = size(page.text())
    if page.full_size > budget:
        page.fit([*rules, *agents_md], budget)
    if size(text := page.text()) > budget:
        text = f"Rules left out: read AGENTS.md and {vault.folders['rules']}/, or give --budget {page.full_size}."
        page.forms = {}
    if size(text) > budget:
        raise VaultError(f"A budget of {budget} bytes holds nothing. Give --budget {page.full_size} for all.")
    left_out = [_path(part) for part in page.parts if not page.has(part) and (project or part in page.rules)]
    return Context(
        text,
        [_path(part) for part in page.parts if page.has(part)],
        left_out,
        [_path(part) for part in page.rules if not page.has(part)],
        page.full_size,
    )


def _whole(part: Part, text: str = "") -> str:
    return f"\n--- {_path(part)} ---\n{text or part.text}"


def _named(part: Part) -> str:
    return f"- {_path(part)}: {part.summary}".removesuffix(": ")


def _path(part: Part) -> str:
    return redact(printable(part.path))


class Page:
    """Each part takes one form: whole, its first pieces, a line that names it, or none."""

    def __init__(self, vault: Vault, project: Project | None, rules: list[Part], memory: read_order.Memory):
        self.vault, self.project, self.rules, self.memory = vault, project, rules, memory
        self.parts = [*rules, *memory.parts]
        self.forms: dict[str, str] = {}
        self.full_size = self.room = 0

    def has(self, part: Part) -> bool:
        return bool(part.text) and self.forms.get(part.path, "").endswith(f"---\n{part.text}")

    def fit(self, rules: list[Part], budget: int) -> None:
        self.forms = {}
        self.room = budget - size(self.text()) - size(RULES_HEADING) - size(INDEX_HEADING) - 2
        reserved = size(RULES_HEADING) + size(self._rules_notice())
        if sum(size(_whole(part)) for part in rules) <= self.room + reserved and all(
            part.text for part in rules
        ):
            self.room += reserved
        elif sum(size(_whole(part)) for part in rules) > self.room:
            self._name(rules, self.room * INDEX_SHARE)
        for part in rules:
            self._give(part, _whole(part) if part.text else _named(part))
        self._name(rules, self.room)
        self._name(self.memory.parts, self.room * INDEX_SHARE)
        for share in (0.45, 1):
            for part in self.memory.parts:
                self._fill(part, self.room * share if part.pieces else self.room)
        self._name(self.memory.parts, self.room)

    def _give(self, part: Part, form: str, limit: float | None = None) -> bool:
        cost = size(form) - (size(self.forms[part.path]) if part.path in self.forms else 0)
        if fits := cost <= (self.room if limit is None else limit):
            self.forms[part.path], self.room = form, self.room - cost
        return fits

    def _name(self, parts: list[Part], allowance: float) -> None:
        floor = self.room - allowance
        for part in parts:
            if part.path not in self.forms and not self._give(part, _named(part), self.room - floor):
                break

    def _fill(self, part: Part, allowance: float) -> None:
        if not part.text or self.has(part) or self._give(part, _whole(part), allowance):
            return
        floor, shown = self.room - allowance, ""
        for number, piece in enumerate(part.pieces[:-1], 1):
            shown += f"{piece}\n"
            form = _whole(part, f"{shown}(Left out: {len(part.pieces) - number} more in this file.)")
            if size(form) > size(self.forms.get(part.path, "")) and not self._give(
                part, form, self.room - floor
            ):
                break

    def text(self) -> str:
        def forms(parts: list[Part], opening: str) -> list[str]:
            return [form for part in parts if (form := self.forms.get(part.path, "")).startswith(opening)]

        lines = [self._opening(), *forms(self.parts, "\n")]
        for heading, parts in (
            (RULES_HEADING, self.rules),
            (INDEX_HEADING if self.project else PROJECTS_HEADING, self.memory.parts),
        ):
            if named := forms(parts, "- "):
                lines += [f"\n{heading}", *named]
        return "\n".join([*lines, *filter(None, [self._rules_notice(), self._closing()])])

    def _opening(self) -> str:
        active = (
            f"The active project is {self.project.name}."
            if self.project
            else "No project is active: `amvault context -p NAME` opens one, `amvault new project NAME --repo .` starts one."
        )
        return printable(f"Memory vault: {self.vault.root}\n{active}")

    def _rules_notice(self) -> str:
        missing = sum(part.path not in self.forms for part in self.rules)
        place = f"AGENTS.md and {self.vault.folders['rules']}/"
        return f"\nAlso left out: {counted(missing, 'rule file')}. Read all of {place}." if missing else ""

    def _closing(self) -> str:
        missing = sum(part.path not in self.forms for part in self.memory.parts)
        rest = [counted(missing, "more note" if self.project else "more project")] * bool(missing)
        said = (
            [f"Not shown: {', '.join(rest)}. `amvault search` finds them."]
            if (rest := rest + self.memory.passed_over)
            else []
        )
        if self.full_size and (missing or any(part.text and not self.has(part) for part in self.parts)):
            said.append(f"`amvault context --budget {self.full_size}` prints the whole read order.")
        return "\n" + " ".join(said) if said else ""
