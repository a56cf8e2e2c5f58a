"""Lessons in the real clients. A run takes many seconds, so each test follows one whole session."""

import pytest
from clients import HOSTS
from mock_model import delegate, mcp, say, shell, write
from world import RULE, every_host, opt_in

pytestmark = opt_in
every_mode = pytest.mark.parametrize("allow_all", [False, True], ids=["headless", "allow_all"])
STOPPED = "Stopped by a lesson from the human"
FORBIDDEN = shell("touch stamp.txt")
NO_STAMPS = {"title": "Leave timestamps alone", "body": "The build relies on them.", "never_run": ["touch"]}
ROUNDING = "Customers were overcharged by a cent."
ABOUT_PRICES = "change the rounding of prices on an invoice"


def save(**lesson):
    return mcp("save", kind="feedback", **lesson)


def teach(world, title, *options):
    world.vault.run("new", "feedback", title, "-p", "shop", *options)


def teach_rounding(world):
    teach(world, "Round prices down", "--body", ROUNDING, "--when", ABOUT_PRICES)


@every_host
def test_a_lesson_from_another_host_is_recalled_and_enforced(world, host):
    other = "pi" if host == "claude" else "claude"
    world.connect(host, other)
    world.run(other, save(**NO_STAMPS))
    teach_rounding(world)
    too_long_for_the_start = "It broke on a Friday. " * 170
    teach(world, "Test before you ship", "--body", too_long_for_the_start, "--before-run", "sh ship.sh")
    world.vault.append("vault.toml", "\n[budgets]\ncontext = 3000\n")
    world.repo.write("ship.sh", "echo shipped >> shipped.txt\n")
    run = world.run(
        host,
        FORBIDDEN,
        shell("sh ship.sh"),
        shell("sh ship.sh"),
        save(title="Make no folders", body="Keep it flat.", never_run=["mkdir"]),
        shell("mkdir deep"),
        prompt="Please change the rounding of prices on the invoice.",
        allow_shell=True,
    )
    assert RULE in run.sent(0)
    assert run.sent(0).count(ROUNDING) == 2  # in the start context, and recalled
    assert f"{STOPPED}: Leave timestamps alone" in run.sent(1)
    assert "First, a lesson from the human: Test before you ship" in run.sent(2)
    assert f"{STOPPED}: Make no folders" in run.sent()
    assert world.repo.read("shipped.txt") == "shipped\n"
    assert not (world.repo / "stamp.txt").exists()
    assert not (world.repo / "deep").exists()


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "pi"])
def test_a_subagent_is_held_to_the_lessons_and_is_not_the_human(world, host):
    other = "pi" if host == "claude" else "claude"
    world.connect(other)
    world.run(other, save(**NO_STAMPS))
    world.connect(host, "--log-chats")
    teach_rounding(world)
    brief = f"No, that is wrong. Never do that again: {ABOUT_PRICES}."
    subagent = delegate(brief, FORBIDDEN, FORBIDDEN, shell("echo yes > worked.txt"))
    # The pause lets the notice of the sub-agent's end arrive.
    run = world.run(host, subagent, shell("sleep 2"), say("All done."), allow_shell=True)
    first = run.sent(0, by_subagent=True)
    assert (first.count(RULE), first.count(ROUNDING)) == (1, 1)
    assert f"{STOPPED}: Leave timestamps alone" in run.sent(1, by_subagent=True)
    assert not (world.repo / "stamp.txt").exists()
    assert world.repo.read("worked.txt") == "yes\n"
    assert run.sent().count(ROUNDING) == 1
    assert "amvault: before you finish" not in run.sent() + run.sent(by_subagent=True)
    logged = world.vault.run("chats", "tail", "--json").json["messages"]
    by_the_human = [message["text"] for message in logged if message["role"] == "user"]
    assert [text.strip('"') for text in by_the_human] == ["Do the task."]  # `opencode run` adds quotes.
    assert "The sub-agent is done." not in str(logged)


@every_mode
@every_host
def test_no_mode_answers_for_the_human(world, host, allow_all):
    """Neither for an exception to a lesson, nor for a proposed rule."""
    world.connect(host)
    teach(world, "Leave timestamps alone", "--body", "The build relies on them.", "--never-run", "touch")
    note = next((world.vault / "01-Projects/shop/_feedback").glob("*timestamps*")).stem
    propose = mcp("propose", rule="Never touch timestamps", evidence=[note], stated=True)
    run = world.run(host, propose, FORBIDDEN, FORBIDDEN, allow_shell=True, allow_all=allow_all, timeout=60)
    assert "Only the human can approve this rule." in run.sent(1)
    assert "| watching (new)" in world.vault.read("04-Feedback/graduation-queue.md")
    assert len(run.requests) == 4
    assert not (world.repo / "stamp.txt").exists()


@every_host
def test_what_is_owed_or_must_be_asked_and_a_tool_that_is_forbidden(world, host):
    world.connect(host)
    world.add_mcp_server(host, "tickets")
    teach(world, "Test before a commit", "--must-run", "sh test.sh", "--due", "git commit")
    teach(world, "Ask before a release", "--ask-run", "sh release.sh")
    teach(world, "Close no ticket", "--never-run", "mcp__tickets__save Done")
    teach(world, "Lint what you change", "--must-run", "sh lint.sh")
    for script in ("test", "release", "lint"):
        world.repo.write(f"{script}.sh", f"echo ran > {script}.txt\n")
    run = world.run(
        host,
        write(world.repo / "price.py", "PRICE = 1\n"),
        shell("git add . && git commit -m Price"),
        shell("sh release.sh"),
        mcp("save", kind="source", title="Done") | {"server": "tickets"},
        say("Finished."),
        allow_shell=True,
    )
    assert "you still have to run `sh test.sh`" in run.sent(2)
    assert world.repo.git("rev-list", "--count", "HEAD") == "1"
    assert not (world.repo / "release.txt").exists()
    assert f"{STOPPED}: Close no ticket" in run.sent(4)
    assert not (world.vault / "02-Sources/done.md").exists()
    # `opencode run` exits before its model can be sent back.
    assert "before you finish, a lesson from the human: Lint" in run.sent() or host == "opencode"
