"""The table as people leave it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amvault.lessons.queue_table import load_queue, read_status
from amvault.queue import principles
from amvault.queue import rows as queue
from amvault.vault.vault import Vault
from amvault.write.transaction.change import Change
from terminal import EVIDENCE, HEADER, LINKS, QUEUE

ROW = f"| Be brief | {LINKS} | approved | be-brief |\n"
TABLES = {
    "padded": f"| Rule  | Evidence | Status |\n| :- | :-: | -: |\n| Be brief   |  {LINKS}  | approved   |",
    "reordered": f"| **Status** | By | Evidence | Rule |\n|-|-|-|-|\n| approved | K | {LINKS} | Be brief |\n",
    "no outer pipes": f"Rule | Evidence | Status\n--- | --- | ---\nBe brief | {LINKS} | approved\n",
    "crlf": (HEADER + ROW).replace("\n", "\r\n"),
    "byte order mark": "\ufeff" + HEADER + ROW,
    "aliases": HEADER + "| Be brief | [[in-shop\\|one]]<br>[[in-blog#Hasty release|two]] | approved | |\n",
    "markdown links": HEADER
    + "| Be brief | [a](../01-Projects/shop/_feedback/in-shop.md) [b](in-blog.md) | approved |\n",
    "another table first": f"| Word | Status |\n|-|-|\n| x | approved |\n\n{HEADER}{ROW}",
    "in a second table": f"{HEADER}\n## Later\n\n{HEADER}{ROW}",
    "an example in code": f"```\n{HEADER}| No | | approved |\n```\n\n{HEADER}{ROW}",
    "one in a comment": f"%%\n{HEADER}| No | | approved |\n%%\n\n{HEADER}{ROW}",
    "in a callout": "> [!note]\n" + "".join(f"> {line}\n" for line in (HEADER + ROW).splitlines()),
    "over the sample": HEADER + ROW.replace("be-brief", "sample"),
    "an empty row": f"{HEADER}|  |  |  |  |\n{ROW}",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_the_row_is_found_and_only_its_status_changes(my, text):
    my.write(QUEUE, text)
    assert [(row["id"], row["projects"]) for row in my.rows()] == [("be-brief", ["blog", "shop"])]
    my.run("queue", "graduate")
    above, _, below = text.rpartition("approved")
    assert my.read(QUEUE) == f"{above}graduated{below}"
    my.run("queue", "add", "Be kind", *EVIDENCE)
    assert {row["id"]: row["count"] for row in my.rows()} == {"be-brief": 2, "be-kind": 2}
    assert my.faults() == []


@pytest.mark.parametrize(
    "cell",
    [
        *("Approved", "APPROVED.", "**approved**", "`approved`", "==approved==", "✅ approved", "✔️Approved"),
        *("[x] approved", "- [x] approved", "approved 2026-03-01", "approved by Kim (2026-03-01)"),
    ],
)
def test_approved(cell):
    assert read_status(cell) == "approved"


@pytest.mark.parametrize(
    "cell",
    [
        *("not approved", "unapproved", "approved?", "~~approved~~", "[ ] approved", "❌ approved", "", "✅"),
        *("approved, then rejected", "to be approved", "approved if Kim agrees", "watching (not approved)"),
    ],
)
def test_not_approved(cell):
    assert read_status(cell) != "approved"


def test_an_unreadable_row_is_reported_and_left_alone(my):
    odd = f"| a | b | {LINKS} | approved | x |\n| lonely |\n"
    stray = f"\n| Cut off | {LINKS} | approved |\n"
    my.write(QUEUE, HEADER + odd + ROW + stray)
    told = my.run("queue", "graduate").err
    assert [line.split(": ")[0] for line in told.splitlines()[:3]] == [
        f"{QUEUE}:{line}" for line in (3, 4, 7)
    ]
    assert my.read(QUEUE) == HEADER + odd + ROW.replace("approved", "graduated") + stray


def test_an_approved_sample_row_does_not_graduate(my):
    my.write(QUEUE, my.read(QUEUE).replace("watching (new) | sample", "approved | sample"))
    assert my.run("queue", "graduate", "--json").json["principles"] == []


def test_two_rows_with_one_id_are_not_guessed_between(my):
    my.write(
        QUEUE, HEADER + "".join(f"| {rule} | {LINKS} | approved | same |\n" for rule in ("One", "Other"))
    )
    assert "lines 3 and 4" in my.refuses("queue", "graduate")


WORDS = st.lists(
    st.sampled_from(["word", "é", "語", "\\|", "**b**", "`c`", "[[in-app\\|x]]", "\u00a0-"]), max_size=3
)
PADDING = st.sampled_from(["", " ", "    ", "\t"])
PROSE = st.sampled_from(
    ["", "# Title\n\n", "a | b  \n\n\n", "| x | y |\n|-|-|\n| 1 | 2 |\n\n", "\udcff é\n\n"]
)


@st.composite
def queue_files(draw):
    """The file's lines, and the index of each row among them."""
    names = draw(
        st.permutations(
            ["Rule", "Evidence", "Status", *draw(st.sets(st.sampled_from(["Id", "Note"])).map(sorted))]
        )
    )
    edge = draw(st.sampled_from(["|", ""]))

    def line(cells):
        return edge + "|".join(draw(PADDING) + cell + draw(PADDING) for cell in cells).lstrip(" \t") + edge

    lines = [*draw(PROSE).split("\n")[:-1], line(names), line(["---"] * len(names))]
    first = len(lines)
    for number in range(draw(st.integers(1, 4))):
        cells = {"Rule": " ".join([f"Rule {number}", *draw(WORDS)]), "Evidence": LINKS, "Id": f"r{number}"}
        cells |= {
            "Status": draw(st.sampled_from(["approved", "✅ **Approved**"])),
            "Note": " ".join(["n", *draw(WORDS)]),
        }
        lines.append(line([cells[name] for name in names]))
    rows = range(first, len(lines))
    return lines + draw(st.sampled_from([[], [""], ["", *draw(PROSE).split("\n")]])), rows


def test_every_byte_outside_the_touched_row_stays(my):
    @settings(max_examples=150)
    @given(queue_files(), st.sampled_from(["add", "bump", "reject", "graduate", "retire"]), st.data())
    def check(file, operation, data):
        lines, rows = file
        newline, mark = data.draw(st.sampled_from(["\n", "\r\n"])), data.draw(st.sampled_from(["", "\ufeff"]))
        before = (mark + newline.join(lines)).encode(errors="surrogateescape")
        my.write(QUEUE, before)
        change = Change(Vault(my.root), "test")
        touched = data.draw(st.sampled_from(rows))
        row = load_queue(change).rows[rows.index(touched)]
        if operation == "add":
            queue.add(change, "New | rule", ["in-shop", "in-blog"])
        elif operation == "bump":
            queue.bump(change, row.id, ["in-app"])
        elif operation == "reject":
            queue.decide(change, [row], "rejected")
        else:
            principles.graduate(change, row.id)
            if operation == "retire":
                principles.retire(change, row.id)
        old, new = (each.split(newline.encode()) for each in (before, change.data(QUEUE)))
        if operation == "add":
            assert b"New \\| rule" in new.pop(rows.stop)
        else:
            assert old.pop(touched) != new.pop(touched)
        assert new == old

    check()
