import os
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
import pytest
from hypothesis import HealthCheck, settings

from amvault.agents.hosts import all_hosts
from amvault.vault.caller import HOSTS
from helpers import Folder, from_template, has_symlinks, home_variables
from terminal import EVIDENCE, RULE, Terminal

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

FOREIGN = ("AMVAULT_", "GIT_", "GITHUB_", "XDG_", "CLAUDE", "CODEX", "GEMINI", "COPILOT", "OPENCODE", "PI_")


def move_home(monkeypatch, root):
    """Put every folder of the user under `root`, and drop the variables through which they could leak in."""
    folder = Folder(root)
    folder.write(
        ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in os.environ:
        if (name.startswith(FOREIGN) or name in HOSTS.values()) and name != "AMVAULT_REAL_HOSTS":
            monkeypatch.delenv(name)
    for name, value in home_variables(folder).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # Messages spell the toolkit's whole path where it is not on PATH.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    if outside := [str(path) for path in user_folders() if not path.is_relative_to(folder.root)]:
        pytest.exit(f"The tests would write to your own {', '.join(outside)}, so they are stopped.", 2)
    return folder


def user_folders():
    ours = (platformdirs.user_config_path, platformdirs.user_state_path, platformdirs.user_cache_path)
    return [Path.home(), *(path("amvault") for path in ours), *(host.folder() for host in all_hosts())]


def pytest_sessionstart(session):
    """Give a home also to what runs outside a test: imports, and fixtures that tests share."""
    scratch, monkeypatch = TemporaryDirectory(ignore_cleanup_errors=True), pytest.MonkeyPatch()
    session.config.add_cleanup(scratch.cleanup)
    session.config.add_cleanup(monkeypatch.undo)
    move_home(monkeypatch, scratch.name)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home, which is also the working folder."""
    folder = move_home(monkeypatch, tmp_path / "home")
    monkeypatch.chdir(folder.root)
    return folder


@pytest.fixture(autouse=True)
def skip_without_symlinks(monkeypatch):
    """Skip a test at the point where it needs a symlink, on a system that makes none."""
    if not has_symlinks():
        monkeypatch.setattr(Path, "symlink_to", lambda *_: pytest.skip("this system makes no symlinks"))


@pytest.fixture
def folder(tmp_path):
    """An empty folder."""
    return Folder(tmp_path / "notes")


@pytest.fixture
def plain_vault(tmp_path):
    """The template, without git."""
    return from_template(tmp_path / "my vault")


@pytest.fixture
def vault(plain_vault):
    """The template, committed to git."""
    plain_vault.git("init", "--quiet")
    plain_vault.commit("Start")
    return plain_vault


@pytest.fixture
def repo(tmp_path):
    """A code repository with one commit."""
    repo = Folder(tmp_path / "shop")
    repo.git("init", "--quiet")
    repo.commit("First")
    return repo


@pytest.fixture
def my(plain_vault):
    """A vault without git. Its projects shop, blog and app each have one correction, such as `in-shop`."""
    vault = Terminal(plain_vault)
    for name, lesson in (("shop", "Red suite"), ("blog", "Hasty release"), ("app", "Bad night")):
        vault.write(f"01-Projects/{name}/_memory/{name}-overview.md", f"# {name.title()}\n")
        vault.write(f"01-Projects/{name}/_memory/{name}-decisions.md", "# Decisions\n")
        vault.write(f"01-Projects/{name}/_feedback/compacted.md", "# Lessons\n")
        vault.write(f"01-Projects/{name}/_feedback/in-{name}.md", f"# {lesson}\n")
    return vault


@pytest.fixture
def queued(my):
    my.run("queue", "add", RULE, *EVIDENCE)
    return my
