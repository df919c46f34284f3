"""Runs each file of checks against an optimised build, and all of them under the sanitizers."""

import runpy
import sys
from pathlib import Path

import pytest

running = runpy.run_path(str(Path(__file__).with_name("running.py")))
CHECKS, PRESET, SANITIZERS, run_checks = (running[name] for name in ("CHECKS", "PRESET", "SANITIZERS", "run_checks"))


@pytest.mark.parametrize("checks", CHECKS)
@pytest.mark.parametrize("sanitized", [False, True], ids=["optimised", "sanitized"])
def test_checks(build, checks, sanitized):
    modules = build.folder(PRESET, {"CXX": "g++", "CXXFLAGS": SANITIZERS} if sanitized else None)
    result = run_checks(sys.executable, modules, [checks], sanitized)
    assert result.returncode == 0, result.stderr
