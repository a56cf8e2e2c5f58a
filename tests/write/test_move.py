import json

import pytest

from terminal import LINKS, QUEUE, Terminal

OLD = "02-Sources/Old note.md"
FORMS = [
    (
        "[[Old note]] ![[Old note#Part]] [[Old note#^id|it]]",
        "[[New (1)]] ![[New (1)#Part]] [[New (1)#^id|it]]",
    ),
    ("[[Old note.md]] [[02-Sources/Old note]]", "[[New (1).md]] [[02-Sources/deep/New (1)]]"),
    ("| a |\n|-|\n| [[Old note\\|it]] |", "| a |\n|-|\n| [[New (1)\\|it]] |"),
    ('[a](../02-Sources/Old%20note.md#Part "t")', '[a](../02-Sources/deep/New%20%281%29.md#Part "t")'),
    ("[a](<../02-Sources/Old note.md>)", "[a](<../02-Sources/deep/New %281%29.md>)"),
    ("[a][r]\n\n[r]: Old%20note.md", "[a][r]\n\n[r]: New%20%281%29.md"),
    ('<a href="Old%20note.md">a</a>', '<a href="New%20%281%29.md">a</a>'),
    ("%% [[Old note]] %%", "%% [[New (1)]] %%"),
    (
        "---\nup: \"[[Old note]]\" # why\nall:\n  - '[[Old note|x]]'\n---\nText",
        "---\nup: \"[[New (1)]]\" # why\nall:\n  - '[[New (1)|x]]'\n---\nText",
    ),
    ("`[[Old note]]`\n\n```\n[[Old note]]\n```\n\n    [[Old note]]\n\nOld note \\[[Old note]]",) * 2,
]


@pytest.fixture
def old(my):
    my.write(OLD, "# Part\n\nText ^id\n")
    return my


def canvas(file, text):
    cards = [
        {"id": "a", "type": "file", "file": file, "subpath": "#Part"},
        {"id": "b", "type": "text", "text": text},
    ]
    return json.dumps({"nodes": cards, "edges": [{"id": "e", "fromNode": "a", "toNode": "b"}]}, indent="\t")


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_every_form_of_link_follows_and_moving_back_restores_the_bytes(old, newline, encoding):
    for number, (text, _) in enumerate(FORMS):
        old.write(f"03-Maps/{number}.md", text.replace("\n", newline).encode(encoding))
    old.write("03-Maps/map.canvas", canvas(OLD, 'Say "hi"\n[[Old note]]'))
    before = old.snapshot()
    new = old.run("move", "Old note", "02-Sources/deep/New (1)").path
    for number, (_, text) in enumerate(FORMS):
        assert (old / f"03-Maps/{number}.md").read_bytes().decode(encoding) == text.replace("\n", newline)
    assert old.read("03-Maps/map.canvas") == canvas(new, 'Say "hi"\n[[New (1)]]')
    assert old.faults() == []
    old.run("move", new, OLD)
    assert old.snapshot() == before


@pytest.mark.parametrize("name", ["it's", "a `b` c", "50% $5 $6", "新しい", "v1.2", "a & b", "old NOTE"])
def test_odd_new_names_keep_links_whole(old, name):
    for number, (text, _) in enumerate(FORMS):
        old.write(f"03-Maps/{number}.md", text)
    assert old.run("move", OLD, name).path == f"02-Sources/{name}.md"
    assert old.faults() == []


@pytest.mark.parametrize(("on_disk", "written"), [("\xa0", " "), (" ", "\xa0"), ("\u202f", "\xa0")])
def test_a_link_follows_whatever_its_kind_of_space(my, on_disk, written):
    my.write(f"02-Sources/Cold{on_disk}frame.md", "Text\n")
    links = "[[Cold frame]] [[Cold frame|Cold frame]] [a](<Cold frame.md>)".replace(" f", f"{written}f")
    my.write("01-Projects/Start.md", links)
    moved = my.run("move", f"02-Sources/Cold{on_disk}frame.md", "03-Maps/").path
    assert my.read("01-Projects/Start.md") == links
    my.run("move", moved, "Hotbed")
    assert my.read("01-Projects/Start.md") == "[[Hotbed]] [[Hotbed|Hotbed]] [a](<Hotbed.md>)"


def test_the_moved_notes_own_links_follow(old):
    old.write("02-Sources/p.png", b"\x89PNG")
    old.append(OLD, "\n![](p.png) [i](../.gitignore) [[#Part]] [[Old note]] [[./p.png]]\n")
    new = old.run("move", OLD, "03-Maps/deep/").path
    assert old.read(new).endswith(
        "![](../../02-Sources/p.png) [i](../../.gitignore) [[#Part]] [[Old note]] "
        "[[../../02-Sources/p.png]]\n"
    )


def test_a_link_to_a_namesake_is_not_captured(my):
    for path in ("02-Sources/a/p.png", "02-Sources/long/p.png"):
        my.write(path, b"\x89PNG")
    my.write("03-Maps/n.md", "![[p.png]]")
    my.run("move", "long/p.png", "03-Maps")
    assert my.read("03-Maps/n.md") == "![[02-Sources/a/p.png]]"
    assert (my / "02-Sources/long").is_dir()


def test_a_project_moves_whole_and_the_queue_follows(queued):
    queued.write(
        "03-Maps/n.md",
        "[[shop-decisions]] [[01-Projects/shop/_feedback/compacted]] [d](../01-Projects/shop/)",
    )
    queued.write("01-Projects/shop/files/.gitkeep", "")
    (queued / "01-Projects/shop/_feedback/_archive").mkdir()
    before = queued.into_git().snapshot()
    assert queued.run("move", "Shop", "Big Store").path == "01-Projects/big-store"
    assert queued.read("03-Maps/n.md") == (
        "[[big-store-decisions]] [[01-Projects/big-store/_feedback/compacted]] [d](../01-Projects/big-store/)"
    )
    assert not (queued / "01-Projects/shop").exists()
    assert (queued / "01-Projects/big-store/_feedback/_archive").is_dir()
    assert queued.rows()[0]["projects"] == ["big-store", "blog"]
    assert (queued.faults(), queued.git("status", "--porcelain")) == ([], "")
    queued.run("undo")
    assert queued.snapshot() == before
    assert not (queued / "01-Projects/big-store").exists()
    queued.run("move", "in-shop", "renamed")
    assert LINKS.replace("in-shop", "renamed") in queued.read(QUEUE)


def test_paths_may_start_from_the_working_folder(old):
    assert Terminal(old / "02-Sources").run("move", "Old note.md", "./sub/x.md").path == "02-Sources/sub/x.md"


@pytest.mark.parametrize("first", ["in-blog.md", "Number #1.md"])
def test_a_note_may_go_back_to_a_name_that_would_be_refused(my, first):
    my.write(first, "Text")
    my.run("move", first, "02-Sources/better.md")
    assert my.run("move", "02-Sources/better.md", first).path == first


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (OLD, "in-shop", "has that name already"),
        (OLD, "01-Projects/shop/_feedback/compacted.md", "exists already"),
        (OLD, "../out.md", "outside the vault"),
        (OLD, "00-Rules/_principles/", "protected"),
        (OLD, ".git/x.md", "git"),
        (OLD, ".hidden", "dot"),
        (OLD, "AGENTS.md/x.md", "protected"),
        (OLD, f"{OLD}/x.md", "is a file"),
        *((OLD, name, "cannot be used") for name in ("a|b", "a#b", "NUL", "a:b", "x" * 300, "a%%b")),
        (OLD, " ", "empty"),
        ("who-i-am", "02-Sources/", "protected"),
        ("shop", "blog", "exists already"),
        ("shop", "01-Projects/shop/inner", "inside"),
        ("02-Sources", "Clips", "vault.toml"),
    ],
)
def test_refusals(old, source, target, message):
    assert message in old.refuses("move", source, target)


def test_a_dry_run_shows_the_move(queued):
    before = queued.snapshot()
    shown = queued.run("move", "in-shop", "renamed", "--dry-run").out
    assert "[[renamed]]" in shown
    assert "in-shop.md -> 01-Projects/shop/_feedback/renamed.md" in shown
    assert queued.snapshot() == before


def test_remove_records_its_reason_and_leaves_no_broken_link(old):
    for number, (text, _) in enumerate(FORMS):
        old.write(f"03-Maps/{number}.md", text)
    old.write("03-Maps/map.canvas", canvas(OLD, "[[Old note|it]]"))
    before = old.into_git().snapshot()
    old.run("remove", "Old note", "--reason", "Out of date: see Kim")
    assert old.read("03-Maps/0.md") == "Old note Old note it"
    assert old.read("03-Maps/3.md") == "a"
    assert [card["text"] for card in json.loads(old.read("03-Maps/map.canvas"))["nodes"]] == [
        "Old note (removed)",
        "it",
    ]
    assert old.read(".trash/Old note.md").endswith('Out of date: see Kim"\n---\n# Part\n\nText ^id\n')
    assert "Reason: Out of date: see Kim" in old.git("log", "-1")
    assert (old.faults(), old.git("status", "--porcelain")) == ([], "")
    old.run("undo")
    assert old.snapshot() == before


def test_remove_overwrites_nothing_in_the_trash(old):
    old.write(".trash/Old note.md", "Earlier")
    assert ".trash/Old note 2.md" in old.run("remove", OLD, "--reason", "x").out
    assert old.read(".trash/Old note.md") == "Earlier"


@pytest.mark.parametrize(
    ("note", "reason", "message"),
    [("in-shop", "x", QUEUE), ("who-i-am", "x", "protected"), ("in-app", " ", "reason")],
)
def test_remove_refusals(queued, note, reason, message):
    assert message in queued.refuses("remove", note, "--reason", reason)


def test_recordings_and_backgrounds_follow_and_leave_no_debris_when_removed(my):
    tags = '<video src="{0}/a.mp4"></video>\n\nA <audio src={0}/a.mp4></audio>\n\n'
    tags += '<video>\n<source src="{0}/a.mp4">\n</video>'
    wall = {"nodes": [{"id": "g", "type": "group", "background": "media/a.mp4", "label": "media/a.mp4"}]}
    my.write("media/a.mp4", b"\0")
    my.write("Tour.md", tags.format("media"))
    my.write("Wall.canvas", json.dumps(wall))
    my.run("move", "media", "assets")
    assert my.read("Tour.md") == tags.format("assets")
    assert my.read("Wall.canvas") == json.dumps(wall).replace("media", "assets", 1)
    my.run("remove", "a.mp4", "--reason", "Too big")
    assert my.read("Tour.md") == "<video></video>\n\nA <audio></audio>\n\n<video>\n\n</video>"
    assert json.loads(my.read("Wall.canvas"))["nodes"] == [wall["nodes"][0] | {"background": ""}]
    assert my.faults() == []


LABELS = [
    ("[[beds/North|North]] [[North#Top|North]]", "[[beds/Kim's|Kim's]] [[Kim's#Top|Kim's]]"),
    ("| a |\n|-|\n| [[North\\|North]] |", "| a |\n|-|\n| [[Kim's\\|Kim's]] |"),
    ("[North](North.md) [North.md](North.md)", "[Kim's](Kim%27s.md) [Kim's.md](Kim%27s.md)"),
    ("---\nup: '[[North|North]]'\n---\n", "---\nup: '[[Kim''s|Kim''s]]'\n---\n"),
    ("[[North|north]] [[North|North bed]]", "[[Kim's|north]] [[Kim's|North bed]]"),
    ("[North]\n\n[North]: North.md", "[North]\n\n[North]: Kim%27s.md"),
    ("[[North|Kim's]] [[NORTH]]", "[[Kim's|Kim's]] [[Kim's]]"),
]


def test_a_label_that_repeats_the_name_follows_and_moving_back_restores_the_users_own(my):
    my.write("beds/North.md", "# Top\n")
    for number, (text, _) in enumerate(LABELS):
        my.write(f"{number}.md", text)
    before = my.snapshot()
    my.run("move", "North", "Kim's")
    assert [my.read(f"{number}.md") for number in range(len(LABELS))] == [text for _, text in LABELS]
    my.append("0.md", " and more")
    my.run("move", "Kim's", "North")
    assert my.snapshot() == before | {"0.md": before["0.md"] + b" and more"}


@pytest.mark.parametrize(
    ("source", "path", "text"),
    [
        ("Kim", "n.md", "```dataview\nLIST FROM [[Kim]]\n```"),
        ("Kim", "n.md", "> ~~~ad-note\n> Ask [her](people/Kim.md)\n> ~~~"),
        ("Kim", "n.md", "Text\nShe is `= [[Kim]].age`."),
        ("Kim", "n.md", "---\nup: [[Kim]]\n---\n"),
        ("people", "n.md", '```dataview\nLIST FROM "people"\n```'),
        ("people", "n.md", "```tasks\npath includes people\n```"),
        ("people", "n.md", "```query\npath:people\n```"),
        ("people", "n.md", 'Text\n<% tp.file.move("/people/" + tp.file.title) %>'),
        ("Kim", "b.base", 'filters:\n  and: [file.hasLink("Kim")]'),
        ("people", "b.base", "filters:\n  and: ['file.inFolder(\"people\")']"),
        ("Kim", "c.canvas", '{"nodes": [\n{"type": "file", "file": "people/Kim.md"'),
        ("people", ".obsidian/templates.json", '{\n"folder": "people"}'),
        ("Kim", ".obsidian/daily-notes.json", '{\n"template": "people/Kim"}'),
        ("people", ".obsidian/plugins/some/data.json", '{\n"folders": ["people/"]}'),
        ("people", "vault.toml", '[guard]\nunprotect = ["people"]'),
    ],
)
def test_what_cannot_follow_is_listed_and_stays(plain_vault, source, path, text):
    vault = Terminal(plain_vault)
    vault.write("people/Kim.md", "A neighbour.")
    vault.write(path, text)
    for flags in (["--dry-run"], []):
        assert f"Change it by hand in: {path}:2." in vault.run("move", source, "others", *flags).err
    assert vault.read(path) == text


def test_a_query_on_a_canvas_is_listed(old):
    old.write("c.canvas", canvas(OLD, "```dataview\nLIST FROM [[Old note]]\n```"))
    assert "by hand in: c.canvas." in old.run("move", OLD, "New").err


def test_what_still_works_or_is_an_example_is_not_listed(my):
    my.write("people/Kim.md", "A neighbour.")
    my.write(
        "n.md",
        '```dataview\nFROM [[Kim]] OR "peoples"\n```\n```md\n[[people/Kim]]\n```\n```py\n"people"\n```',
    )
    my.write("b.base", 'filters: file.hasLink("Kim")')
    my.write(".obsidian/types.json", '{"types": {"people": "multitext"}}')
    my.write(".obsidian/workspace.json", '{"lastOpenFiles": ["people/Kim.md"]}')
    assert "by hand" not in my.run("move", "people", "others").err


def test_accepted_findings_stay_accepted(old):
    old.append(OLD, "[[Yet to write]]")
    old.run("check", "--write-baseline")
    before = old.snapshot()
    new = old.run("move", OLD, "Neuer Käse").path
    assert old.findings() == []
    old.run("move", new, OLD)
    assert old.snapshot() == before
