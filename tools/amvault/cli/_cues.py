"""The options with which a lesson or a rule gets its `when` and its checks."""

import argparse

from amvault.lessons.checks import CHECKS
from amvault.lessons.cues import Cues


def add_cues(parser: argparse.ArgumentParser) -> None:
    """Add --when, and an option for each check."""
    parser.add_argument(
        "--when",
        metavar="TEXT",
        default="",
        help="words that describe the tasks to which the lesson or rule applies",
    )
    for name, (_, subject, effect, _) in CHECKS.items():
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, metavar=subject.PLACEHOLDER, action="append", help=effect)


def cues_of(options: argparse.Namespace) -> Cues:
    return Cues.given(getattr(options, "when", ""), vars(options))
