"""What time has overtaken: review dates, untouched notes, and waiting rows."""

from contextlib import suppress
from datetime import date, timedelta

from amvault.base import git
from amvault.upkeep.review.scope import Remarks, ReviewScope
from amvault.vault.note import Note, day_in
from amvault.vault.projects import MEMORY

UNTOUCHED, STALE_ROW = timedelta(days=180), timedelta(days=60)


def past_review_date(scope: ReviewScope) -> Remarks:
    dated = [(day, note.path) for note in scope.current if (day := day_in(note.value("review_by")))]
    for day, path in sorted(dated):
        if day <= date.today():
            yield (
                [path],
                (
                    f"This note was to be reviewed by {day}. "
                    "Read it, and then correct it or set a later `review_by` date."
                ),
            )


def untouched(scope: ReviewScope) -> Remarks:
    """Yield the notes that nobody has touched for long. A clone resets file times, so git is asked too."""
    since = date.today() - UNTOUCHED
    root = scope.vault.root
    edited = git.committed_since(root, since, only_edits=True)
    unchanged: set[str] = set()
    with suppress(git.GitError):
        unchanged = git.tracked(root) - set(git.uncommitted(root)) - git.committed_since(root, since)
    stale = []
    for note in scope.current:
        if _can_go_stale(scope, note) and note.path not in edited:
            day = note.touched or date.fromtimestamp(scope.view.listing.files[note.path].modified / 1e9)
            if day < since:
                stale.append((day, note.path, f"since {day}"))
            elif not note.touched and note.path in unchanged:
                stale.append((since, note.path, f"for over {UNTOUCHED.days} days"))
    for _, path, when in sorted(stale):
        yield (
            [path],
            (
                f"This note has not changed {when}. "
                "If it is still true, set its property `updated` to today, or `review_by` to a later date."
            ),
        )


def _can_go_stale(scope: ReviewScope, note: Note) -> bool:
    """Tell whether agents are given a note as true, unlike a clip, a document or a list of decisions."""
    if note.value("review_by") or note.path.endswith(("-decisions.md", "-distilled.md")):
        return False
    is_rule = scope.vault.holds("rules", note.path) and note.path != scope.vault.rules_index
    return is_rule or f"/{MEMORY}/" in note.path


def stale_rows(scope: ReviewScope) -> Remarks:
    queue = [scope.vault.queue]
    for row in scope.rows:
        name = row.shown_id or f"Line {row.line}"
        days = (scope.notes[path].touched for path in row.evidence if path in scope.notes)
        last = max(filter(None, days), default=None)
        if row.status == "approved":
            yield queue, f"{name} is approved, and waits to be filed as a note. Run `amvault queue graduate`."
        elif row.status == "watching" and last and last < date.today() - STALE_ROW:
            yield queue, f"{name} has had no new evidence since {last}. Approve or reject this proposed rule."
        elif row.status == "watching" and row.lacks_evidence:
            yield (
                queue,
                (
                    f"{name} lacks evidence from two projects. "
                    "Link more lessons in its row, or reject this proposed rule."
                ),
            )
