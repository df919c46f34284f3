"""The tests of this folder again, with the module and the runtime built under ASan and UBSan."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
RUNNING = runpy.run_path(str(HERE.parents[1] / "runtime" / "running.py"))


def test_under_the_sanitizers(build):
    folder = build.folder(HERE / "endings.yaml", env={"CXX": "g++", "CXXFLAGS": RUNNING["SANITIZERS"]})
    environment = {**os.environ, **RUNNING["sanitizer_environment"](), "ENDINGS_FOLDER": str(folder)}
    command = [sys.executable, "-m", "pytest", "-q", "-s", "-p", "no:cacheprovider", HERE, "--ignore", __file__]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
