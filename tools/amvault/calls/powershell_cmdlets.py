"""PowerShell's commands for files: their aliases and parameters, and the Unix call that does the same."""

import os
import re
from fnmatch import fnmatch
from glob import escape

from amvault.calls.shell_call import UNKNOWN, Call, Content, FileName, located, matching

# Each cmdlet, with its aliases and its parameters by position.
CMDLETS = {
    "remove-item": ("rm ri del erase rd rmdir", "path"),
    "move-item": ("mv mi move", "path destination"),
    "copy-item": ("cp cpi copy", "path destination"),
    "rename-item": ("ren rni", "path newname"),
    "new-item": ("ni", "path"),
    "set-content": ("sc", "path value"),
    "add-content": ("ac", "path value"),
    "clear-content": ("clc", "path"),
    "out-file": ("", "path encoding"),
    "export-csv": ("epcsv", "path"),
    "tee-object": ("tee", "path"),
    "get-content": ("cat gc type", "path"),
    "get-childitem": ("ls dir gci", "path filter"),
    "get-item": ("gi", "path"),
    "resolve-path": ("rvpa", "path"),
    "join-path": ("", "path childpath"),
    "write-output": ("echo write", "value"),
    "out-string": ("", "value"),
    "sort-object": ("sort", "property"),
    "where-object": ("where ?", "property"),
    "select-object": ("select", "property"),
    "foreach-object": ("foreach %", "process"),
    "get-location": ("pwd gl", "path"),
    "set-location": ("cd chdir sl", "path"),
    "push-location": ("pushd", "path"),
    "pop-location": ("popd", "path"),
    "invoke-expression": ("iex", "value"),
    "start-process": ("start saps", "path argumentlist"),
}
NAMES = {name: cmdlet for cmdlet, (aliases, _) in CMDLETS.items() for name in (cmdlet, *aliases.split())}
SYNONYMS = dict.fromkeys(("literalpath", "lp", "filepath"), "path") | {"inputobject": "value"}
SYNONYMS |= {"type": "itemtype", "include": "filter", "rf": "recurse", "fr": "recurse", "command": "value"}
SWITCHES = "recurse force append whatif file directory"
WITH_VALUE = "value name itemtype target filter exclude encoding erroraction ea totalcount tail variable"
WITH_VALUE += " width stream delimiter workingdirectory windowstyle"
# The methods of [IO.File], [IO.Directory] and [IO.Path], by how their names begin.
METHODS = {"write": "set-content", "append": "add-content", "delete": "remove-item", "read": "get-content"}
METHODS |= {"move": "move-item", "copy": "copy-item", "combine": "join-path", "getfullpath": "join-path"}


def texts(values: Content) -> list[str]:
    return [value if isinstance(value, str) else UNKNOWN for value in values]


def place(word: str, folder: str) -> str:
    """Return the path that a word names. PowerShell takes either slash, and `~` even in quotes."""
    if re.fullmatch(r"(?i)nul|env:.*", word):  # no file, but the null device or a variable
        return located(UNKNOWN, folder)
    return located(os.path.expanduser(word.replace("\\", "/")), folder)


class Cmdlet:
    def __init__(self, name: str, arguments: list[Content], folder: str, given: Content) -> None:
        self.name, self.folder, self.given = name, folder, given
        self.parameters: dict[str, Content] = {}
        self.words = [name]  # with each parameter spelled out
        by_position, unnamed, rest = CMDLETS[name][1].split(), [], iter(arguments)
        known = [*SWITCHES.split(), *by_position, *WITH_VALUE.split(), *SYNONYMS]
        for argument in rest:
            if not (typed := re.fullmatch(r"-([A-Za-z]+)(?::(.*))?", " ".join(texts(argument)))):
                unnamed.append(argument)
                self.words += texts(argument)
                continue
            start = typed[1].lower()  # Any beginning of a name will do.
            full = next((full for full in known if full.startswith(start)), start)
            parameter = SYNONYMS.get(full, full)
            value: Content = (typed[2],) if typed[2] else ()
            if full in known and parameter not in SWITCHES.split():
                value = value or next(rest, ())
            if value != ("$false",):
                self.parameters[parameter] = value
            self.words += [f"-{full}", *texts(value)]
        free = [parameter for parameter in by_position if parameter not in self.parameters]
        for at, argument in enumerate(unnamed if free else []):
            parameter = free[min(at, len(free) - 1)]
            self.parameters[parameter] = self.parameters.get(parameter, ()) + argument

    def texts(self, parameter: str) -> list[str]:
        return texts(self.parameters.get(parameter, ()))

    @property
    def value(self) -> Content:
        return self.parameters.get("value", self.given)

    @property
    def paths(self) -> list[str]:
        """The files that it names or is piped, with wildcards filled in."""
        words = self.texts("path") or [word for word in self.given if isinstance(word, str)]
        paths = [place(word, self.folder) for word in words if word]
        if "-literalpath" in self.words:
            return paths
        # The folder's own name is no pattern.
        patterns = (path.replace(self.folder, escape(self.folder), 1) for path in paths)
        return [
            name
            for path, pattern in zip(paths, patterns, strict=True)
            for name in (matching(pattern, "") if re.search("[*?]", path) else [path])
        ]

    def as_unix(self) -> Call | None:
        """Return the call that touches the same files, or None if it touches none."""
        has, paths = self.parameters.__contains__, self.paths
        match self.name:
            case _ if has("whatif"):
                return None
            case "remove-item":
                flags = "r" * has("recurse") + "f" * (has("force") or "-rf" in self.words)
                words = ["rm", f"-{flags}", *(self._children() if has("filter") or has("exclude") else paths)]
            case "move-item" | "copy-item":
                destination = place((self.texts("destination") or ["."])[-1], self.folder)
                words = ["mv" if self.name == "move-item" else "cp", *paths, destination]
            case "rename-item" if paths:
                new = place((self.texts("newname") or [UNKNOWN])[0], os.path.dirname(paths[0]))
                words = ["mv", paths[0], new]
            case "new-item":
                folders = paths if has("path") else [self.folder]
                made = [place(name, folder) for folder in folders for name in self.texts("name")] or folders
                is_folder = "".join(self.texts("itemtype")).lower().startswith("d")
                words = ["mkdir" if is_folder else "tee", *made]
            case "set-content" | "add-content" | "out-file" | "export-csv" | "tee-object" if has("path"):
                words = ["tee", *(["-a"] if has("append") or self.name == "add-content" else []), *paths]
            case "clear-content":
                words = ["truncate", *paths]
            case "get-content":
                return Call(["cat", *paths], self.folder)
            case _:
                return None
        return Call(words, self.folder, self.value)

    def printed(self) -> Content:
        """Return its output where that is known."""
        match self.name:
            case "write-output" | "out-string" | "sort-object":
                return self.value
            case "get-location":
                return (self.folder,)
            case "get-item" | "resolve-path":
                return tuple(map(FileName, self.paths))
            case "join-path":
                return tuple("/".join([path, *self.texts("childpath")]) for path in self.texts("path"))
            case "get-childitem":
                return tuple(map(FileName, self._children()))
            case "where-object" | "select-object":
                # Which files pass is unknown, so one note stands for them, in the topmost of their folders.
                folders = [os.path.dirname(name) for name in self.given if isinstance(name, FileName)]
                return (FileName(os.path.join(min(folders, key=len), "-.md")),) if folders else ()
        return ()

    def _children(self) -> list[str]:
        """Return what lies in its paths, two levels down at most, and passes its filter."""
        children = []
        levels = ("", "*") if "recurse" in self.parameters else ("",)
        filters = self.texts("filter") or ["*"]
        for path in self.paths or [self.folder]:
            if "exclude" in self.parameters:
                children.append(os.path.join(path if os.path.isdir(path) else os.path.dirname(path), "-.md"))
            elif os.path.isdir(path):
                patterns = (os.path.join(escape(path), level, name) for level in levels for name in filters)
                children += filter(
                    os.path.lexists, (name for glob in patterns for name in matching(glob, ""))
                )
            elif any(fnmatch(os.path.basename(path), name) for name in filters):
                children.append(path)
        return [child for child in children if "file" not in self.parameters or not os.path.isdir(child)]
