import random
from pathlib import Path

import pytest

from amvault.calls.shell_script import Script
from amvault.calls.tool_call import ToolCall

FORMS = r"""
a && npm i || b; c
a | npm i 2>&1 | b
for x in i; do npm "$x"; done
while a; do (npm i); done
case $x in a) npm i;; esac
echo "$(npm i)"
diff <(npm i) a
x=`npm i`
[[ -n $(npm i) ]]
sudo -u me -E env -u A B=1 npm i
CI=1 timeout -k 5 3m nice -n 5 npm i
time npm i
echo i | xargs -n 1 npm
find . -exec npm i \;
eval 'npm' "i"
bash -euo pipefail -c 'npm i'
run='npm i'; $run
f() { npm "$1"; }; f i
! \npm >log i
"""


def calls(script):
    return [call.words for call in ToolCall(Script(script, "/nowhere").steps).runs]


@pytest.mark.parametrize("script", FORMS.strip().split("\n"))
def test_a_call_is_found_wherever_it_stands(script):
    assert ["npm", "i"] in calls(script)


@pytest.mark.parametrize("script", ["echo 'npm i'", "a # npm i", "command -v npm i", "cat <<E\nnpm i\nE"])
def test_text_is_no_call(script):
    assert len(calls(script)) == 1


def test_here_documents():
    assert ["npm", "i"] in calls("cat <<E >a; npm i\nx\nE")
    assert ["npm", "i"] in calls("bash <<'E'\nnpm i\nE")
    assert ["npm", "i"] in calls("cat <<E\n$(npm i)\nE")
    message = "It's 5\" (wide\n\n$(npm i)"
    assert calls(f"git commit -m \"$(cat <<'E'\n{message}\nE\n)\"") == [
        ["cat"],
        ["git", "commit", "-m", message],
    ]


def test_each_call_has_its_folder():
    script = Script("(cd a; x); cd b && y", "/top")
    assert [Path(call.folder).as_posix() for call in ToolCall(script.steps).runs if call.program != "cd"] == [
        "/top/a",
        "/top/b",
    ]


@pytest.mark.parametrize(
    "piece",
    [
        "(",
        '"$(',
        "a && ",
        "a | ",
        "cat <<E\n",
        "${",
        "sudo ",
        "A=x$A$A;",
        "for a in 1 2 3; do ",
        "f() { f; f; }; f;",
    ],
)
def test_huge_input_ends_and_keeps_what_came_before(piece):
    assert calls("npm i\n" + piece * 5000)[0] == ["npm", "i"]


@pytest.mark.parametrize("piece", [")", "a | "])
def test_a_flood_that_is_slow_to_parse_ends(piece):
    assert calls("npm i\n" + piece * 10_000)[0] == ["npm", "i"]


def test_long_text_beyond_ascii_stays_whole():
    assert calls(f"echo {'é語' * 500} '{'語' * 500}'") == [["echo", "é語" * 500, "語" * 500]]


def test_broken_input_is_read_as_far_as_it_goes():
    pieces = [*FORMS.split(), *"\"'`(){}<>$\\\n\0é\udc80", "<<", "${", "git", "checkout", "rm", "{,}", "cd"]
    choose = random.Random(1)
    for _ in range(1000):
        script = choose.choice([" ", " ", ""]).join(choose.choices(pieces, k=choose.randint(1, 12)))
        assert all(calls(script))
