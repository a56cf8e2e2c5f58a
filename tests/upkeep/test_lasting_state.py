"""What must last is not lost with `.amvault/local`, which the docs say may be deleted."""

import json
import shutil


def test_a_known_checkout_stays_known(my, tmp_path):
    code = type(my)(tmp_path / "code" / "till")
    code.write("main.py", "pass\n")
    code.into_git()
    my.run("new", "project", "till", "--repo", code)
    my.run("new", "memory", "Start", "-p", "till", "--body", "It starts in `src/gone.py`.")
    code.run("hook", "start", "--vault", my, stdin=json.dumps({"cwd": str(code)}))
    shutil.rmtree(my / ".amvault/local")
    assert "src/gone.py" in my.run("review").out


def test_a_printed_compaction_task_still_tells_its_notes_from_later_ones(my):
    my.run("compact", "shop")
    later = my.write("01-Projects/shop/_feedback/later.md", "# Came meanwhile\n")
    shutil.rmtree(my / ".amvault/local")
    result = my.run("compact", "shop", "--apply", "-", stdin="- Keep the suite green. [[in-shop]]\n")
    assert "Left for the next compaction: 1 note" in result.err
    assert (my / later).exists()
    assert (my / "01-Projects/shop/_feedback/_archive/in-shop.md").exists()
