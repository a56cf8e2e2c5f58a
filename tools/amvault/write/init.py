"""Making a vault from the template, or adding what an existing one lacks."""

import re

from amvault.base.paths import is_note
from amvault.base.text import fold
from amvault.base.version import __version__
from amvault.vault.note import escaped
from amvault.write import shipped
from amvault.write.transaction.change import Change, refuse_secrets

BLANK = re.compile(r"\[(Your [^\[\]\n]+)\]")
ATTRIBUTES = ".gitattributes"
# Release 1.1 gave the queue, the rules index and the principles this rule, which can undo a withdrawal.
UNION_OF_RULES = r"(?m)^([^#\n]*(?:graduation-queue|_index\.md|_principles).*[ \t]merge=)union\b"
GIT_HINT = (
    "To keep a history of every change, run `git init` in the vault's folder. "
    "The toolkit also works without git."
)
MANUAL_HINT = (
    "Your Obsidian settings stay as they are. To keep the manual out of Obsidian's search and graph, "
    "add docs/ under Settings > Files and links > Excluded files."
)


def questions() -> list[str]:
    """Return the blanks of who-i-am and AGENTS.md, each once."""
    template = shipped.installed()
    who = next(text for path, text in template.items() if path.endswith("/who-i-am.md"))
    return list(dict.fromkeys(BLANK.findall(who + template["AGENTS.md"])))


def has_blanks(name: str) -> bool:
    return name == "AGENTS.md" or name.endswith("/who-i-am.md")


def with_answers_moved(present: str, newer: str) -> tuple[str, str]:
    """Return a user's file with its blanks emptied again, and the newer template with them filled in."""
    for line in filter(BLANK.search, newer.split("\n")):
        shape = ".+".join(map(re.escape, BLANK.split(line)[::2]))
        if answered := re.search(rf"(?m)^{shape}$", present):
            own = answered[0]
            present, newer = present.replace(own, line, 1), newer.replace(line, own, 1)
    return present, newer


def add_merge_rules(change: Change, template: str) -> None:
    """Bring the template's merge rules into a .gitattributes that the user has written or edited."""
    text = re.sub(UNION_OF_RULES, r"\1amvault", change.read(ATTRIBUTES).text)
    if text != change.read(ATTRIBUTES).text:
        change.write(ATTRIBUTES, text, privileged=True)
    present = text.splitlines()
    if missing := [line for line in template.partition("\n\n")[2].splitlines() if line not in present]:
        change.append(ATTRIBUTES, "\n".join(missing), privileged=True)


def init(change: Change, answers: dict[str, str]) -> None:
    """Add the files that are missing, and change none that exists."""
    refuse_secrets(*answers.values())
    vault, change.summary = change.vault, "Add the Agent Memory Vault template"
    change.without_git = GIT_HINT
    release, known = shipped.load_manifest(change.read(shipped.MANIFEST).text)
    # Settings that a vault does not spell out are Obsidian's defaults, and the user may rely on them.
    has_settings = any((vault.root / ".obsidian").glob("*.json"))
    if has_settings and not known:
        change.notices.append(MANUAL_HINT)
    for name, original in shipped.installed().items():
        path, text = shipped.localised(vault, name, original)
        if has_settings and name.startswith(".obsidian/"):
            known.setdefault(name, shipped.fingerprint(text))
            continue
        deleted_example = name in known and "/example-" in name
        if change.exists(path) or deleted_example:
            if name == ATTRIBUTES:
                add_merge_rules(change, text)
            is_users = name not in known and name in ("AGENTS.md", "CLAUDE.md", ".gitignore")
            if is_users and change.read(path).text != text:
                change.notices.append(
                    f"Kept your {path}. "
                    "To see how the template's version differs, run `amvault update --dry-run`."
                )
            continue
        known[name] = shipped.fingerprint(text)
        if has_blanks(name):
            text = BLANK.sub(lambda blank: escaped(answers.get(blank[1], "")) or blank[0], text)
        change.write(path, text, privileged=True)
        if not re.search(r"/(?:_index|compacted)\.md", path) and "/" in path and is_note(path):
            for key in change.resolver.by_name.get(fold(path).rpartition("/")[2], []):
                namesake = change.resolver.paths[key]
                change.notices.append(
                    f"{path} has the same name as your {namesake}, so a link could lead to the wrong note. "
                    "Rename one of them."
                )
    if change.edits:
        manifest = shipped.dump_manifest(__version__ if release == "0" else release, known)
        change.write(shipped.MANIFEST, manifest, privileged=True)
