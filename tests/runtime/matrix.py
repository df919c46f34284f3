"""Runs the runtime's checks with each compiler, each pybind11 and each interpreter that is given.

Usage: python tests/runtime/matrix.py [PYTHON...]
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from running import CHECKS, PRESET, SANITIZERS, run_checks

WORK = Path(__file__).parents[2] / "build" / "matrix"


def with_torchs_pybind11() -> Path:
    """A copy of the presets that takes pybind11 from torch."""
    assert find_spec("torch"), "the matrix needs torch, for its copy of pybind11"
    folder = shutil.copytree(PRESET.parent, WORK / "presets", dirs_exist_ok=True)
    with (folder / "lab.yaml").open("a") as preset:
        preset.write("packages:\n  torch: {pybind11: include}\n")
    return folder / PRESET.name


def passes(name: str, preset: Path = PRESET, python: str = sys.executable, **environment: str) -> bool:
    modules = WORK / name.replace(" ", "-")
    command = [sys.executable, "-m", "bindsmith", "build", preset, "--out", modules, "--python", python]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode == 0:
        result = run_checks(python, modules, CHECKS, sanitized="CXXFLAGS" in environment)
    print(f"{name}: {'ok' if result.returncode == 0 else 'FAILED'}", flush=True)
    if result.returncode:
        print(result.stderr)
    return result.returncode == 0


def main(interpreters: list[str]) -> bool:
    results = [
        passes("g++", CXX="g++"),
        passes("g++ sanitized", CXX="g++", CXXFLAGS=SANITIZERS),
        passes("clang++", CXX="clang++"),
        passes("pybind11 of torch", with_torchs_pybind11()),
    ]
    for python in (shutil.which(name) or name for name in interpreters):
        version = subprocess.check_output([python, "--version"], text=True).strip()
        results.append(passes(version, python=python))
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
