"""The last few failures of the hooks, which `amvault doctor` shows. Nobody reads a hook's own errors."""

import time
import traceback
from contextlib import suppress
from datetime import datetime

from amvault.base import user_state
from amvault.base.secrets import masked

KEEP, KEEP_DAYS = 5, 14


def record(event: str, host: str, error: Exception) -> None:
    """Keep a failure with its traceback, and without any secret that its message quotes."""
    heading = f'{datetime.now():%Y-%m-%d %H:%M}: the agent hook "{event}" of {host} failed'
    text = masked("\n".join([heading, "".join(traceback.format_exception(error)).strip()]))
    folder = user_state.folder("failures")
    with suppress(OSError):
        user_state.append_line(folder / f"{time.time_ns()}.txt", text[:20_000])
        for old in sorted(folder.glob("*.txt"))[:-KEEP]:
            old.unlink()


def latest() -> list[str]:
    """Return the failures of the last two weeks, the newest first."""
    folder = user_state.folder("failures")
    user_state.forget_older(folder, KEEP_DAYS)
    return [file.read_text("utf-8", "replace").strip() for file in sorted(folder.glob("*.txt"), reverse=True)]
