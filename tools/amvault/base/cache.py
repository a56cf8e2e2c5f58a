"""Cache files, and the JSON files that carry a format version."""

import json
import os
from _blake2 import blake2b  # as in hashlib, which would also load OpenSSL for every tool call
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from amvault.base import files
from amvault.base.errors import VaultError


@contextmanager
def versioned_json(name: str, content: str | bytes, version: int, way_out: str) -> Iterator[Any]:
    """Parse a stored file. Inside the block, a missing key or a wrong type also counts as damage."""
    try:
        stored = json.loads(content)
        if stored["version"] != version:
            raise VaultError(
                f"{name} was written by a newer toolkit than this one. "
                "Install the newer version of the toolkit."
            )
        yield stored
    except (ValueError, LookupError, TypeError, AttributeError):
        raise VaultError(f"{name} is damaged. {way_out}") from None


def load_cache(path: Path | None, key: str) -> Any:
    """Return what `save_cache` stored under the same key, or None if that is missing, stale or damaged."""
    try:
        header, _, body = path.read_bytes().partition(b"\n") if path else (b"", b"", b"")
        return json.loads(body) if header == f"{key} {crc32(body)}".encode() else None
    except (OSError, ValueError):
        return None


def save_cache(path: Path | None, key: str, value: Any) -> bool:
    """Store a value as JSON, and tell whether that worked. A cache that cannot be written is no fault."""
    if path:
        body = json.dumps(value, separators=(",", ":"), check_circular=False).encode()
        with suppress(OSError):
            files.replace(path, f"{key} {crc32(body)}\n".encode() + body, sync=False)
            return True
    return False


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=10).hexdigest()


@cache
def code_version() -> str:
    """Return a hash that changes with any edit of the toolkit, so that new code never trusts old results."""
    paths = []
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        paths += [f"{folder}/{name}" for name in sorted(names) if name.endswith(".py")]
    return digest(repr([(path, files.stamp_of(path)) for path in paths]))
