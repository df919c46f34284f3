"""Each folder of cases/ is a header, a check of its module, and any settings that the preset needs."""

import runpy
from pathlib import Path

import pytest

CASES = sorted(path for path in (Path(__file__).parent / "cases").iterdir() if path.is_dir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(build, case):
    header = (case / "lib.hpp").read_text(encoding="utf-8")
    settings = "".join(path.read_text() for path in case.glob("settings.yaml"))
    preset = build.preset(
        f"case_{case.name}", f"headers: [lib.hpp]\nnamespaces: [lib]\n{settings}", {"lib.hpp": header}
    )
    runpy.run_path(str(case / "check.py"))["check"](build(preset))
