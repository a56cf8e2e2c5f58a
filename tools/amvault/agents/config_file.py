"""A host's settings file, in which we are a guest: we add our entries, and can take exactly those back."""

import re
import stat
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from amvault.agents import jsonc
from amvault.agents.jsonc import Keys
from amvault.core import files
from amvault.core.errors import Refused
from amvault.core.text import decode
from amvault.memory.change import read_bytes

OUR_HOOK = re.compile(r"-m amvault hook ")


class Entry(NamedTuple):
    what: str
    file: str
    keys: Keys  # none for a file that is wholly ours
    value: Any
    listed: bool = False  # one item of the list at `keys`
    optional: bool = False  # left out where the user has set something else
    previous: Any = None  # the user's own value, which it replaced

    def containers(self) -> list[Keys]:
        return [tuple(self.keys[:length]) for length in range(1, len(self.keys) + self.listed)]

    def same(self, other: "Entry") -> bool:
        return (self.file, tuple(self.keys), self.value) == (other.file, tuple(other.keys), other.value)


class ConfigFile:
    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self.is_toml = self.path.suffix == ".toml"
        self.backup = self.path.with_name(f"{self.path.name}.amvault-backup")
        try:
            self.before = read_bytes(self.path)
        except OSError as error:
            raise Refused(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
        self.decoded = decode(self.before or b"")
        self.made: list[Keys] = []  # the objects and lists that were made on the way to an entry
        self.text: str | None = None if self.before is None else self.decoded.text

    @property
    def changed(self) -> bool:
        return self.text != (None if self.before is None else self.decoded.text)

    def data(self, text: str | None = None) -> dict[str, Any]:
        text = (self.text or "") if text is None else text
        try:
            data = tomllib.loads(text) if self.is_toml else jsonc.loads(_with_object(text))
            if not isinstance(data, dict):
                raise ValueError("it is not one object")
        except (ValueError, RecursionError) as error:
            raise Refused(
                f"{self.path} cannot be parsed ({error}), so it is left alone. Correct it, and run this again."
            ) from None
        return data

    def find(self, keys: Keys) -> tuple[int, Any]:
        """How many of the keys exist, and what stands there."""
        value: Any = self.data()
        for depth, key in enumerate(keys):
            if not isinstance(value, dict) or key not in value:
                return depth, value
            value = value[key]
        return len(keys), value

    def has(self, entry: Entry) -> bool:
        if not entry.keys:
            return (self.text or "").replace("\r\n", "\n") == str(entry.value)
        depth, found = self.find(entry.keys)
        if depth < len(entry.keys):
            return False
        return (
            isinstance(found, list) and any(_covers(each, entry.value) for each in found)
            if entry.listed
            else _covers(found, entry.value)
        )

    def add(self, entry: Entry) -> Entry | None:
        """Returns the entry with what it takes to remove it, or None if an optional one has no place."""
        if not entry.keys:
            self.text = entry.value
            return entry
        keys, (depth, found) = tuple(entry.keys), self.find(entry.keys)
        exists = depth == len(keys)
        replaces = exists and not entry.listed
        if found is None and depth:  # null stands for nothing
            self._delete(keys[:depth])
            return self.add(entry)
        if entry.optional if replaces else not isinstance(found, list if exists else dict):
            if entry.optional:
                return None
            place = ".".join(map(str, keys[:depth]))
            raise Refused(
                f"{self.path} has something unexpected under {place}, so it is left alone. Correct that."
            )
        self._put((*keys, len(found) if exists else 0) if entry.listed else keys, entry.value)
        self.made += entry.containers()[depth:]
        return entry._replace(previous=found if replaces else None)

    def remove(self, entry: Entry) -> None:
        keys = tuple(entry.keys)
        if not keys:
            self.text = None if "amvault connect" in (self.text or "") or self.has(entry) else self.text
            return
        depth, found = self.find(keys)
        if depth < len(keys):
            return
        if entry.listed and isinstance(found, list):
            for place in reversed(list(_ours(found, entry.value))):
                self._delete((*keys, *place))
        elif not entry.listed and entry.previous is not None:
            self._put(keys, entry.previous)
        elif not entry.listed and ("amvault" in keys or found == entry.value):
            self._delete(keys)

    def prune(self, containers: list[Keys]) -> None:
        for keys in sorted(map(tuple, containers), key=len, reverse=True):
            if self.find(keys) in ((len(keys), {}), (len(keys), [])):
                self._delete(keys)

    def _delete(self, keys: Keys) -> None:
        self._put(keys, None)

    def _put(self, keys: Keys, value: Any) -> None:
        """Checked against the same edit of the parsed data, so that nothing else can change unseen."""
        expected = self.data()
        _assign(expected, keys, value)
        for text in self._edited(keys, value):
            with suppress(Refused):
                if _filled(self.data(text)) == _filled(expected):
                    self.text = text
                    return
        raise Refused(
            f"{self.path} is laid out so that {keys[0]} cannot be edited safely. Give that a section of its own."
        )

    def _edited(self, keys: Keys, value: Any) -> Iterator[str]:
        if not self.is_toml:
            text = _with_object(self.text or "")
            yield jsonc.delete(text, keys) if value is None else jsonc.put(text, keys, value)
            return
        import tomlkit

        newline = self.decoded.newline
        document, alone = tomlkit.parse((self.text or "").replace(newline, "\n")), tomlkit.document()
        with suppress(ValueError, tomlkit.exceptions.TOMLKitError):
            _assign(document, keys, value)
            yield tomlkit.dumps(document).replace("\n", newline)
        if value is not None:  # Beside dotted keys, tomlkit puts a new table in the wrong place.
            _assign(alone, keys, value)
            yield f"{self.text}{newline}" + tomlkit.dumps(alone).replace("\n", newline)

    def settle(self, *, created: bool) -> None:
        """With our entries gone, take back the space around them too, and a file that was made for them."""
        if self.text is None:
            return
        if created and "".join(self.text.split()) in ("", "{}"):
            self.text = None
        elif (saved := read_bytes(self.backup)) is not None:
            original = decode(saved).text
            if (
                "".join(self.text.split())
                in ("".join(each.split()) for each in (original, _with_object(original)))
                and self.data(original) == self.data()
            ):
                self.text = original

    def save(self, backup: str | None) -> None:
        if read_bytes(self.path) != self.before:
            raise Refused(f"{self.path} changed meanwhile, so it is left alone. Run this again.")
        mode = 0o600 if self.before is None else stat.S_IMODE(self.path.stat().st_mode)
        if backup is not None:
            files.replace(self.backup, self.decoded.encode(backup), mode)
        if self.text is None:
            self.path.unlink()
        else:
            files.replace(self.path, self.decoded.encode(self.text), mode)
        if read_bytes(self.backup) == read_bytes(self.path):
            self.backup.unlink(missing_ok=True)


def _with_object(text: str) -> str:
    return text if not jsonc.GAP.fullmatch(text) else f"{text}\n{{}}\n".lstrip()


def _covers(present: Any, wanted: Any) -> bool:
    """The user may have added keys of their own to an entry of ours, or hooks to our group."""
    if isinstance(present, dict) and isinstance(wanted, dict):
        return all(
            key in present
            and (
                any(_covers(each, value[0]) for each in present[key])
                if key == "hooks"
                else _covers(present[key], value)
            )
            for key, value in wanted.items()
        )
    return bool(present == wanted)


def _ours(items: list[Any], value: Any) -> list[Keys]:
    """The places of our item in a list. A hook of ours is known by its command, whichever vault it names."""
    if not OUR_HOOK.search(str(value)):
        return [(items.index(value),)] if value in items else []
    places: list[Keys] = []
    for index, item in enumerate(items):
        inner = item["hooks"] if isinstance(item, dict) and isinstance(item.get("hooks"), list) else [item]
        own = [number for number, hook in enumerate(inner) if OUR_HOOK.search(str(hook))]
        places += (
            [(index,)] if own and len(own) == len(inner) else [(index, "hooks", number) for number in own]
        )
    return places


def _assign(container: Any, keys: tuple[Any, ...], value: Any) -> None:
    """Set a value in parsed data, or with None delete it."""
    while len(keys) > 1 and (isinstance(container, list) or keys[0] in container):
        container, keys = container[keys[0]], keys[1:]
    for key in reversed(keys[1:]):
        value = [value] if isinstance(key, int) else {key: value}
    if value is None:
        del container[keys[0]]
    elif isinstance(container, list):
        container.append(value)
    else:
        container[keys[0]] = value


def _filled(data: Any) -> Any:
    """Without empty tables, which TOML may leave unwritten."""
    if not isinstance(data, dict):
        return data
    return {key: filled for key, value in data.items() if (filled := _filled(value)) != {}}
