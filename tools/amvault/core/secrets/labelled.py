"""Values that only their surroundings give away: `api_key = …`, "the password is …", a table's column."""

import re
from collections.abc import Iterator

from amvault.core.secrets import judge

KEYWORDS = (
    b"key",
    b"token",
    b"secret",
    b"pass",
    b"pw",
    b"credential",
    b"auth",
    b"bearer",
    b"phrase",
    b"mnemonic",
)
# The lookbehinds admit `apiKey`, `API_KEY` and `apikey`, but not `monkey` or `compass`.
LABEL = re.compile(
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?<=(?i:api))|(?<=(?i:auth))|(?<=(?i:access|secret|client|master))"
    r"|(?=(?i:passw|secret|token))|(?<=API)|(?<=(?i:priv)))"
    r"(?i:(?P<password>pass(?:word|wort|wd|phrase|code)?|pwd?)|(?P<seed>phrase|mnemonic)"
    r"|key|token|secret|credential|auth(?:orization)?|bearer)s?(?![a-z])"
    r"(?P<rest>(?:[_-]?[A-Za-z0-9]{1,20}){0,4}+)"
)
PUBLIC_BEFORE = re.compile(
    r"(?i)(?:public|\bpub|publishable|anon|site|cache|primary|foreign|sort|partition|idempotency|cite|citation"
    r"|zotero|item|hot|host|page|next|cursor|continuation|row|object|storage_?|i18n)[ _-]?$"
)
# An invitation is made to be handed round, passcode included.
MEETING_LINK = re.compile(r"zoom\.us/\S*[?&]$")
PUBLIC_REST = re.compile(
    r"(?i)(?:^|[_-])(?:ids?|file|path|url|uri|name|hash|type|hint|arn|address|fingerprint|pub)"
)
IDENTIFIER = re.compile(
    r"(?i)\b(?:commit|ids?|uuid|hash|sha\d*|md5|checksum|digest|fingerprint|contract|address|etag|revision|public"
    r"|ssh-\w+|ecdsa|version|block|request|trace|session|pk|publishable|integrity|customer|fixed|see)(?:\b|_)"
)
ASSIGNED = re.compile(
    r"[\"'`*_\])]{0,4}(?: ?\([^()\n]{1,40}\))?[ \t]{0,40}(?::=|=>|::?|=|：|(?<= )\||>|(?<=[\"']),)[ \t*]{0,40}"
    r"(?:str(?:ing)? = )?(?:(?i:bearer|basic|token|bot) +)?"
)
STATED = re.compile(
    r"[*_]{0,2}(?: [^\s.;!?]+(?:\.\w+)*){0,8}?(?: (?:is|was|to|be|are|ist|est|es|[-–—→=]|->)|:|'s)"
    r"(?: (?:now|still|just|currently))?:?[ *]{1,4}"
)
VALUE = re.compile(
    r"(?P<quote>[\"'`“‘])(?P<quoted>[^\n\"'`”’]{1,4000}?) ?[\"'`”’]|[\"'`]?(?P<bare>[^\s\"'`<]{1,4000})"
)
NEXT_LINE = re.compile(
    r"[^\n.]{0,60}?[ *:|>\r-]*\n[\s>]{0,20}(?:(?:```|~~~)\w*\s{1,20}|[-*] )?(?=\S+[ \r]*(?:\n|$))"
)
LONG_WORD = re.compile(r"(?<![^\s\"'`(*“])[A-Za-z0-9][\w+/=.-]{19,500}(?![^\s\"'`)*”,;!?])")
SENTENCE_END = re.compile(r"[.!?] |\n|\", *\"")
NAMED_AFTER = re.compile(
    r"([^\s\"'`*]{6,200})[\"'`*]{0,2} (?:as|is) (?:the|my|our|your|its) (?:[\w-]+ ){0,3}$"
)
PARAMETER = re.compile(r"&[\w-]+=|;[\w ]+=")
SEED = re.compile(r"[^\n:]{0,30}?(?::|=| is)[\s\"'`*>]{1,10}((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b")
PROSE_WORDS = {"the", "and", "for", "that", "with", "you", "are", "not", "your", "from", "was"}
TABLE_RULE = re.compile(r"[^\n]{0,500}\n(?=[^\n]*\|)[-:| >\r]{3,2000}\n")

Found = tuple[int, int, str]


def find(text: str, narrow: bytes) -> Iterator[Found]:
    lowered = narrow.lower()
    for keyword in KEYWORDS:
        at = lowered.find(keyword)
        while at >= 0:
            if label := LABEL.match(text, at):
                yield from _labelled_by(text, label)
            at = lowered.find(keyword, at + len(keyword))


def _labelled_by(text: str, label: re.Match[str]) -> Iterator[Found]:
    at, end = label.span()
    before = text[max(at - 250, 0) : at].rpartition("\n")[2]
    if label["seed"]:
        if (seed := SEED.match(text, end)) and not PROSE_WORDS & set(seed[1].split()):
            yield *seed.span(1), "recovery phrase"
        return
    if PUBLIC_BEFORE.search(before[-14:]) or PUBLIC_REST.search(label["rest"]):
        return
    if MEETING_LINK.search(before) or text[at - 1 : at + 8].lower() == "1password":
        return
    # Alone, "pass" is mostly a verb and "pwd" a command.
    word = (label["password"] or "").lower()
    kind = "password" if word else "key or token"
    if assigned := ASSIGNED.match(text, end):
        yield from _value(text, assigned.end(), kind, certain="=" in assigned[0] or ":" in assigned[0])
    if word in ("pass", "pwd") and not before.endswith("-"):
        return
    if before.lstrip("> ").startswith("|"):
        yield from _column(text, end, before.count("|"), kind)
    if (stated := STATED.match(text, end)) and not IDENTIFIER.search(stated[0]):
        yield from _value(text, stated.end(), kind)
    if text[end : end + 1] == " ":
        yield from _value(text, end + 1, kind, shortest=8 if word else 20)
    below = NEXT_LINE.match(text, end)
    if below and (":" in below[0] or before.startswith("#")) and not IDENTIFIER.search(below[0]):
        yield from _value(text, below.end(), kind, shortest=8 if word else 20)
    if (" as " in before or " is " in before) and (named := NAMED_AFTER.search(before)):
        yield from _value(text, at - len(before) + named.start(), kind)
    if text[end : end + 1] in (" ", ",", "s", ":") and not label["rest"]:
        yield from _in_sentence(text, end, kind)


def _value(text: str, at: int, kind: str, *, certain: bool = False, shortest: int = 0) -> Iterator[Found]:
    """The value at `at`, if it is a secret. After `:` or `=` it is `certain` to be the label's own."""
    if not (found := VALUE.match(text, at)):
        return
    start, value = found.start(found.lastgroup or 0), found["quoted"] or found["bare"]
    if found["bare"]:
        value = PARAMETER.split(value, 1)[0].rstrip(".,;:)|")
        value = value.removesuffix("**") if "**" in text[at - 3 : at] else value
    if (
        len(value) < max(shortest, 4)
        or judge.is_stand_in(value)
        or value.startswith(("pk_", "sb_publishable_", "^"))
    ):
        return
    if kind == "password":
        alone = bool(found["quoted"]) or not text[start + len(value) : found.end() + 40].split("\n")[0].strip(
            ". \r"
        )
        secret = (" " not in value and judge.is_password(value)) or (
            alone
            and not shortest
            and _is_plain_password(value, bool(found["quoted"]) or text[at - 1] == "=", certain)
        )
    else:
        secret = " " not in value and judge.is_random(value, 16) and not IDENTIFIER.match(value)
    if secret:
        yield start, start + len(value), kind


def _is_plain_password(value: str, literal: bool, certain: bool) -> bool:
    """Digits alone, or words alone, where nothing else could be meant."""
    if re.search(
        r"(?i)pass|secret|enter|requir|optional|string|hidden|invalid|incorrect|-(?:in|by|to|at|of)-", value
    ):
        return False
    words = re.split(r"[- .]", value)
    if len(words) > 3 and all(word.isalpha() and len(word) > 2 for word in words):
        return (literal or " " not in value) and not PROSE_WORDS & set(words)
    return (value.isdigit() and len(value) >= 6) or (
        certain and literal and value.isalpha() and len(value) >= 8
    )


def _in_sentence(text: str, at: int, kind: str) -> Iterator[Found]:
    """A long random word later in the sentence, unless something calls it an identifier."""
    limit = stop.start() if (stop := SENTENCE_END.search(text, at, at + 100)) else at + 100
    for word in LONG_WORD.finditer(text, at, limit + 500 * (not stop)):
        if word.start() > limit or IDENTIFIER.search(text, at, word.start()):
            return
        # A hexadecimal word of this length is most likely a commit, and one with a short prefix an object's id.
        if not re.fullmatch(r"[0-9a-f]{40}\.?|0x[0-9a-fA-F]{40}\.?|[a-z]{2,8}[_-]\w{14,29}\.?", word[0]):
            yield from _value(text, word.start(), "key or token" if kind != "password" else kind, shortest=20)


def _column(text: str, at: int, column: int, kind: str) -> Iterator[Found]:
    if not (rule := TABLE_RULE.match(text, at)):
        return
    at = rule.end()
    while (end := text.find("\n", at) % (len(text) + 1)) > at and "|" in (row := text[at:end]):
        cells = row.split("|")
        if column < len(cells):
            padding = len(cells[column]) - len(cells[column].lstrip())
            yield from _value(text, at + sum(map(len, cells[:column])) + column + padding, kind)
        at = end + 1
