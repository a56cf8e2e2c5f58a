"""The words of a PowerShell script: setting aside those that its grammar misreads, and what each means."""

import re
from collections.abc import Callable

SINGLE = r"'(?:[^']|'')*+'?"
SUBEXPRESSION = r"\$\((?:[^()]|\([^()]*+\))*+\)"
DOUBLE = rf'"(?:`.|""|{SUBEXPRESSION}|[^"`])*+"?'
HERE_STRING = r"""@(?P<quote>['"])[ \t\r]*\n(?P<text>.*?)(?:\r?\n(?P=quote)@|\Z)"""
PIECE = rf"""{SINGLE}|{DOUBLE}|`\S|` |\$\{{[^{{}}]*+\}}|@\{{\d+\}}|[^\s;|&(){{}},<>'"`]"""
TOKEN = re.compile(
    r"(?P<blank><\#.*?(?:\#>|\Z)|\#[^\n]*|`\r?\n|<|@(?=\{))"
    r"|(?P<sign>[\d*]?>>?(?:&\d)?|\$[\w:]++\+?=|\+(?=['\"$]))"
    rf"|(?:{SINGLE}|{DOUBLE}|\$[\w:]++)(?=\+|\.\w++\()"  # before an operator or a method
    rf"|{HERE_STRING}|--(?:{PIECE}|,)*+|(?:{PIECE})++",
    re.DOTALL,
)
# Keywords, numbers, operators, members, variables and types, which make the script's structure.
PLAIN = re.compile(
    r"(?a)-?[A-Za-z][\w-]*|\d+(?:[KMG]B)?|(?:\.\w+)+|[=+!%?.@$]|\+=|\$[\w:]+(?:\.\w+|\[\d+\])*"
    r"|\[[\w.\[\]]+\](?:::\w+|\$\w+=?)?"
)
EXPANDED = re.compile(rf"""`.|""|{SUBEXPRESSION}|\$\{{[^{{}}]*+\}}|\$(?:(?i:env):)?\w+""", re.DOTALL)
COMMA = re.compile(r" *,")
ESCAPES = {"`n": "\n", "`r": "\r", "`t": "\t"}


def set_aside(script: str, words: dict[str, str]) -> str:
    r"""Put a plain name in the place of each other word, and note it in `words`.

    The grammar loses whole commands at everyday words such as `--name=value`, `@types/node` or `$HOME\a`.
    """

    def replacement(token: re.Match[str]) -> str:
        if token["blank"] or token["sign"]:
            return f" {(token['sign'] or '').removeprefix('1')} "  # The grammar knows `>`, but not `1>`.
        word, (start, end) = token[0], token.span()
        is_listed = script[max(start - 80, 0) : start].rstrip()[-1:] == "," or COMMA.match(script, end)
        if PLAIN.fullmatch(word) and not (is_listed and word[0].isalpha()):
            return word
        # Any other word may be a command, which the grammar would not see in a string.
        quote = "'" if is_listed or token["quote"] or word[0] in "'\"$" else ""
        name = f"{quote}word_set_aside_{len(words)}{quote}"
        words[name] = word
        return name

    return TOKEN.sub(replacement, script)


def unquoted(word: str, evaluate: Callable[[str], str]) -> str:
    """Return a word without its quotes. `evaluate` gives the value of a variable or a `$(...)` in it."""

    def filled(sign: re.Match[str]) -> str:
        return evaluate(sign[0]) if sign[0][0] == "$" else ESCAPES.get(sign[0], sign[0][1])

    def meant(part: re.Match[str]) -> str:
        if part[0][0] == "'":
            return part[0][1:-1].replace("''", "'")
        return EXPANDED.sub(filled, part[0][1:-1] if part[0][0] == '"' else part[0])

    if here := re.fullmatch(HERE_STRING, word, re.DOTALL):
        return here["text"] if here["quote"] == "'" else EXPANDED.sub(filled, here["text"])
    return re.sub(rf"""(?s){SINGLE}|{DOUBLE}|(?:`.|[^'"`])++""", meant, word)
