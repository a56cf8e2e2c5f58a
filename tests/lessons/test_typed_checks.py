"""A check as people and agents type it either stops its call, or is reported."""

import pytest

from lesson_notes import Agent

COMMANDS = [
    "npm install,yarn add",
    "npm install;yarn add",
    "npm install / yarn add",
    "npm install | yarn add",
    "npm install and yarn add",
    "npm install && yarn add",
    "\n  npm install\n  yarn add",
    "|\n  npm install\n  yarn add",
    "Bash(npm install:*)",
    "Bash(npm install *)",
    "npm install [package]",
    "npm install {name}",
    "npm install...",
    "\n  - npm install: use pnpm",
    "\n  npm install: use pnpm",
    "npm install (use pnpm)",
    "npm install.",
    "Npm Install",
    "NPM install",
    "never npm install",
    "Do not run npm install",
    "run npm install",
    "'\"npm install\"'",
    "'[\"npm install\"]'",
    "/npm install/",
    "^npm install",
    "npm (install|i)",
    "npm|yarn",
    "'Regex: npm install'",
    "regexp:npm i",
    "npm install -> pnpm",
    "'`npm install`'",
    "$ npm install",
    "npm install *",
    "[npm install]",
    "'- npm install'",
    "npm install > /dev/null",
    "$(npm install)",
    "npm  install",
]
FILES = [
    "dist/,build/",
    "dist/ build/",
    "dist/; build/",
    "dist/ and build/",
    "dist/|build/",
    "./dist",
    "dist/**",
    "/dist/",
    "the dist folder",
    "dist (generated)",
    "Edit(dist/**)",
    "'\"dist/\"'",
    "dist\\\\a.js",
    ".js",
    "regex:dist/.*",
    "~/dist",
    "'{dist,build}/'",
    "\n  - dist/: generated",
    "<repo>/dist",
    "REPO/dist",
]
TEXTS = [
    "debugger, console",
    "|\n  console.log",
    "|\n  debugger\n  console.log",
    "\n  - debugger\n  - Co-Authored-By:",
    "console\\.log",
    "console.log(...)",
    "\\bconsole\\b",
    "console.log\nnever_write_in: .js",
    "console.log\nnever_write_in: '*.js, *.ts'",
]
NOTES = [
    "checks:\n  never_run: npm install",
    "never_run: npm install\nsuperseded_by: no",
    "Never-Run: npm install",
    "neverRun: npm install",
    "never_runs: npm install",
    "never_run: npm install\non_branch: main, master",
    "never_run: npm install\nunless: the human asks",
    "never_run: npm install\ndue: 2026-03-04",
    "never_run: npm install\nunless:\nstops:\non_branch:",
    "never_run: npm install\non_branch: '!release'",
]
FORMS = [f"never_run: {form}" for form in COMMANDS] + [f"never_edit: {form}" for form in FILES]
FORMS += [f"never_write: {form}" for form in TEXTS] + NOTES


@pytest.mark.parametrize("form", FORMS)
def test_it_works_or_is_reported(my, repo, form):
    properties = form.replace("REPO", repo.root.as_posix())
    path = my.write("01-Projects/shop/_feedback/typed.md", f"---\n{properties}\n---\n# A lesson\n")
    agent = Agent(my, repo)
    written = agent.calls("Write", file_path="dist/a.js", content="console.log(1) // Co-Authored-By: T")[0]
    assert "deny" in (agent.runs("npm install zod"), written) or path in [
        found["path"] for found in my.faults()
    ]


@pytest.mark.parametrize(
    "pattern",
    [
        "rm -rf /",
        "git add .",
        "git checkout -- .",
        "docker run --rm -v /:/host",
        "git commit -m 'wip, later'",
        "npm run test:e2e",
        "kubectl delete ns/prod",
        "go test ./...",
        "find . -delete",
        "psql -c 'DROP TABLE a;'",
        "RAILS_ENV=production rails db:drop",
        "git push origin :main",
        "cd ..",
        "npm install yarn",
        "pip install a,b",
        "curl https://example.com/a?b=c",
        "git commit *Co-Authored-By:*",
        "Remove-Item -Recurse",
        "aws s3 rm s3://a",
        "git stash drop stash@{0}",
        "pip install .[dev]",
        "git reset --hard HEAD^",
        "make -j8",
        "git log A..B",
    ],
)
def test_a_real_command_is_no_false_alarm_and_stops_itself(my, repo, pattern):
    my.run("new", "feedback", "Not this", "-p", "shop", "--never-run", pattern)
    assert Agent(my, repo).runs(pattern.replace("*", "x")) == "deny"
