"""What distill keeps out, both of a model's prompt and of what is then written."""

import re

from amvault.base.secrets import REDACTED, redact
from amvault.base.words import unaccented
from amvault.upkeep.distill.distilled import LessonEdit
from amvault.vault.vault import Vault


class PrivacyFilter:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.terms = [_pattern(term) for term in vault.settings["distill"]["deny"] if term.strip()]

    def denies(self, text: str) -> bool:
        plain = unaccented(text).replace("\\", "") if self.terms else ""
        return any(term.search(plain) for term in self.terms)

    def admits_edit(self, edit: LessonEdit) -> bool:
        """Tell whether an edit is free of secrets and denied terms, also as it will be written."""
        return REDACTED not in redact(f"{edit.text}\n\n{edit.body}") and not self.denies(edit.text)


def _pattern(term: str) -> re.Pattern[str]:
    """Match a term whatever punctuation stands within it. The signs of `.env` and `C++` must be there."""
    plain = unaccented(term).strip()
    words = (r"(?:[^\w\s]|_)*".join(word) for word in re.findall(r"[^\W_]+", plain))
    opening, ending = plain[: plain.startswith(".")], plain[len(plain.rstrip("+#")) :]
    body = r"[\W_]*".join(words)
    return re.compile(re.escape(opening) + body + re.escape(ending) if body else re.escape(plain))
