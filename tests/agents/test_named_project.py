"""In a folder without a project, the first one that is named or written in becomes active."""

import pytest

from lesson_notes import Agent, write_lesson


@pytest.fixture
def agent(my):
    write_lesson(my, "Keep subject lines short", project="blog", never_run="mail")
    my.write("01-Projects/blog-archive/_memory/blog-archive-overview.md", "# Old posts\n")
    return Agent(my, my)


@pytest.mark.parametrize(
    "prompt", ["Draft a post for the Blog.", "see 01-Projects/blog/doc-001.md", "写blog的文章"]
)
def test_naming_it_gives_its_lessons_and_tells_the_person(agent, prompt):
    answer = agent.hook("prompt", prompt=prompt)
    assert "Keep subject lines short" in answer["additionalContext"]
    assert answer["systemMessage"].endswith("the project blog.")
    assert (agent.hears(prompt), agent.runs("mail all")) == ("", "deny")
    assert "subject lines" in agent.hook("start", source="compact")["additionalContext"]


@pytest.mark.parametrize(
    "prompt", ["Start blogging", "a weblog", "the blog-roll", "the blog archive", "Old posts"]
)
def test_only_the_whole_name_counts(agent, prompt):
    assert "subject lines" not in agent.hears(prompt)


def test_a_second_project_is_only_pointed_to(agent):
    agent.hears("Work on the shop.")
    said = agent.hears("Now the blog.")
    assert ("subject lines" in said, "amvault context -p blog" in said) == (False, True)
    assert "say which project" in agent.vault.refuses("new", "feedback", "Be brief", code=2)


def test_two_at_once_make_neither_active(agent):
    said = agent.hears("Compare the shop with the blog.")
    assert (said.count("amvault context -p"), agent.runs("mail all")) == (2, "")


@pytest.mark.parametrize(("host", "is_held"), [("claude", False), ("pi", True)])
def test_the_first_write_in_its_folder_gives_its_lessons(my, agent, host, is_held):
    agent = Agent(my, my, host=host)
    write = {"tool_name": "write", "tool_input": {"path": "01-Projects/blog/doc-001-a.md", "content": "Hi"}}
    first = agent.hook("tool", **write)
    assert ("subject lines" in str(first), "permissionDecision" in first) == (True, is_held)
    assert agent.hook("tool", **write) == {}
