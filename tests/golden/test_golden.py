"""Each header of headers/ generates exactly the files in its folder of expected/. `make golden` rewrites those."""

import os
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent
HEADERS = sorted((HERE / "headers").glob("*.hpp"))
COMPARED = ("shard_00.cpp", "__init__.pyi", "report.json")


@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.stem)
def test_the_output_is_as_expected(build, header):
    settings = header.with_suffix(".yaml")
    text = f"headers: {header.name}\nnamespaces: lib\n{settings.read_text() if settings.exists() else ''}"
    generated = build.sources(build.preset(f"golden_{header.stem}", text, {header.name: header.read_text()}))
    expected = HERE / "expected" / header.stem
    for name in COMPARED:
        if "REFRESH_GOLDEN" in os.environ:
            expected.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(generated / name, expected / name)
        assert (generated / name).read_text() == (expected / name).read_text(), name
