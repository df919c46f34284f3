"""Random C++ classes, with no rule written, survive random Python under AddressSanitizer.

For a longer search, set RANDOM_LIBRARIES (how many libraries are generated) and RANDOM_RUNS (the runs on each).
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
library = runpy.run_path(str(HERE / "random_classes" / "classes.py"))["library"]
running = runpy.run_path(str(HERE.parent / "runtime" / "running.py"))
PRESET = "headers: holders.hpp\nsources: sources.cpp\nlibraries: prebuilt\n"
CLASSES = 36


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_LIBRARIES", 1))))
def test_random_steps_give_the_right_value_or_raise(build, seed):
    preset = build.preset("holders", PRESET, library(seed, CLASSES))
    if not preset.with_name("libprebuilt.so").exists():
        compiler = ["g++", "-std=c++20", "-shared", "-fPIC", *running["SANITIZERS"].split()]
        subprocess.run([*compiler, "prebuilt.cpp", "-o", "libprebuilt.so"], cwd=preset.parent, check=True)
    modules = build.folder(preset, {"CXX": "g++", "CXXFLAGS": running["SANITIZERS"]})

    steps = [HERE / "random_classes" / "steps.py", preset.with_name("holders.json")]
    command = [sys.executable, "-B", *steps, "0", os.environ.get("RANDOM_RUNS", "500")]
    environment = {**os.environ, **running["sanitizer_environment"](), "PYTHONPATH": str(modules)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    last_run = result.stdout.rpartition("# seed")[2]
    assert result.returncode == 0, f"{preset.parent}, seed{last_run}\n{result.stderr}"
