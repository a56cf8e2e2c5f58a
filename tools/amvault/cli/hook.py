"""What git's and the agents' hooks call."""

import argparse
import json
import sys


def hook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("event")
    parser.add_argument("--vault", required=True)
    parser.add_argument("--host", default="claude")
    parser.add_argument("--log-chats", action="store_true")
    parser.add_argument("--remote", default="")
    parser.set_defaults(handler=_hook)


def _hook(options: argparse.Namespace) -> int:
    if options.event == "pre-push":
        from amvault.cli.check import pre_push

        return pre_push(options.vault, options.remote)
    from amvault.agents import hooks

    answer = None
    try:
        payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip() or "{}")
        answer = hooks.answer(
            options.host, options.event, options.vault, payload, log_chats=options.log_chats
        )
    except (
        Exception
    ) as error:  # Some hosts take a failed hook for a refusal. The message might quote a secret.
        print(
            f"amvault: the {options.event} hook failed ({type(error).__name__}). Run `amvault doctor`.",
            file=sys.stderr,
        )
    if (answer := answer or hooks.silence(options.host, options.event)) is not None:
        print(json.dumps(answer, ensure_ascii=False))
    return 0
