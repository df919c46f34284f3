"""Runs the examples of the README and of docs/, a page at a time, in an empty folder.

A block marked `file=NAME` is written to that file. A `console` block's `$` lines are run, and must print what follows
them, with `...` for any text. A `pycon` block is a doctest, with `build/` on the path. Other blocks are only shown.
"""

import doctest
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def has_examples(page: Path) -> bool:
    return any(language in ("console", "pycon") for language, _, _ in BLOCK.findall(page.read_text()))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, sandbox):
    session = []  # the `pycon` blocks since the last command, which share an interpreter

    def run_session():
        if session:
            sandbox.write({"session.txt": "\n".join(session)})
            options = ("-o", "ELLIPSIS", "-o", "NORMALIZE_WHITESPACE")
            sandbox.run(sys.executable, "-m", "doctest", *options, "session.txt", PYTHONPATH="build")
            session.clear()

    for language, name, text in BLOCK.findall(page.read_text()):
        if name:
            sandbox.write({name: text})
        elif language == "pycon":
            session.append(text)
        elif language == "console":
            run_session()
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                # A command whose output is shown may fail, as `check` does; one without must succeed.
                said = sandbox.run("bash", "-c", f"({command}\n) 2>&1" + " || true" * bool(expected))
                assert not expected or doctest.OutputChecker().check_output(expected, said, OPTIONS), said
    run_session()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
