name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0  # a test builds a module with the previous release
      - uses: actions/setup-python@v6
        with:
          python-version: '3.11'
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
