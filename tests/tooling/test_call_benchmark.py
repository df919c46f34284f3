"""The table of timed calls keeps up with the docs."""

import re
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
# Each table of conversions, containers, lifetimes or operators, by its page and its header.
TABLES = [
    ("cpp-to-python.md", "## Values", "| C++ | Python |"),
    ("cpp-to-python.md", "## Calls", "| Parameter | Argument |"),
    ("cpp-to-python.md", "## Operators", "| C++ | Python |"),
    ("containers.md", "## Without a name", "| C++ | As an argument | As a result |"),
    ("containers.md", "## With a name", "| Shape | Constructors | Accessors | Protocol |"),
    ("lifetimes.md", "# Lifetimes", "| When | Then |"),
    ("lifetimes.md", "## Who owns an object", "| How Python got it | Owner |"),
]
COVERED = {
    row for entry in yaml.safe_load((ROOT / "benchmarks/inputs/calls.yaml").read_text()) for row in entry["covers"]
}


def first_cells(page, section, header):
    text = (ROOT / "docs" / page).read_text()
    start = text.index(header, text.index(section))
    return set(re.findall(r"^\| (.*?) \|", text[start : text.index("\n\n", start)], re.MULTILINE)[1:])


@pytest.mark.parametrize(("page", "section", "header"), TABLES)
def test_each_documented_row_is_timed(page, section, header):
    rows = first_cells(page, section, header)
    assert rows
    assert rows - COVERED == set()


def test_the_table_covers_only_rows_that_exist():
    assert COVERED - set().union(*(first_cells(*table) for table in TABLES)) == set()
