"""The checks of this folder again, with the modules and the runtime built under ASan and UBSan."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
RUNNING = runpy.run_path(str(HERE.parents[1] / "runtime" / "running.py"))


def test_under_the_sanitizers(build, presets):
    folders = [str(build.folder(preset, env={"CXXFLAGS": RUNNING["SANITIZERS"]})) for preset in presets.values()]
    environment = {**os.environ, **RUNNING["sanitizer_environment"](), "CONTRACT_FOLDERS": os.pathsep.join(folders)}
    files = [HERE / "test_keeping.py", HERE / "test_lengths.py", HERE / "test_owning.py"]
    command = [sys.executable, "-m", "pytest", "-q", "-s", "-p", "no:cacheprovider", *files]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
