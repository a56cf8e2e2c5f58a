"""The manual's own commands and examples, as they ship."""

import re
import shlex

import pytest

from amvault.base.files import SIZE_LIMIT
from amvault.checks.rules import RULES, load
from amvault.write import shipped
from checking import fill, places, publish, shell, with_remote
from helpers import AMVAULT, Folder, fake_key

KEY = fake_key()
PUSHED_BEFORE, NEVER_PUSHED = "If you have pushed this vault before", "If you have never pushed it"
SAVE = "4. Save your notes again"


def block(page, heading, language="sh"):
    section = shipped.installed()[f"docs/{page}.md"].partition(f"# {heading}\n")[2]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


def follow(folder, *headings):
    steps = "".join(block("guide/leaked-secret", heading) for heading in headings)
    return shell(folder, steps.replace("python3 tools/run.py", shlex.join(AMVAULT)))


def leak(folder):
    fill(folder, {"Keys.md": f"Mine: {KEY}\n"}).commit(f"Save {KEY}")
    fill(folder, {"Later.md": "Written after the leak\n"}).commit()
    fill(folder, {"Keys.md": "In my password manager\n", "Unsaved.md": "Not yet committed\n"})
    folder.run("check", "--install-hook")
    assert shell(folder, "git push origin main").returncode


def everything_in(remote):
    return shell(remote, "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'").stdout


@pytest.mark.parametrize("pushed", [True, False])
def test_the_recipe_drops_the_secret_and_keeps_the_notes(folder, pushed):
    remote = with_remote(folder)
    first = fill(folder, {"Start.md": "Hello\n"}).commit()
    if pushed:
        publish(folder)
    leak(folder)
    notes = folder.snapshot()
    done = follow(
        folder, "2. Take the secret out of your notes", PUSHED_BEFORE if pushed else NEVER_PUSHED, SAVE
    )
    assert done.returncode == 0, done
    folder.git("push", "--quiet", "origin", "main")
    assert folder.snapshot() == notes
    assert remote.git("ls-tree", "--name-only", "main").split() == sorted(notes)
    assert (first in remote.git("rev-list", "main")) == pushed
    assert "Not yet committed" in everything_in(remote) and KEY not in everything_in(remote)


@pytest.mark.parametrize("fetched", ["fetch", "pull --no-rebase --no-edit"])
def test_the_recipe_keeps_what_another_device_pushed(folder, tmp_path, fetched):
    remote = with_remote(folder)
    fill(folder, {"Start.md": "Hello\n"}).commit()
    publish(folder)
    phone = Folder(tmp_path / "phone")
    phone.git("clone", "--quiet", remote, ".")
    fill(phone, {"Phone.md": "From the phone\n"}).commit()
    publish(phone)
    leak(folder)
    folder.git(*fetched.split())
    assert follow(folder, PUSHED_BEFORE, SAVE).returncode == 0
    folder.git("pull", "--quiet", "--no-rebase", "--no-edit")
    folder.git("push", "--quiet")
    assert {"Phone.md", "Later.md", "Unsaved.md"} < set(remote.git("ls-tree", "--name-only", "main").split())
    assert KEY not in everything_in(remote)


def test_the_recipe_changes_nothing_without_an_upstream(folder):
    with_remote(folder)
    tip = fill(folder, {"Start.md": KEY}).commit()
    done = follow(folder, PUSHED_BEFORE)
    assert done.returncode and "no upstream configured" in done.stderr
    assert folder.git("rev-parse", "HEAD") == tip


def test_the_recipe_lets_a_plugin_keep_its_key(folder):
    remote = with_remote(folder)
    fill(folder, {".gitignore": "no-line-end"}).commit()
    publish(folder)
    settings = folder.write(".obsidian/plugins/some-plugin/data.json", KEY)
    folder.commit()
    assert follow(folder, "A file that must keep its secret", PUSHED_BEFORE, SAVE).returncode == 0
    publish(folder)
    assert folder.read(settings) == KEY and KEY not in everything_in(remote)


def test_the_manual_lists_every_rule_and_the_size_limit():
    page = shipped.installed()["docs/reference/checking-a-vault.md"]
    listed = re.findall(r"^\| `([a-z-]+)` \| (error|warning) \|", page, re.MULTILINE)
    assert listed == [(rule, load(rule).SEVERITY) for rule in RULES]
    assert f"over {SIZE_LIMIT // 10**6} MB" in page


def test_the_manuals_ways_to_quiet_a_finding_work(folder):
    heading = "Adopting it in a grown vault"
    fill(folder, dict.fromkeys(["Archive/a.md", "Daily/b.md", "c.md"], "[[Gone]]"))
    fill(
        folder,
        {
            "vault.toml": block("reference/checking-a-vault", heading, "toml"),
            "d.md": block("reference/checking-a-vault", heading, "markdown"),
        },
    )
    assert places(folder) == [("broken-link", "c.md", 1, 1)]
    folder.run("check")
