"""Adding a decision to a project's decisions file."""

import re
from datetime import date

from amvault.base import git
from amvault.base.markdown.document import Document
from amvault.base.markdown.syntax import within
from amvault.base.text import fold, one_line, spliced
from amvault.vault import decisions
from amvault.vault.decisions import SUPERSEDED, Decision
from amvault.vault.note import escaped
from amvault.vault.projects import Project
from amvault.write.naming import point_out_near_duplicate
from amvault.write.transaction.change import Change

HEADING = re.compile(r"(?m)^#{1,2}(?= )")


def add(change: Change, project: Project, title: str, body: str, source: str = "") -> tuple[str, str]:
    """Append a decision, unless it is there. Return the file and the decision's anchor."""
    path = project.file("decisions")
    body = "\n\n".join(filter(None, [_self_contained(body), source and f"Source: {escaped(source)}"]))
    standing = decisions.standing(change.read(path).text)
    for earlier in standing:
        same_title = fold(earlier.title) == fold(title).lstrip(" :–—-")
        if same_title and one_line(earlier.body) == one_line(body):
            change.notices.append("The same decision is recorded already, so it was not added again.")
            return path, earlier.anchor
    if not change.exists(path):
        change.write(path, f"---\ntype: decisions\n---\n# Decisions: {escaped(project.title)}\n")
    new = Decision(date.today(), title, body, f"{date.today()} {escaped(title)}", 0)
    change.append(path, f"{new.entry}\n{new.closing}" if git.checkout_of(change.vault.root) else new.entry)
    others = {f'the decision "{earlier.title}"': (earlier.title, earlier.body) for earlier in standing[-300:]}
    point_out_near_duplicate(change, (title, body), others)
    return path, new.anchor


def _self_contained(body: str) -> str:
    """Demote a body's headings and close what it leaves open, so that it cannot disturb other decisions."""
    code = Document("", f"\n{body}\n\nend").outline.code
    demoted = HEADING.sub(lambda mark: mark[0] if within(code, mark.start() + 1) else "###", body)
    if code and code[-1][1] > len(body) + 3 and (fence := re.match(r" *(`+|~+)", body[code[-1][0] - 1 :])):
        return f"{demoted}\n{fence[1]}"
    for closing in ("", "\n-->", "\n%%", "\n-->\n%%", "\n$$"):
        after = Document("", f"\n{demoted}{closing}\n\n## [[next]]").outline
        if after.links and after.links[-1].target == "next":
            return demoted + closing
    return demoted


def supersede(change: Change, path: str, title: str, anchor: str) -> bool:
    """Mark the earlier decision with this title as replaced. Return False if there is none."""
    file = change.read(path)
    wanted = fold(title.strip("[]").rpartition("#")[2] if "-decisions" in title else title)
    recorded = decisions.read(file.text)
    named = [old for old in recorded if wanted in map(fold, (old.title, old.heading, old.anchor[1:]))]
    own_end = max((old.heading_end for old in named if old.anchor == anchor), default=None)
    if not (earlier := [old for old in named if old.heading_end != own_end]):
        return False
    mark = f"\n\n{SUPERSEDED}[[{anchor}]]."
    splices = [(old.heading_end, old.heading_end, mark) for old in earlier if not old.superseded]
    change.write(path, spliced(file.text, splices))
    return True
