"""The tools and settings that a command works with."""

import os
import shlex
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from bindsmith.build.compiler import Compiler, find_compiler
from bindsmith.build.interpreter import Interpreter, find_interpreter
from bindsmith.errors import UserError
from bindsmith.preset.flags import Flags
from bindsmith.tools import words_of


@dataclass(frozen=True)
class Machine:
    compiler: Compiler
    python: Interpreter
    flags: Flags  # CXXFLAGS and LDFLAGS
    launcher: tuple[str, ...]
    jobs: int | None
    started: int = field(default_factory=time.time_ns)

    def jobs_for(self, bytes_each: int) -> int:
        return self.jobs or max(1, min(len(os.sched_getaffinity(0)), available_memory() // bytes_each))


def find_machine(python: str | None = None, launcher: str | None = None, jobs: int | None = None) -> Machine:
    words = tuple(shlex.split(launcher or ""))
    if words and not shutil.which(words[0]):
        raise UserError(f"cannot find the compiler launcher `{words[0]}`", fix="install it, or build without it")
    flags = Flags.parse(words_of("CXXFLAGS"), words_of("LDFLAGS"), Path.cwd())
    return Machine(find_compiler(tuple(flags.compile)), find_interpreter(python), flags, words, jobs)


def available_memory(root: Path = Path("/")) -> int:
    """In bytes, within the limit of the container if there is one."""
    free = int((root / "proc/meminfo").read_text().partition("MemAvailable:")[2].split()[0]) * 1024
    files = (root / "sys/fs/cgroup" / name for name in ("memory.max", "memory/memory.limit_in_bytes"))
    limits = [file.read_text().strip() for file in files if file.is_file()]
    return min([free, *(int(limit) for limit in limits if limit.isdigit())])
