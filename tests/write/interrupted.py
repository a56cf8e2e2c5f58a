"""Runs amvault, and interrupts it just before its Nth step that changes a file or starts git.

usage: interrupted.py kill|full N ARGUMENT...
"""

import errno
import os
import signal
import sys

from amvault.cli import main

STEPS = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "subprocess.Popen")
NEVER_REACHED = 99
how, left, *arguments = sys.argv[1:]
left = int(left)


def count(event, details):
    global left
    writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(details[0], int)
    if not (writes or event in STEPS) or (event == "os.mkdir" and os.path.isdir(details[0])):
        return
    if how == "full" and not (writes or event in ("os.rename", "os.mkdir")):
        return
    left -= 1
    if left < 0 and how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if left < 0:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


sys.dont_write_bytecode = True
sys.addaudithook(count)
code = main(arguments)
sys.exit(code if left < 0 else NEVER_REACHED)
