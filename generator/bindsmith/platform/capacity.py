"""How much of the machine a build may use."""

import os
from pathlib import Path


def available_cores() -> int:
    return len(os.sched_getaffinity(0))


def available_memory(root: Path = Path("/")) -> int:
    """In bytes, within the limit of the container if there is one."""
    free = int((root / "proc/meminfo").read_text().partition("MemAvailable:")[2].split()[0]) * 1024
    files = (root / "sys/fs/cgroup" / name for name in ("memory.max", "memory/memory.limit_in_bytes"))
    limits = [file.read_text().strip() for file in files if file.is_file()]
    return min([free, *(int(limit) for limit in limits if limit.isdigit())])
