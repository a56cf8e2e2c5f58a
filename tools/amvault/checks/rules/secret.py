"""A key, token or password is in a file that git would push.

Every text file counts, dot-files and plugin settings too. Files that git ignores are
skipped. In the code of plugins and themes, only vendors' keys and private keys count. A stock
password such as `root123` in a code block is taken for an example. The value is never shown.

Take the secret out, keep it in a password manager, and write down only where it is. If it was
ever pushed, revoke it. If it was only committed, `vault-check --outgoing` finds the commit, and
`docs/guide/leaked-secret.md` tells how to clean it. If it is no secret, end its line with
`<!-- vault-check: allow secret -->`, or with detect-secrets' `# pragma: allowlist secret`.
"""

from collections.abc import Iterator
from zlib import crc32

from amvault.checks.finding import Finding
from amvault.checks.inputs import File

SEVERITY = "error"


def inspect(file: File) -> Iterator[Finding]:
    for start, end, kind in file.secrets:
        identity = _identity(kind, file.unmasked[start:end])
        yield file.finding_at(start, f"{kind} (********). Take it out of this file", identity, kind)
    for kind in (secret.kind for secret in file.secrets_in_name):
        yield file.finding_at(None, f"{kind} in the file's name. Rename the file", f"{kind} name", kind)


def values(file: File) -> dict[str, str]:
    """Map each finding's identity to its secret. Callers may compare the secrets, but never show them."""
    secrets = ((kind, file.unmasked[start:end]) for start, end, kind in file.secrets)
    return {_identity(kind, value): value for kind, value in secrets}


def _identity(kind: str, value: str) -> str:
    # Sixteen bits tell one secret from its replacement, and are too few to recover either.
    return f"{kind} {crc32(value.encode(errors='replace')) & 0xFFFF}"
