"""Recalling a lesson for a prompt, and noticing a correction. All the sets are model-labelled."""

import json

import pytest

from amvault.agents.hooks.saves import REMINDER
from amvault.lessons import in_force
from amvault.lessons.for_prompt import applying_to
from amvault.vault.projects import Project
from amvault.vault.vault import Vault
from helpers import DATA, Folder
from lesson_notes import Agent, write_lesson


def share(results):
    return sum(results) / len(results)


@pytest.fixture
def agent(my, tmp_path):
    return Agent(my, Folder(tmp_path / "shop"))


@pytest.mark.parametrize(
    "name, floor",
    [
        ("moments.json", (0.6, 0.9)),
        ("moments-held-out.json", (0.6, 0.9)),
        ("moments-reworded.json", (0.3, 0.7)),
    ],
)
def test_the_share_of_prompts_that_get_their_lesson_and_of_others_that_get_none(plain_vault, name, floor):
    served, silent, vault = [], [], Vault(plain_vault.root)
    for project in json.loads((DATA / name).read_text("utf-8")):
        ids = {lesson["title"]: lesson["id"] for lesson in project["lessons"]}
        for lesson in project["lessons"]:
            write_lesson(
                plain_vault, lesson["title"], lesson["body"], project=project["name"], when=lesson["when"]
            )
        standing = in_force.standing(vault, Project(vault, project["name"]))
        for prompt in project["prompts"]:
            given = {ids[lesson.title] for lesson in applying_to(prompt["text"], standing)}
            if prompt["needs"]:
                served.append(bool(given & set(prompt["needs"])))
            else:
                silent.append(given <= set(prompt["related"]))
    print(f"{name}: {sum(served)} of {len(served)} served, {sum(silent)} of {len(silent)} silent")
    assert (share(served) >= floor[0], share(silent) >= floor[1]) == (True, True)


def test_three_lessons_at_most_and_each_once_until_a_compaction(agent):
    for number in range(5):
        write_lesson(agent.vault, f"Invoice rule {number}", "Long story. " * 100, when="send an invoice")
    write_lesson(agent.vault, "Foreign", project="blog", when="send an invoice")
    told = agent.hears("send the invoice to the bakery")
    assert (told.count("Invoice rule"), "Foreign" in told, len(told.encode()) < 1100) == (3, False, True)
    assert agent.hears("send the invoice to the bakery") == ""
    agent.hook("start", source="compact")
    assert agent.hears("send the invoice to the bakery") == told


def test_a_lesson_without_when_is_matched_by_its_title_and_text(agent):
    write_lesson(agent.vault, "Quote prices in euros", "You listed two prices in dollars.")
    assert agent.hears("thanks, that did it") == agent.hears("fix the footer") == ""
    assert "You listed two prices in dollars." in agent.hears("quote the prices for the bakery")


def test_every_fifth_prompt_without_a_save_asks_for_one_and_no_turn_is_repeated(my, tmp_path):
    agent = Agent(my, Folder(tmp_path / "elsewhere"))
    assert [agent.hears("Nein, das ist falsch.") for _ in range(6)] == ["", "", "", "", REMINDER, ""]
    assert agent.hook("stop") == {}
    agent.runs("amvault new feedback 'Answer in German' -p blog")
    assert [agent.hears("Weiter.") for _ in range(5)] == ["", "", "", "", REMINDER]


def test_a_task_notification_and_a_brief_are_not_the_human(agent):
    write_lesson(agent.vault, "Invoices are final", when="send an invoice")
    said = "Never send an invoice on Fridays."
    assert agent.hears(f"<task-notification>{said}</task-notification>") == ""
    assert agent.hook("prompt", prompt=said, agent_id="a1") == agent.hook("stop") == {}
