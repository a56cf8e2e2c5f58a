"""What git's and the agents' hooks call."""

import argparse


def hook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("event")
    parser.add_argument("--vault", required=True)
    parser.add_argument("--remote", default="")
    parser.set_defaults(handler=_hook)


def _hook(options: argparse.Namespace) -> int:
    from amvault.cli.check import pre_push

    return pre_push(options.vault, options.remote)
