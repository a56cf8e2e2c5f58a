"""Links, hints and template folders as real vaults have them."""

import json

import pytest

from amvault.base.markdown.links import Resolver
from amvault.checks import runner
from amvault.vault.vault import Vault
from checking import fill

SPACES = [" ", "\xa0", "\u202f"]


def check(folder):
    return runner.run(Vault(folder.root), cached=False).findings


@pytest.mark.parametrize("on_disk", SPACES)
@pytest.mark.parametrize("written", SPACES)
def test_a_no_break_space_is_a_space(folder, on_disk, written):
    forms = ["[[Cold frame#Top lid]]", "![[My shed/9 AM.png]]", "[a](<./9 AM.png>)", "[b](<../My shed>)"]
    links = "\n".join(forms).replace(" ", written)
    files = {"Cold frame.md": f"# Top{on_disk}lid", "My shed/9 AM.png": "", "My shed/Start.md": links}
    fill(folder, {path.replace(" ", on_disk): text for path, text in files.items()})
    assert check(folder) == []


def test_names_that_differ_only_in_their_spaces_stay_apart():
    resolver = Resolver(f"a{space}b.md" for space in SPACES)
    for space in SPACES:
        assert resolver.resolve("Start.md", f"a{space}b") == f"a{space}b.md"


@pytest.mark.parametrize(
    ("line", "is_id"),
    [
        ("如下：^a1", True),
        ("終わり。^a1", True),
        ("堆肥^a1", True),
        ("Done.^a1", True),
        ("x^a1", False),
        ("\\^a1", False),
    ],
)
def test_a_block_id_needs_no_space_after_punctuation(folder, line, is_id):
    fill(folder, {"Note.md": f"{line}\n\n[[#^a1]]\n"})
    assert [finding.rule for finding in check(folder)] == ([] if is_id else ["broken-anchor"])


@pytest.mark.parametrize(
    ("link", "note", "is_hinted"),
    [
        ("2031-03-05", "2031-03-04", False),
        ("20310305", "20310304", False),
        ("2031-W11", "2031-W10", False),
        ("04.05.2031", "05.04.2031", False),
        ("2031年3月5日", "2031年3月4日", False),
        ("May 4th, 2031", "March 4th, 2031", False),
        ("Juni 2031", "Juli 2031", False),
        ("Standup 2031-03-05", "Standup 2031-03-04", False),
        ("Chapter 5", "Chapter 4", False),
        ("2031-3-4", "2031-03-04", True),
        ("Stanup 2031-03-04", "Standup 2031-03-04", True),
        ("Chaptr 4", "Chapter 4", True),
    ],
)
def test_a_hint_names_no_other_date_or_number(folder, link, note, is_hinted):
    fill(folder, {f"{note}.md": f"[[{link}]]\n"})
    [finding] = check(folder)
    hint = f"Did you mean [[{note}]]?" if is_hinted else "Create that note or file, or correct the link"
    assert finding.message.endswith(hint)


@pytest.mark.parametrize(
    ("settings", "reported"),
    [
        (json.dumps({"templates_folder": "/Meta/Forms/"}), ["Day.md"]),
        *(
            (text, ["Day.md", "Meta/Forms/Day 2.md"])
            for text in ("{", "[]", '{"templates_folder": "/"}', '{"templates_folder": null}')
        ),
    ],
)
def test_templaters_folder_holds_templates_beside_obsidians(folder, settings, reported):
    fill(
        folder,
        dict.fromkeys(
            ["Day.md", "Meta/Forms/Day 2.md", "Core/Day 3.md"], "---\nday: <% tp.date.now() %>\n---\n"
        ),
    )
    folder.write(".obsidian/templates.json", json.dumps({"folder": "Core"}))
    folder.write(".obsidian/plugins/templater-obsidian/data.json", settings)
    assert [finding.path for finding in check(folder)] == reported


@pytest.mark.parametrize(
    ("html", "anchor", "is_found"),
    [
        ('<a name="sow_depth"></a>Sow deep.', "sow_depth", True),
        ("Sow <span class='x' id='Depth'>deep</span>.", "Depth", True),
        ("<A NAME=depth></A>", "depth", True),
        ('## Sowing <a id="depth"></a>', "depth", True),
        ('<div\n  id="größe">\n</div>', "gr%C3%B6%C3%9Fe", True),
        ("<h2>Hand tools</h2>", "hand-tools", True),
        ('<h3 align="center">\n  <b>Pots</b> &amp; trays\n</h3>', "pots--trays", True),
        ('<h2 id="tools">Hand tools</h2>', "tools", True),
        ('<h2><a name="tools"></a>Hand tools</h2>', "tools", True),
        ("## Tools\n\n<h2>Tools</h2>", "tools-1", True),
        ("Text.", "top", True),
        ('<a name="depth"></a>', "width", False),
        ('<a data-id="depth"></a>', "depth", False),
        ("<p>Hand tools</p>", "hand-tools", False),
        ('```html\n<a name="depth"></a>\n```', "depth", False),
        ('Write `<a name="depth">` there.', "depth", False),
        ('<!-- <a name="depth"></a> -->', "depth", False),
    ],
)
def test_a_markdown_link_may_lead_to_an_html_anchor(folder, html, anchor, is_found):
    fill(folder, {"Note.md": f"[a](#{anchor})\n\n{html}\n", "Other.md": f"[b](Note.md#{anchor})\n"})
    assert [finding.rule for finding in check(folder)] == ([] if is_found else ["broken-anchor"] * 2)


def test_a_wikilink_does_not_lead_to_an_html_anchor(folder):
    fill(folder, {"Note.md": '[[#depth]]\n\n<a name="depth"></a>\n'})
    assert [finding.rule for finding in check(folder)] == ["broken-anchor"]
