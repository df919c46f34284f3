"""Modules of two releases in one process. They share pybind11's registry, and must leave each other's objects alone."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HERE = Path(__file__).parent / "releases"
RELEASE_0_1 = "6ec2053"

layout_digest = runpy.run_path(str(ROOT / "runtime" / "layout_digest.py"))["layout_digest"]


@pytest.fixture(scope="module")
def released_module():
    """The folder of `before`, which the source of the release builds, as git has it."""
    work = ROOT / "build" / "tests" / f"release-{RELEASE_0_1}"
    if not (work / "source").exists():
        shutil.rmtree(work, ignore_errors=True)
        (unpacked := work / "unpacking").mkdir(parents=True)
        parts = ["generator", "templates", "runtime", "presets"]
        archive = subprocess.run(["git", "archive", RELEASE_0_1, *parts], cwd=ROOT, stdout=subprocess.PIPE)
        assert archive.returncode == 0, "this test needs the history: run `git fetch --unshallow`"
        subprocess.run(["tar", "x"], input=archive.stdout, cwd=unpacked, check=True)
        unpacked.rename(work / "source")
    environment = {
        "PYTHONPATH": str(work / "source" / "generator"),
        "BINDSMITH_CACHE_DIR": str(work / "cache"),
        "CXXFLAGS": "-include cstdint",  # which that release needs from g++ 13 on
    }
    command = [sys.executable, "-m", "bindsmith", "build", HERE / "before.yaml", "--out", work / "module"]
    subprocess.run(command, env=os.environ | environment, check=True)
    return work / "module"


@pytest.mark.parametrize("order", ["before, after", "after, before"])
def test_modules_of_two_releases_coexist(build, released_module, order):
    path = os.pathsep.join(map(str, [released_module, build.folder(HERE / "after.yaml"), HERE]))
    program = f"import {order}, unittest; unittest.main('check_coexistence')"
    environment = os.environ | {"PYTHONPATH": path, "PYTHONMALLOC": "debug"}
    result = subprocess.run([sys.executable, "-B", "-c", program], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def digest_after(folder, name, old, new):
    runtime = shutil.copytree(ROOT / "runtime", folder / "runtime")
    text = (runtime / name).read_text()
    assert old in text
    (runtime / name).write_text(text.replace(old, new))
    return layout_digest(runtime)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("src/python/globals.hpp", "struct Globals {", "struct Globals { int added;"),
        ("src/lifetimes/wrapper.hpp", "readonly = 1,", "readonly = 128,"),
        ("src/lifetimes/scopes.cpp", "unsigned older_calls;", "long older_calls;"),
        ("include/bindsmith/tables.hpp", "Size size = 0, align = 0;", "Size align = 0, size = 0;"),
    ],
)
def test_a_change_of_layout_changes_the_key(tmp_path, name, old, new):
    assert digest_after(tmp_path, name, old, new) != layout_digest(ROOT / "runtime")


def test_a_comment_keeps_the_key(tmp_path):
    changed = digest_after(tmp_path, "src/python/globals.hpp", "struct Globals {", "// More.\nstruct Globals {")
    assert changed == layout_digest(ROOT / "runtime")
