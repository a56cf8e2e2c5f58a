"""What the lessons have done on this machine. No note is touched."""

from collections import Counter

from amvault.base import user_state
from amvault.base.files import read_bytes
from amvault.lessons.lesson import Lesson

RECALLED, STOPPED = "recalled", "stopped"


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
