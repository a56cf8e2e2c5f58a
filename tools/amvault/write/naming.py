"""Finding a name that no other note has, and noticing when another says the same."""

from functools import partial

from amvault.base.paths import COMMON_NAMES, first_free, slug, stem
from amvault.base.similarity import Titled
from amvault.base.text import fold
from amvault.lessons.likeness import nearest
from amvault.vault.projects import ENDINGS, Project, has_ending, project_of
from amvault.write.transaction.change import Change

NEAR_DUPLICATE = 0.6


def is_taken(change: Change, name: str) -> bool:
    planned = (fold(stem(path)) for path in change.paths)
    return f"{fold(name)}.md" in change.resolver.by_name or fold(name) in planned


def free_name(change: Change, name: str, project: Project | None = None) -> str:
    """Return a name that no other note has, and that agents do not take for one of the special files."""
    if fold(name) in COMMON_NAMES or any(has_ending(f"/{name}.md", ending) for ending in ENDINGS):
        name = f"{name}-note"
    namesakes = change.resolver.by_name.get(f"{name}.md", [])
    owners = {project_of(change.vault, change.resolver.paths[key]) for key in namesakes}
    if project and owners and project.name not in owners:
        name = f"{name}-{slug(project.name)}"
    return first_free(name, partial(is_taken, change))


def point_out_near_duplicate(change: Change, new: Titled, others: dict[str, Titled]) -> None:
    """Add a notice if one of `others`, which are keyed by how to name them, says nearly the same."""
    if (position := nearest(new, list(others.values()), NEAR_DUPLICATE)) is not None:
        label = list(others)[position]
        advice = "If the new one replaces it, save again, and name the older one with --supersedes."
        change.notices.append(f"A near duplicate is in the vault already: {label}. {advice}")
