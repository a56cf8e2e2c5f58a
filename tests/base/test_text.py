import pytest
from hypothesis import given
from hypothesis import strategies as st

from amvault.base.text import decode

LINES = st.lists(st.tuples(st.sampled_from(["a", "b", "é", " "]), st.sampled_from(["\n", "\r\n", "\r"])))


@given(LINES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_text_has_line_feeds_and_is_written_back_as_it_was(lines, encoding):
    data = "".join(line + end for line, end in lines).encode(encoding)
    file = decode(data)
    assert file.text == "".join(f"{line}\n" for line, _ in lines)
    assert file.encode(file.text) == data


@given(st.binary())
def test_any_bytes_are_read(data):
    assert "\r" not in decode(b"\xff\xfe" + data).text + decode(data).text


@pytest.mark.parametrize(
    ("new", "written"),
    [
        ("one\nTWO\nthree\n", b"one\r\nTWO\nthree\r\n"),
        ("zero\none\ntwo\nthree\n", b"zero\r\none\r\ntwo\nthree\r\n"),
        ("two\nthree", b"two\nthree"),
    ],
)
def test_in_a_file_with_mixed_line_ends_each_line_keeps_its_own(new, written):
    assert decode(b"one\r\ntwo\nthree\r\n").encode(new) == written
