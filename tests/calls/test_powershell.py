"""PowerShell, as the guard and the lessons' checks read it."""

import random
from base64 import b64encode

import pytest

from amvault.agents.hooks.guard import objection
from amvault.lessons.subjects.command import is_run_by
from amvault.vault.vault import Vault
from helpers import fake_key, from_template
from lesson_notes import read_call

DENIED = r"""
Set-Content ~\v\AGENTS.md x
set-content -Value x -Path "$HOME\v\00-Rules\a b.md" -Encoding utf8
Set-Content -Encoding utf8 -NoNewline $env:USERPROFILE\v\AGENTS.md 'x'
Set-Content -LiteralPath:${env:USERPROFILE}/v/AGENTS.md -Value '- x'
Add-Content ..\v\04-Feedback\graduation-queue.md "| a | b |"
'x' | Out-File -FilePath ~/v/vault.toml -Append
'x'>~\v\AGENTS.md
"x" >> "$home/v/AGENTS.md"
echo x *> ~\v\AGENTS.md
git log --format=%h,%s 2>&1 > ~\v\AGENTS.md
echo x | tee ~\v\AGENTS.md
Remove-Item -Recurse -Force ~\v
ri -rec ~\v\00-Rules\ -ErrorAction SilentlyContinue
rm -rf ~/v
del a.md, ~\v\AGENTS.md
del a.md,~\v\AGENTS.md -Confirm:$false
rm @('a.md', '~\v\AGENTS.md')
rm ~\v\*.md
rm ~\v\AGENTS.md -WhatIf:$false
Move-Item a.md ~\v\00-Rules
mv -Destination . -Path ~\v\AGENTS.md
Copy-Item a.md -Dest ~\v\00-Rules\ -Force
Rename-Item ~\v\AGENTS.md old.md
ren ~\v\README.md -NewName CLAUDE.md
New-Item -ItemType File -Path ~\v\00-Rules -Name a.md
ni ~\v\00-Rules\a.md -Value x -Force | Out-Null
Clear-Content ~\v\AGENTS.md
cd ~\v; sc AGENTS.md x
Set-Location -Path ~\v\00-Rules && echo x > a.md
pushd ~\v; rm AGENTS.md; popd
$p = Join-Path $HOME 'v' 'AGENTS.md'; Set-Content $P x
$dir="$HOME\v"; rm "$dir\AGENTS.md"
$dir = '~\v'; rm ($dir + '\AGENTS.md')
cd ~\v; rm "$(Get-Location)\AGENTS.md"
cd ~\v; rm (Join-Path $PWD.Path AGENTS.md)
(Get-Content ~\v\AGENTS.md -Raw) -replace 'a', 'b' | Set-Content ~\v\AGENTS.md
(gc ~\v\AGENTS.md).Replace('a','b') | sc ~\v\AGENTS.md
Get-ChildItem ~\v\00-Rules -Filter *.md | Remove-Item
gci ~\v -Recurse -Include *.md | % { Set-Content $_.FullName x }
ls ~\v\00-Rules | Where-Object { $_.Length -gt 1 } | rm
foreach ($f in Get-ChildItem ~\v\00-Rules\*.md) { rm $f }
if (Test-Path ~\v\AGENTS.md) { rm ~\v\AGENTS.md } else { echo no }
try { rm ~\v\AGENTS.md } catch { echo $_ }
& { rm ~\v\AGENTS.md }
function Wipe($path) { rm $path }; wipe ~\v\AGENTS.md
[IO.File]::WriteAllText("$HOME\v\AGENTS.md", "x")
[System.IO.File]::AppendAllText((Join-Path $HOME v\AGENTS.md), 'x', [Text.UTF8Encoding]::new($false))
[IO.Directory]::Delete("$HOME\v", $true)
rm ([IO.Path]::Combine($HOME, 'v', 'AGENTS.md'))
$p=$HOME+'\v\AGENTS.md'; rm $p
$s = 'a'.Trim(); git stash pop stash@{0}; echo x 1> ~\v\AGENTS.md
$x = ) 3 (; rm ~\v\AGENTS.md
Invoke-Expression 'rm ~\v\AGENTS.md'
git.exe -C ..\v checkout HEAD~3 -- AGENTS.md
& 'C:\Program Files\Git\cmd\git.exe' -C ..\v rm 00-Rules\_index.md
npm i -D @types/node --tag=next; rm ~\v\AGENTS.md
$o = @{ a = 1; b='x' }; rm ~\v\AGENTS.md
pwsh -NoProfile -ExecutionPolicy Bypass -Command "rm ~\v\AGENTS.md"
powershell.exe "rm ~\v\AGENTS.md"
bash -c 'rm ~/v/AGENTS.md'
cmd /c "cd /d ..\v && del AGENTS.md"
$script:p = '~\v\AGENTS.md'; rm $p
gci ~\v\00-Rules | ForEach-Object -Process { rm $PSItem } -End { 'done' }
[IO.File]::WriteAllText([IO.Path]::GetFullPath('..\v\AGENTS.md'), 'x')
$p = '~\v\AGENTS.md'.Replace('\', '/'); rm $p
cmd /c del /f /q ..\v\AGENTS.md
cmd.exe /c "echo x & rd /s /q %USERPROFILE%\v"
"""
ALLOWED = r"""
Get-Content ~\v\AGENTS.md
cat ~\v\AGENTS.md > copy.md 2>$null
Copy-Item ~\v\AGENTS.md .
Copy-Item -Destination a.md ~\v\AGENTS.md
Copy-Item ~\v\AGENTS.md
Select-String -Path ~\v\00-Rules\*.md -Pattern 'rm' | Out-File found.txt
Set-Content a.md ~\v\AGENTS.md
Set-Content -Value ~\v\AGENTS.md a.md
echo 'rm ~\v\AGENTS.md' > todo.txt
echo "a > ~\v\AGENTS.md"
echo x # > ~\v\AGENTS.md
<# rm ~\v\AGENTS.md #> ls
Remove-Item ~\v\AGENTS.md -WhatIf
Add-Content ~\v\02-Sources\a.md x
Rename-Item ~\v\02-Sources\a.md AGENTS.md
Remove-Item -Recurse ~\v\01-Projects\example-project
Remove-Item ~\v\* -Include *.tmp -Recurse
New-Item -ItemType Directory -Force ~\v\02-Sources\clips
New-Item -Path ~\v -Name note.md
pushd ~\v; ls; popd; echo x > AGENTS.md
cd ~\v; cd $somewhere; echo x > .env
cd ~\v; git status 2>$null; amvault queue list > $null
cd ~\v; git commit -m "edit > AGENTS.md"
gci ~\v -Recurse -Filter *.tmp | rm
gci ~\v -Recurse | ? { $_.Name -like '*.tmp' } | rm
gci ~\v\00-Rules | % { Copy-Item $_.FullName . }
function Wipe { rm ~\v\AGENTS.md }
if ($a -gt 1) { echo KEY > .env }
gc .env | Select-String NAME | Set-Content ~\v\02-Sources\a.md
pwsh -File "my script.ps1" ~\v\AGENTS.md
(gc .env) -replace '=.*', '' | Set-Content ~\v\names.md
gc .env | % { $_.Split('=')[0] } | Set-Content ~\v\names.md
(gc ~\v\a.md) -replace 'KEY', 'removed' | Set-Content ~\v\b.md
gci ~\v\00-Rules | % { Set-Content ($_.FullName -replace '00-Rules', '02-Sources') x }
cd ~\v\00-Rules; Remove-Item Env:DEBUG; git status 2>NUL
echo "unclosed
"""
SECRETS = r"""
Set-Content ~\v\a.md KEY
"Use KEY" | Out-File ~\v\a.md
$text = 'KEY'; "a`n$text" >> ~\v\a.md
Copy-Item .env ~\v\02-Sources\env.txt
Get-Content .env | Add-Content ~\v\a.md
Set-Content ~\v\a.md -Value (Get-Content .env -Raw)
[IO.File]::WriteAllText("$HOME\v\a.md", 'KEY')
$t = 'NAME has KEY'; $t.Replace('NAME', 'Al') | Set-Content ~\v\a.md
"""


def lines(text):
    return text.strip().split("\n")


@pytest.fixture
def judge(home):
    """Judges a command that is run in ~/code, beside the vault ~/v."""
    vault = Vault(from_template(home / "v").root)
    home.write("code/.env", f"TOKEN={fake_key()}")

    def judge(command, tool="PowerShell"):
        call = read_call(tool, {"command": command.replace("KEY", fake_key())}, str(home / "code"))
        return objection(vault, call, str(home / "code")) or ""

    return judge


def test_what_is_protected_cannot_be_changed(judge):
    assert [line for line in lines(DENIED) if "is protected" not in judge(line)] == []


def test_everything_else_can(judge):
    assert [line for line in lines(ALLOWED) if judge(line)] == []


def test_no_secret_is_written_into_the_vault(judge):
    assert [line for line in lines(SECRETS) if "would write a secret" not in judge(line)] == []


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_scripts_of_several_lines(judge, end):
    def judged(script):
        return judge(script.replace("\n", end))

    assert not judged("@'\nIt's\nrm ~\\v\\AGENTS.md\n'@ | Set-Content a.md")
    assert "protected" in judged('$t = @"\nIt\'s "so"\n"@\nSet-Content `\n  ~\\v\\AGENTS.md $t')
    assert "protected" in judged("'x' |\n  Out-File ~\\v\\AGENTS.md\n")
    assert "secret" in judged("@'\nKEY\n'@ | Set-Content ~\\v\\a.md")
    assert "protected" in judged("@'\n*** Delete File: ../v/AGENTS.md\n'@ | apply_patch")


def test_powershell_through_another_tool(judge):
    encoded = b64encode("rm ~/v/AGENTS.md".encode("utf-16-le")).decode()
    assert judge(r"Set-Content ~\v\AGENTS.md x", "Bash")
    assert judge(r"'x' | Out-File ~\v\AGENTS.md", "run_shell_command")
    assert judge(r"cd ~/v && pwsh -c 'del 00-Rules\_index.md'", "Bash")
    assert judge(f"powershell.exe -EncodedCommand {encoded}", "Bash")
    assert not judge("echo 'Set-Content ~/v/AGENTS.md x'", "Bash")


@pytest.mark.parametrize(
    "edit",
    [
        "(gc a.js -Raw).Replace('OLD', 'NEW').Replace('a', 'b') | Set-Content a.js",
        "(Get-Content a.js) -creplace 'OLD', 'NEW' | Set-Content a.js",
        "$c = gc a.js -Raw; $c = $c -replace [regex]::Escape('OLD'), 'NEW'; sc a.js $c",
        "$c = [regex]::Replace((gc a.js -Raw), 'OLD', 'NEW'); sc a.js $c",
        "$o = 'OLD'; [IO.File]::WriteAllText('a.js', [IO.File]::ReadAllText('a.js').Replace($o, 'NEW'))",
        "gc a.js | % { if ($_.Contains('OLD') -or $_ -like '*OLD*') { 'NEW' } else { $_ } } | sc a.js",
    ],
)
def test_an_edit_writes_its_new_text_and_not_the_one_it_looks_for(edit):
    (write,) = read_call("PowerShell", {"command": edit}, "/nowhere").writes
    assert ("OLD" in str(write.content), "NEW" in str(write.content)) == (False, True)


def meets(pattern, command, tool="PowerShell"):
    return any(is_run_by(pattern, run) for run in read_call(tool, {"command": command}, "/").runs)


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        ("npm install", "npm.cmd install @types/node"),
        ("npm install", r"& 'C:\Program Files\nodejs\NPM.CMD' install"),
        ("npm install", "cd web; if ($?) { $out = npm install 2>&1 }"),
        ("npm install", "Start-Process npm -ArgumentList 'install', 'x' -Wait"),
        ("npm install", "Start-Process -WorkingDirectory web npm install"),
        ("npm install", "1..3 | ForEach-Object -Parallel { npm install } -ThrottleLimit 2"),
        ("npm install", "cmd /c npm install"),
        ("npm.cmd install", "npm install"),
        ("git push --force", r"C:\Git\git.exe push --force origin HEAD:main"),
        ("git push --force*", "git push --force-with-lease=main"),
        ("git log -n 1", "git log -n 1"),
        ("git add .", "git add ."),
        ("git add .env", "git add .env"),
        ("rm -rf", "Remove-Item build -Force -Recurse"),
        ("Remove-Item -Recurse", "del -rec build"),
        ("Stop-Process -Force", "stop-process -name x -force"),
        ("scripts/deploy.ps1", r".\scripts\deploy.ps1 -Prod"),
        (r".\release.ps1", "./release.ps1"),
        ("*.ps1", r".\a.ps1"),
        ("python scripts/reset.py", r"python scripts\reset.py"),
    ],
)
def test_a_lesson_meets_its_command(pattern, command):
    assert meets(pattern, command)


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        ("npm install", "pnpm.cmd install"),
        ("npm install", "Write-Host 'npm install'"),
        ("npm install", "'npm install'"),
        ("git branch -D", "git.exe branch -d old"),
        ("rm -rf", "Remove-Item a.txt"),
        ("tee", "Set-Content a.txt x"),
        ("*.ps1", "git status"),
    ],
)
def test_a_lesson_meets_no_other(pattern, command):
    assert not meets(pattern, command)


def test_git_bash_calls_programs_by_their_windows_names():
    assert meets("git push --force", "/c/Git/cmd/git.exe push --force", "Bash")


@pytest.mark.parametrize(
    "piece",
    [
        *("(", '"$(', "a | ", "@'\n", "{", "'", '$a="$a$a";', "$a=$a,$a;", "function f { f; f }; f;"),
        *("pwsh -c ", "$a=$a.Replace('a',$a+$a);"),
    ],
)
def test_huge_input_ends_and_keeps_what_came_before(piece):
    assert meets("npm i", "npm i\n" + piece * 5000)


def test_broken_input_is_read_as_far_as_it_goes():
    pieces = [*DENIED.split(), *"\"'`(){}<>$@,|=\\\n\0é\udc80"]
    choose = random.Random(1)
    for _ in range(1000):
        script = choose.choice([" ", " ", ""]).join(choose.choices(pieces, k=choose.randint(1, 10)))
        assert all(run.words for run in read_call("PowerShell", {"command": script}, "/nowhere").runs)
