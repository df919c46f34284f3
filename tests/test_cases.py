"""Each folder of cases/ is a header that must bind with no rules, and a check of the module."""

import runpy
from pathlib import Path

import pytest

CASES = sorted(path for path in (Path(__file__).parent / "cases").iterdir() if path.is_dir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(build, case):
    header = (case / "lib.hpp").read_text(encoding="utf-8")
    preset = build.preset(f"case_{case.name}", "headers: [lib.hpp]\nnamespaces: [lib]\n", {"lib.hpp": header})
    runpy.run_path(str(case / "check.py"))["check"](build(preset))
