"""What every suite shares: the options of a run, a row of results, and a command's cost."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INPUTS = ROOT / "benchmarks" / "inputs"
OURS = "bindsmith"
# These would help or hinder some tools and not others.
IGNORED = ("BINDSMITH_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER", "CXXFLAGS", "LDFLAGS", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in IGNORED}


@dataclass(frozen=True)
class Row:
    """Lower values are better. A tool that cannot do the thing has no value."""

    name: str
    unit: str
    values: Mapping[str, float]
    goals: Mapping[str, float] = field(default_factory=dict)  # the least ratio of each peer's value to ours
    limit: float | None = None  # the most that ours may be
    is_detail: bool = False  # for a page of its own

    def ratio(self, peer: str) -> float:
        return self.values[peer] / self.values[OURS]

    def misses(self) -> list[str]:
        if OURS not in self.values:
            return ["not measured"]
        missed = [peer for peer, goal in self.goals.items() if peer not in self.values or self.ratio(peer) < goal]
        return missed + ["limit"] * (self.limit is not None and self.values[OURS] > self.limit)


@dataclass(frozen=True)
class Usage:
    cpu: float  # seconds, user and system, of the command and all that it started
    wall: float
    memory: float  # MiB, of the largest process

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.cpu + other.cpu, self.wall + other.wall, max(self.memory, other.memory))


@dataclass(frozen=True)
class Bench:
    work: Path
    seed: int
    classes: int
    rounds: int
    compiler: str
    python: Path = Path(sys.executable)  # that the modules are built for

    @property
    def cache(self) -> Path:
        return self.work / "cache"

    def folder(self, name: str) -> Path:
        """An empty scratch folder."""
        path = self.work / name
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir(parents=True)
        return path

    def run(self, *command: str | Path, cache: Path | None = None) -> Usage:
        environment = ENVIRONMENT | {"CXX": self.compiler, "BINDSMITH_CACHE_DIR": str(cache or self.cache)}
        started = time.perf_counter()
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process:
            said = process.stdout.read() if process.stdout else ""
            _, status, used = os.wait4(process.pid, 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), list(map(str, command)), said)
        return Usage(used.ru_utime + used.ru_stime, time.perf_counter() - started, used.ru_maxrss / 1024)
