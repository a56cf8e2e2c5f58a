# Tests the toolkit itself. It runs only in the template repository, never in a vault made from it.
name: toolkit
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    if: github.event.repository.is_template
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run
