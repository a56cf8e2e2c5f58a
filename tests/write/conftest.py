import pytest
from terminal import EVIDENCE, RULE, Terminal


@pytest.fixture
def my(plain_vault):
    """A vault without git. Its projects shop, blog and app each have one correction, such as `in-shop`."""
    vault = Terminal(plain_vault)
    for name, lesson in (("shop", "Red suite"), ("blog", "Hasty release"), ("app", "Bad night")):
        vault.write(f"01-Projects/{name}/_memory/{name}-overview.md", f"# {name.title()}\n")
        vault.write(f"01-Projects/{name}/_memory/{name}-decisions.md", "# Decisions\n")
        vault.write(f"01-Projects/{name}/_feedback/compacted.md", "# Lessons\n")
        vault.write(f"01-Projects/{name}/_feedback/in-{name}.md", f"# {lesson}\n")
    return vault


@pytest.fixture
def queued(my):
    my.run("queue", "add", RULE, *EVIDENCE)
    return my
