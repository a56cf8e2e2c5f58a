"""Comparing what was in force with what is, to find the lessons and checks that went off."""

from collections.abc import Iterator
from typing import NamedTuple

from amvault.base.text import one_line
from amvault.lessons.checks import CHECKS, Checks, is_as_wide
from amvault.lessons.lesson import Lesson


class Loss(NamedTuple):
    lesson: Lesson
    check: str = ""  # such as `never_run: npm install`. It is empty where the lesson itself went off.
    is_narrowed: bool = False  # whether the check still holds in fewer cases

    @property
    def sentence(self) -> str:
        title = one_line(self.lesson.title, 80)
        if not self.check:
            return f'The lesson "{title}" is no longer in force.'
        state = "now applies in fewer cases" if self.is_narrowed else "is no longer in force"
        return f'The check `{one_line(self.check, 80)}` of "{title}" {state}.'


def losses(before: list[Lesson], after: list[Lesson]) -> list[Loss]:
    """Return what `after` lacks. A lesson that was renamed, reworded or compacted is no loss."""
    names = {name for lesson in after for name in (lesson.title, *lesson.notes)}
    old_titles = {lesson.title for lesson in before}
    newcomers = [lesson for lesson in after if lesson.title not in old_titles]
    holders: dict[str, list[tuple[Lesson, Checks]]] = {}
    for lesson in after:
        for check, checks in single_checks(lesson):
            holders.setdefault(check, []).append((lesson, checks))
    lost = []
    for lesson in before:
        is_gone = names.isdisjoint([lesson.title, *lesson.notes])
        if is_gone and not any(_rewords(newcomer, lesson) for newcomer in newcomers):
            lost.append(Loss(lesson))
        for check, checks in single_checks(lesson):
            if not any(
                is_as_wide(check.partition(":")[0], new, checks) and set(holder.not_in) <= set(lesson.not_in)
                for holder, new in holders.get(check, ())
            ):
                lost.append(Loss(lesson, check, check in holders))
    return lost


def _rewords(new: Lesson, old: Lesson) -> bool:
    """Tell whether a title says the same in other words. Within one file, fewer shared words will do."""
    from amvault.lessons.likeness import are_opposite

    stems = set(old.title_stems.split())
    shared = len(stems.intersection(new.title_stems.split())) / max(len(stems), 1)
    return shared >= 0.5 if new.path == old.path else shared > 0.5 and not are_opposite(new.title, old.title)


def single_checks(lesson: Lesson) -> Iterator[tuple[str, Checks]]:
    """Yield each pattern of a lesson as a line such as `never_run: npm install`, with its set."""
    for checks in lesson.checks:
        for name, patterns in checks.items():
            if CHECKS[name].verb:
                yield from ((f"{name}: {pattern}", checks) for pattern in patterns)
