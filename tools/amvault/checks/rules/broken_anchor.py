"""A link leads to a note that exists, but the note has no heading or block like the part after the `#`.

Capitals and most punctuation do not matter. A Markdown link may also use GitHub's spelling of the
heading, or lead to an HTML anchor such as `<a name="depth">` or `<h2>Depth</h2>`. Links to a place
in another kind of file, such as a page of a PDF, are not scanned.

Correct the part after the `#`, or remove it.
"""

from collections.abc import Iterator
from functools import cache

from amvault.base.markdown.document import Document
from amvault.base.markdown.links import has_anchor, html_anchors
from amvault.base.paths import is_hidden, is_note, stem
from amvault.base.text import fold, one_line
from amvault.checks.finding import Finding
from amvault.checks.inputs import Survey

SEVERITY = "warning"


def check(survey: Survey) -> Iterator[Finding]:
    # Few links need these anchors, so the cache does not keep them and the note is read again.
    anchors_in = cache(lambda path: html_anchors(Document(path, survey.text(path))))
    for link in survey.doubtful_links:
        if not link.target or not is_note(link.target) or is_hidden(link.target):
            continue
        if (facts := survey.facts.get(link.target)) is None:
            continue
        if has_anchor(link.anchor, link.style, survey.headings(link.target), facts.get("blocks", [])):
            continue
        if link.style == "markdown" and fold(link.anchor) in anchors_in(link.target):
            continue
        missing = "block" if link.anchor.startswith("^") else "heading"
        message = (
            f'the note {stem(link.target)} has no {missing} "{one_line(link.anchor, 150)}". '
            "Correct the part of the link after the #"
        )
        yield Finding(link.source, message, link.line, link.column, fold(f"{link.name}#{link.anchor}"))
