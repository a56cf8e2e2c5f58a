"""What a shell command would write, as far as its plain forms show. It is read, and never run."""

import os
import re
from collections.abc import Iterator
from glob import iglob
from itertools import islice
from typing import NamedTuple

TOKEN = re.compile(
    r"""(?P<skip>[ \t\r]+|\\\n|\#[^\n]*)
    |(?P<redirect>&>>?|\d*(?:<<<|<<-?|>>|>\||[<>]&|<>|[<>]))
    |(?P<end>&&|\|\||[;&|\n()`])
    |(?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*+"|\\.|[^\s;&|()<>`])++)|.""",
    re.VERBOSE | re.DOTALL,
)
QUOTED = re.compile(r"""\$?'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)|((?:\$(?!')|[^'"\\$])+|.)""", re.DOTALL)
VARIABLE = re.compile(r"(?<!\\)\$(?:\{(\w+)\}|(\w+))")
PREFIXES = {"sudo", "env", "command", "exec", "nohup", "time", "if", "then", "else", "do", "{", "!"}
SHELLS = {"sh", "bash", "zsh", "dash"}
REMOVERS = {"rm", "rmdir", "unlink", "shred", "trash"}
WRITERS = {"tee", "touch", "truncate", "sponge"}
COPIERS = {"cp", "mv", "install", "ln", "rsync"}
MAX_MATCHES = 2000


class Target(NamedTuple):
    path: str
    whole_tree: bool = False  # all that lies under it is changed too
    copied_from: str = ""


class Script:
    def __init__(self, command: str, folder: str) -> None:
        self.targets: list[Target] = []
        self.texts: list[str] = []  # what it spells out, and so may write
        self.sources: list[str] = []  # the files that it prints, and so may write
        self.choices: dict[str, list[str]] = {}  # what a loop's variable stands for
        self.folder = folder
        self.variables = {**os.environ, "PWD": folder}
        self._read(command, depth=0)

    def _read(self, script: str, depth: int) -> None:
        words: list[str] = []
        outer: list[str] = []
        delimiters: list[str] = []
        redirect, at = "", 0
        script += "\n"
        while token := TOKEN.match(script, at):
            at = token.end()
            if token["redirect"]:
                redirect = token[0].lstrip("0123456789")
            elif token["word"] and redirect:
                word = self._unquoted(token[0])
                if redirect in ("<<", "<<-"):
                    delimiters.append(word)
                elif redirect == "<<<":
                    self.texts.append(word)
                elif ">" in redirect and not (redirect == ">&" and re.fullmatch(r"[\d-]+", word)):
                    self.targets.append(Target(self._path(word)))
                redirect = ""
            elif token["word"]:
                words += self._expanded(token[0])
            elif token["end"]:
                self._command(words, depth)
                words, redirect = [], ""
                if token[0] == "(":
                    outer.append(self.folder)
                elif token[0] == ")" and outer:
                    self.folder = outer.pop()
                while token[0] == "\n" and delimiters:
                    last = re.compile(rf"^\t*{re.escape(delimiters.pop(0))}$|\Z", re.MULTILINE).search(
                        script, at
                    )
                    assert last
                    self.texts.append(script[at : last.start()])
                    at = last.end()

    def _unquoted(self, word: str) -> str:
        def filled(text: str) -> str:
            return VARIABLE.sub(lambda name: self.variables.get(name[1] or name[2], name[0]), text)

        word = re.sub(r"^(\w+=)?~(?=/|$)", r"\1${HOME}", word)
        return "".join(
            single or re.sub(r'\\(["\\$`])', r"\1", filled(double)) or escaped or filled(bare)
            for single, double, escaped, bare in QUOTED.findall(word)
        )

    def _expanded(self, word: str) -> list[str]:
        if (name := VARIABLE.fullmatch(word.strip('"'))) and (name[1] or name[2]) in self.choices:
            return self.choices[name[1] or name[2]]
        bare = "".join(part[3] for part in QUOTED.findall(word))
        words = [self._unquoted(word)]
        if (choice := re.search(r"\{([^{}]*,[^{}]*)\}", bare)) and choice[0] in words[0]:
            words = [words[0].replace(choice[0], each, 1) for each in choice[1].split(",")]
        if re.search(r"[*?\[]", bare) and "\0" not in word:
            return [
                path
                for each in words
                for path in list(islice(iglob(each, root_dir=self.folder), MAX_MATCHES)) or [each]
            ]
        return words

    def _path(self, word: str) -> str:
        return os.path.join(self.folder, word)

    def _command(self, words: list[str], depth: int) -> None:
        while words and (words[0] in PREFIXES or re.match(r"\w+=|-|export$", words[0])):
            name, is_assignment, value = words.pop(0).partition("=")
            if is_assignment:
                self.variables[name] = value
        if not words:
            return
        program, *rest = words
        program = os.path.basename(program)
        options, operands = _split(rest)
        if program in ("cd", "pushd"):
            self.folder = self.variables["PWD"] = self._path(
                operands[0] if operands else os.path.expanduser("~")
            )
        elif (
            program in SHELLS
            and operands
            and depth < 5
            and any(re.fullmatch(r"-\w*c\w*", each) for each in options)
        ):
            folder = self.folder
            self._read(operands[0], depth + 1)
            self.folder = folder
        elif program == "for" and rest[1:2] == ["in"]:
            self.choices[rest[0]] = rest[2:]
        elif program == "cat":
            self.sources += map(self._path, operands)
        elif program == "git":
            self._git(rest, depth)
        else:
            self.texts += [" ".join(rest)] * (program in ("echo", "printf", "sed", "gsed", "perl"))
            self.targets += self._written(program, rest)

    def _git(self, words: list[str], depth: int) -> None:
        folder = self.folder
        while len(words) > 1 and words[0] in ("-C", "-c"):
            self.folder = self._path(words[1]) if words[0] == "-C" else self.folder
            words = words[2:]
        if words[:1] in (["mv"], ["rm"]) and not {"--cached", "--dry-run", "-n"} & set(words):
            self._command(words, depth)
        self.folder = folder

    def _written(self, program: str, words: list[str]) -> Iterator[Target]:
        options, operands = _split(words)
        if program in REMOVERS or program in WRITERS:
            if program == "truncate" and "-s" in options:
                operands = operands[1:]
            yield from (Target(self._path(each), program in REMOVERS) for each in operands)
        elif program in ("sed", "gsed", "perl") and any(
            re.match(r"-[nprsEuz0l]*i|--in-place", each) for each in options
        ):
            # The script is an operand too, but names no file.
            yield from (Target(path) for path in map(self._path, operands) if os.path.isfile(path))
        elif program == "dd":
            yield from (Target(self._path(each[3:])) for each in operands if each.startswith("of="))
        elif program == "find" and operands and {"-delete", "-i", *REMOVERS} & set(words):
            yield Target(self._path(operands[0]))
        elif program in COPIERS and len(operands) > 1:
            place = operands.pop(0 if "-t" in options else -1)
            for source in map(self._path, operands):
                into = os.path.isdir(self._path(place)) or place.endswith("/")
                target = (
                    os.path.join(self._path(place), os.path.basename(source.rstrip("/")))
                    if into
                    else self._path(place)
                )
                yield Target(target, copied_from=source)
                if program == "mv":
                    yield Target(source, whole_tree=True)


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """Options and operands."""
    end = words.index("--") if "--" in words else len(words)
    operands = [word for word in words[:end] if word and not word.startswith("-")]
    return [word for word in words[:end] if word.startswith("-")], operands + words[end + 1 :]
