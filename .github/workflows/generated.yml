# Keeps generated/ current: a pull request is checked, and main is regenerated.
name: Generated bindings
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: write
concurrency: generated-${{ github.ref }}
jobs:
  generated:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: pip install --no-deps torch==2.13.0 tensorflow-cpu==2.22.1
      - uses: ./
        with:
          mode: ${{ github.event_name == 'push' && 'commit' || 'check' }}
          presets: |
            torch
            torch_cuda
            tensorflow
