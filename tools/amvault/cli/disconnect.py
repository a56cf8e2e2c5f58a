"""The command `amvault disconnect`."""

import argparse
from contextlib import suppress

from amvault.agents import record
from amvault.agents.hosts import installed
from amvault.agents.plan import Plan
from amvault.base.errors import VaultError
from amvault.cli._common import handles, vault_of
from amvault.cli.connect import change_hosts, named_hosts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hosts", metavar="HOST", nargs="*", help="default: all")
    handles(parser, _run, "--json", "--dry-run", "--yes")


def _run(options: argparse.Namespace) -> int:
    vault = None
    with suppress(VaultError):
        vault = vault_of(options)
    hosts = named_hosts(options) or list(record.load()) or installed()
    code, _ = change_hosts(hosts, lambda host: Plan(host, vault, disconnect=True), options)
    return code
