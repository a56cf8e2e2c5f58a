"""Draws the README's picture from the toolkit's real output: `python tests/picture.py`."""

import os
import shlex
import subprocess
import tempfile
import textwrap
from html import escape

from helpers import AMVAULT, REPOSITORY, from_template, home_variables

PATH = "docs/toolkit-at-work.svg"
FEEDBACK = "01-Projects/newsletter/_feedback"
NOTES = {
    f"{FEEDBACK}/no-delve.md": '---\nnever_write: delve\n---\n# Never write "delve"\nWrite "explore".\n',
    f"{FEEDBACK}/Use British spelling.md": "# Use British spelling\n",
    "02-Sources/Printer.md": "See [[Price list]].\n\n" + "Password: " + "Xk9" + "vQ2!mzL7\n",
}
COMMANDS = [
    "lessons -p newsletter",
    'lessons -p newsletter --edit 01-Projects/newsletter/may.md --write "Let us delve in"',
    "check 02-Sources/Printer.md",
]
COLUMNS, LINE_HEIGHT, LETTER_WIDTH, MARGIN = 110, 20, 8.5, 20


def transcript(scratch):
    vault = from_template(os.path.join(scratch, "my-vault"))

    def run(command):
        environment = {**os.environ, **home_variables(scratch)}
        words = [*AMVAULT, *shlex.split(command), "--vault", str(vault)]
        return subprocess.run(words, cwd=vault, env=environment, capture_output=True, encoding="utf-8").stdout

    run("new project Newsletter")
    for path, text in NOTES.items():
        vault.write(path, text)
    return [(command, run(command)) for command in COMMANDS]


def drawn(scratch):
    lines = []
    for command, printed in transcript(scratch):
        lines += [("#8be9a8", f"$ python3 tools/run.py {command}")]
        lines += [("#e6e6e6", line) for line in printed.splitlines()] + [("#e6e6e6", " ")]
    rows = [
        (colour, row)
        for colour, line in lines[:-1]
        for row in textwrap.wrap(line, COLUMNS, subsequent_indent="    ") or [""]
    ]
    texts = [
        f'<text x="{MARGIN}" y="{MARGIN + LINE_HEIGHT * number}" fill="{colour}">{escape(row)}</text>'
        for number, (colour, row) in enumerate(rows, 1)
        if row
    ]
    width, height = 2 * MARGIN + round(COLUMNS * LETTER_WIDTH), 3 * MARGIN + LINE_HEIGHT * len(rows)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" xml:space="preserve" '
        'font-family="Menlo, Consolas, monospace" font-size="14" style="white-space: pre">'
    )
    background = f'<rect width="{width}" height="{height}" rx="8" fill="#1e2127"/>'
    return "\n".join([opening, background, *texts, "</svg>\n"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (REPOSITORY / PATH).write_text(drawn(folder), "utf-8", newline="\n")
