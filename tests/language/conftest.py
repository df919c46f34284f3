import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def m(build):
    """Every header of headers/, bound with no rules."""
    return build(HERE / "language.yaml")


@pytest.fixture(scope="session")
def skipped(build):
    report = json.loads((build.sources(HERE / "language.yaml") / "report.json").read_text())
    return {entry["declaration"]: entry for entry in report["skipped"]}
