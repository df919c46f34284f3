"""Runs the checks in a process of their own, against modules that were built in some way."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
PRESET = HERE / "library" / "annex.yaml"
CHECKS = sorted(path.stem for path in (HERE / "checks").glob("check_*.py"))
SANITIZERS = "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all"


def sanitizer_environment() -> dict[str, str]:
    def library(name: str) -> str:
        return subprocess.check_output(["g++", f"-print-file-name={name}"], text=True).strip()

    # The interpreter itself leaks at exit, so the checks count objects instead.
    preloaded = f"{library('libasan.so')} {library('libstdc++.so')}"
    return {"LD_PRELOAD": preloaded, "PYTHONMALLOC": "malloc", "ASAN_OPTIONS": "detect_leaks=0"}


def run_checks(python: str, modules: Path, names: list[str], sanitized: bool) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(modules), str(HERE / "checks")])}
    environment |= sanitizer_environment() if sanitized else {}
    command = [python, "-B", "-X", "faulthandler", "-m", "unittest", *names]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
