"""What the lessons have done on this machine, and which checks came and went. No note is touched."""

from collections import Counter
from datetime import date, timedelta

from amvault.base import user_state
from amvault.base.cache import digest
from amvault.base.files import read_bytes
from amvault.lessons import in_force
from amvault.lessons.checks import described
from amvault.lessons.lesson import Lesson
from amvault.vault.projects import Project

RECALLED, STOPPED = "recalled", "stopped"
LATELY = timedelta(days=14)


def count(event: str, lesson: Lesson) -> None:
    """Note that a lesson was recalled, or stopped a call. Hooks run at once, so each adds its own line."""
    user_state.append_line(user_state.folder("lessons") / "tally", f"{event}:{lesson.names[0]}")


class Tally:
    def __init__(self) -> None:
        self._counts = Counter(
            (read_bytes(user_state.folder("lessons") / "tally") or b"").decode("latin-1").split()
        )

    def of(self, event: str, lesson: Lesson) -> int:
        return sum(self._counts[f"{event}:{name}"] for name in lesson.names)


def track_checks(project: Project) -> list[dict[str, str]]:
    """Compare a project's checks with those last seen, and return the ones lately added or withdrawn."""
    name, today = f"checks-{digest(project.name)}", str(date.today())
    stored = project.vault.load_state(name)
    seen: dict[str, dict[str, str]] = dict(stored or {})
    checked = [lesson for lesson in in_force.with_checks(project.vault, project) if not lesson.is_global]
    present = {line: lesson for lesson in checked for line in described(lesson.checks)}
    for line, lesson in present.items():
        if line not in seen or seen[line]["change"] == "withdrawn":
            day = today if stored else lesson.created or today
            seen[line] = {"change": "added", "date": day, "lesson": lesson.title}
    for line in seen.keys() - present.keys():
        if seen[line]["change"] == "added":
            seen[line] = seen[line] | {"change": "withdrawn", "date": today}
    if seen != (stored or {}):
        project.vault.save_state(name, seen)
    since = str(date.today() - LATELY)
    return [{"check": line, **change} for line, change in seen.items() if change["date"] >= since]
