"""A check on several cores gives the result of one, whatever happens to its workers."""

import json
import os
import random
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

from amvault.checks import runner, workers
from amvault.checks.tree import GitTree
from amvault.vault.vault import Vault
from checking import CONFLICT
from helpers import fake_key

FILES = [(f"{number}.md", b"x" * number) for number in range(60)]
SIZES = {path: len(data) for path, data in FILES}


@pytest.fixture
def started(monkeypatch):
    """The workers' processes. Even a few small files get two, on any machine."""
    processes, popen = [], subprocess.Popen

    def record(command, **options):
        process = popen(command, **options)
        if workers.PROGRAM in command:
            processes.append(process)
        return process

    monkeypatch.setattr(subprocess, "Popen", record)
    monkeypatch.setattr(workers, "_spare_cores", lambda: 2)
    monkeypatch.setattr(workers, "BATCH", 5_000)
    monkeypatch.setattr(workers, "WORTH_A_WORKER", 5_000)
    threads = threading.active_count()
    yield processes
    assert all(process.returncode is not None for process in processes)
    assert threading.active_count() == threads


class Job:
    """Returns each file's size. This process waits until a worker has met its fate."""

    def __init__(self, fate, sign):
        self.fate, self.sign, self.parent = fate, sign, os.getpid()

    def __call__(self, batch):
        if os.getpid() == self.parent:
            deadline = time.monotonic() + 60
            while not self.sign.exists() and time.monotonic() < deadline:
                time.sleep(0.01)
        else:
            self.sign.touch()
            FATES[self.fate]()
        return {path: len(data) for path, data in batch.items()}


FATES = {
    "works": lambda: None,
    "dies": lambda: os._exit(1),
    "raises": lambda: 1 / 0,
    "hangs": lambda: time.sleep(600),
    "chatters": lambda: os.write(1, b"Welcome!\n"),
}


@pytest.mark.parametrize("fate", FATES)
def test_every_file_is_done_once_whatever_a_worker_does(started, tmp_path, capfd, fate):
    results = list(workers.spread(Job(fate, tmp_path / "sign"), FILES))
    assert (tmp_path / "sign").exists()
    assert sorted(results) == sorted(SIZES.items())
    assert capfd.readouterr() == ("", "")


LINGERER = """
import os, time
deadline = time.monotonic() + 60
while not os.path.exists("over") and time.monotonic() < deadline:
    time.sleep(0.05)
open("gone", "w").close()
"""


def leave_a_child():
    subprocess.Popen([sys.executable, "-c", LINGERER], stdout=sys.stdout)
    Path("sign").touch()
    time.sleep(600)


def job_that_leaves_a_child(parent, batch):
    return Job("works", Path("sign"))(batch) if os.getpid() == parent else leave_a_child()


def test_a_pipe_that_outlives_its_worker_holds_nothing_up(started, home, monkeypatch):
    # A second worker might be killed as it starts its child, which Windows then leaves suspended.
    monkeypatch.setattr(workers, "_spare_cores", lambda: 1)
    before = set(threading.enumerate())
    assert dict(workers.spread(partial(job_that_leaves_a_child, os.getpid()), FILES)) == SIZES
    assert not (home / "gone").exists()
    home.write("over", "")
    for thread in set(threading.enumerate()) - before:
        thread.join(60)


def sizes(batch):
    return {path: len(data) for path, data in batch.items()}


def test_a_worker_that_cannot_start_loses_nothing(started, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert dict(workers.spread(sizes, FILES)) == SIZES
    assert not started


def test_an_error_of_the_job_is_raised_and_ends_the_workers(started):
    with pytest.raises(TypeError):
        list(workers.spread(sum, FILES))
    assert len(started) == 2


def test_reading_waits_for_the_work(started, monkeypatch):
    monkeypatch.setattr(workers, "MAX_READ_AHEAD", 20_000)
    files = iter(FILES)
    results = workers.spread(sizes, files)
    next(results)
    results.close()
    assert len(list(files)) > len(FILES) / 2


@pytest.mark.parametrize("executable", [None, "", "/opt/editor/editor"])
def test_a_program_that_embeds_python_is_not_started_again(monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable)
    assert workers._spare_cores() == 0


def write_notes(folder, count):
    rng = random.Random(1)
    faults = ["[[Gone]]", "[[note 1#Foot]]", "<a href='gone.md'>", fake_key(), CONFLICT, "[[note 2#Top]]"]
    for number in range(count):
        folder.write(f"note {number}.md", f"---\nday: YYYY-MM-DD\n---\n# Top\n\n{rng.choice(faults)}\n")
    folder.write(f"{fake_key(1)}.md", "")
    folder.write("vault.toml", "")


@pytest.mark.parametrize("staged", [False, True])
def test_workers_give_the_same_report_and_store_no_secret(started, monkeypatch, folder, tmp_path, staged):
    write_notes(folder, 40)
    folder.git("init", "--quiet")
    folder.git("add", ".")
    vault, advance = Vault(folder.root), workers._Pool.advance

    def leave_it_to_the_workers(pool):
        pool.answers.put(pool.answers.get(timeout=60))
        return advance(pool)

    with monkeypatch.context() as patch:
        patch.setattr(workers._Pool, "advance", leave_it_to_the_workers)
        report = runner.run(vault, GitTree(vault) if staged else None)
    monkeypatch.setattr(workers, "_spare_cores", lambda: 0)
    assert report == runner.run(vault, cached=False)
    assert len(started) == 2
    assert len({finding.rule for finding in report.findings}) == 5
    stored = list(vault.cache().iterdir())
    assert not any(fake_key(seed).encode() in path.read_bytes() for path in stored for seed in (0, 1))


CALLER = """
import gc, json, os, signal, sys, threading
import amvault
from amvault.checks import workers

print("Started")
workers._spare_cores, workers.WORTH_A_WORKER = lambda: 2, 5_000
forks = []
sys.addaudithook(lambda event, _: event == "os.fork" and forks.append(event))
threading.Thread(target=threading.Event().wait, daemon=True).start()


def state():
    settings = dict(os.environ), os.getcwd(), list(sys.path), gc.get_threshold()
    return settings, threading.active_count(), signal.getsignal(signal.SIGINT)


before = state()
findings = amvault.check(vault=sys.argv[1])
print(json.dumps([len(findings), state() == before, forks]))
"""


def test_a_script_without_a_main_guard_runs_once_and_is_left_as_it_was(folder, home):
    write_notes(folder, 200)
    home.write("script.py", CALLER)
    command = [sys.executable, "-X", "dev", "script.py", folder.root]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    expected = [len(folder.findings()), True, []]
    assert (done.stdout, done.stderr) == (f"Started\n{json.dumps(expected)}\n", "")
