"""Reading the chat logs."""

import argparse
import sys
import time
from itertools import islice

from amvault.agents import chats as logs
from amvault.agents.chats import Message
from amvault.cli.common import Actions, positive, show, show_json, tell
from amvault.core.errors import VaultError
from amvault.core.secrets import redact
from amvault.core.text import counted, fold, one_line, printable

NONE_YET = "There are no chats. `amvault connect --log-chats` starts keeping them."


def chats(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    recent = actions.add("recent", "list the latest chats", _recent, "--json")
    find = actions.add("find", "find the messages that hold all of some words", _find, "--json")
    find.add_argument("query", metavar="QUERY", nargs="+")
    actions.add("show", "print one chat", _show, "--json").add_argument(
        "chat", metavar="ID", help="or a part of it"
    )
    tail = actions.add("tail", "print the last messages of a chat", _tail, "--json")
    tail.add_argument("chat", metavar="ID", nargs="?", help="default: the latest")
    tail.add_argument("-f", "--follow", action="store_true", help="keep printing new messages")
    for each, default in ((recent, 20), (find, 20), (tail, 10)):
        each.add_argument(
            "-n", "--limit", metavar="N", type=positive, default=default, help=f"default: {default}"
        )


def _safe(message: Message) -> Message:
    """Scrubbed again, since a newer toolkit may know more kinds of secret."""
    return message._replace(text=redact(printable(message.text)))


def _when(moment: str) -> str:
    return moment[:16].replace("T", " ")


def _recent(options: argparse.Namespace) -> None:
    listed = [
        {
            "chat": messages[0].chat,
            "time": messages[-1].time,
            "host": messages[0].host,
            "project": messages[-1].project,
            "messages": len(messages),
            "opening": one_line(_safe(messages[0]).text, 100),
        }
        for messages in islice(filter(None, map(logs.read, logs.logs())), options.limit)
    ]
    if options.json:
        return show_json(chats=listed)
    for each in listed:
        show(
            f"{each['chat']}  {_when(str(each['time']))}  {each['project'] or 'no project'}, {counted(int(each['messages'] or 0), 'message')}\n  {each['opening']}"
        )
    if not listed:
        tell(NONE_YET)


def _find(options: argparse.Namespace) -> None:
    if not (query := " ".join(options.query).strip()):
        raise VaultError("The query is empty. Give a word or two.")
    found = list(map(_safe, islice(logs.find(query), options.limit)))
    if options.json:
        return show_json(messages=[each._asdict() for each in found])
    for each in found:
        line = one_line(each.text)
        start = max(fold(line).find(fold(query.split()[0])) - 60, 0)
        show(
            f"{each.chat}  {_when(each.time)}  {each.role}\n  {'…' * bool(start)}{one_line(line[start:], 200)}"
        )
    if not found:
        tell("No message holds those words." if logs.logs() else NONE_YET)


def _print(messages: list[Message], options: argparse.Namespace) -> None:
    if options.json:
        return show_json(messages=[_safe(each)._asdict() for each in messages])
    for each in map(_safe, messages):
        show(f"{_when(each.time)}  {each.host if each.role == 'assistant' else each.role}\n{each.text}\n")


def _show(options: argparse.Namespace) -> None:
    _print(logs.read(logs.named(options.chat)), options)


def _tail(options: argparse.Namespace) -> None:
    if not (path := logs.named(options.chat) if options.chat else next(iter(logs.logs()), None)):
        return show_json(messages=[]) if options.json else tell(NONE_YET)
    _print((messages := logs.read(path))[-options.limit :], options)
    while options.follow:
        sys.stdout.flush()
        time.sleep(0.5)
        if new := logs.read(path)[len(messages) :]:
            messages += new
            _print(new, options)
