"""vault-check and the start context take the same markers for a conflict."""

import pytest

from checking import CONFLICT


@pytest.mark.parametrize(
    ("text", "is_conflict"),
    [
        (CONFLICT, True),
        (f"```\n{CONFLICT}```\n", True),
        (f"```sh\n{CONFLICT.replace('origin/main', '3fa2c1d (Release)')}```\n", True),
        (f"A conflict looks like this:\n\n```\n{CONFLICT}```\n", False),
        (f"```\n{CONFLICT.replace('origin/main', 'feature')}```\n", False),
    ],
)
def test_both_agree(my, text, is_conflict):
    my.write("01-Projects/shop/_memory/deploy.md", f"# Deploy\n\n{text}")
    assert bool(my.findings("--only", "conflict-marker")) == is_conflict
    assert ("two versions" in my.run("context", "-p", "shop").out) == is_conflict
