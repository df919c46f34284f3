"""The checks of this folder again, with the module and the runtime built under ASan and UBSan."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
RUNNING = runpy.run_path(str(HERE.parent / "runtime" / "running.py"))


def test_under_the_sanitizers(build):
    folder = build.folder(HERE / "zoo.yaml", env={"CXXFLAGS": RUNNING["SANITIZERS"]})
    files = [path for path in sorted(HERE.glob("test_*.py")) if path.name not in ("test_kinds.py", "test_sanitized.py")]
    environment = {**os.environ, **RUNNING["sanitizer_environment"](), "ZOO_FOLDER": str(folder)}
    environment["ASAN_OPTIONS"] += ":allocator_may_return_null=1"
    command = [sys.executable, "-m", "pytest", "-q", "-s", "-p", "no:cacheprovider", *files]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
