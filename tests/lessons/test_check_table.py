"""The table of checks is the only place that names them."""

import inspect
from pathlib import Path

import pytest

import amvault
from amvault.lessons.checks import CHECKS

PACKAGE = Path(amvault.__file__).parent


def test_no_source_outside_lessons_spells_a_check():
    names = [name for name, check in CHECKS.items() if check.verb]
    spellings = names + [name.replace("_", "-") for name in names]
    outside = [file for file in PACKAGE.rglob("*.py") if not file.is_relative_to(PACKAGE / "lessons")]
    assert [
        (file.name, name) for file in outside for name in spellings if name in file.read_text("utf-8")
    ] == []


def test_the_python_function_takes_each_check_and_nothing_else(my):
    assert CHECKS.keys() <= inspect.signature(amvault.save).parameters.keys()
    with pytest.raises(TypeError, match="never_ran"):
        amvault.save("feedback", "Use pnpm", project="shop", vault=my.root, never_ran="npm")
