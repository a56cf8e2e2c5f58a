"""What git's and the agents' hooks call: `amvault hook EVENT --vault DIR [--host NAME] [--log-chats]`.

It does without argparse, which is slow to load, and whose exit code for an unknown word would block an agent.
"""

import json
import sys
from itertools import pairwise
from typing import TYPE_CHECKING

from amvault.cli import SET_UP_AGAIN

if TYPE_CHECKING:
    from amvault.vault.vault import Vault

CATCH_UP_SECONDS = 5


def hook(event: str = "", *words: str) -> int:
    given = dict(pairwise(words))
    given |= dict(word.split("=", 1) for word in words if word.startswith("--") and "=" in word)
    vault = given.get("--vault", "")
    if event == "pre-push":
        from amvault.cli.check import pre_push

        return pre_push(vault, given.get("--remote", ""))
    from amvault.agents.hooks import events
    from amvault.agents.hosts import DEFAULT_HOST, host_named

    if not vault:
        print(
            "Do not run this command by hand. Agents and git run it, once `amvault connect` has set them up.",
            file=sys.stderr,
        )
        return 0
    host, payload, answer = host_named(given.get("--host", DEFAULT_HOST)), None, None
    try:
        payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip() or "{}")
        log_chats = "--log-chats" in words
        answer = events.answer(host.name, event, vault, payload, log_chats=log_chats, news=_catch_up)
    except Exception as error:
        # Some hosts take a failed hook for a refusal.
        from amvault.agents import failures
        from amvault.cli._common import tell
        from amvault.vault.caller import runnable

        failures.record(event, host.name, error)
        way_out = (
            SET_UP_AGAIN
            if isinstance(error, ModuleNotFoundError)
            else "Run `amvault doctor` to see the cause."
        )
        fault = runnable(f"amvault: the {event} agent hook failed ({type(error).__name__}). {way_out}")
        tell(fault)
        # Nobody reads a hook's standard error.
        if event == "start" and isinstance(payload, dict):
            answer = host.alarm(fault, vault)
        elif event == "tool" and isinstance(payload, dict):
            unjudged = f"This call was not checked against the human's lessons. Tell the human: {fault}"
            answer = host.with_line_for_human(
                host.inject(event, unjudged) if host.can_tell else host.silence(event), fault
            )
    if answer:
        from amvault.base.secrets import masked

        answer = masked(answer)
    for line in host.printed(answer or host.silence(event)):
        print(line)
    return 0


def _catch_up(vault: "Vault") -> str:
    """Bring in the followed memories, and return the news. The agent's start waits only briefly for it.

    A write may wait minutes for a lock or a signature. If the hook ends first, the next write finishes it.
    """
    from threading import Thread

    news = (
        "Importing Claude Code's new memories is taking long. "
        "The import will continue when the agent next starts."
    )

    def run() -> None:
        nonlocal news
        try:
            from amvault.upkeep.importer.follow import catch_up

            news = catch_up(vault)
        except Exception as error:
            from amvault.agents import failures

            failures.record("start", "the import", error)
            news = "Claude Code's new memories could not be imported. Run `amvault doctor` to see the cause."

    thread = Thread(target=run, daemon=True)
    thread.start()
    thread.join(CATCH_UP_SECONDS)
    return news
