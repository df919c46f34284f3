"""This process's memory, as glibc and Linux manage it."""

import ctypes
import mmap
import os
import re
import resource
from pathlib import Path
from typing import NamedTuple

_LARGE_BYTES = 1 << 30


class _Mallinfo(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_uint)
        for name in "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost".split()
    )


_libc = ctypes.CDLL(None)
_libc.mallinfo.restype = _Mallinfo


def release_free_memory() -> None:
    _libc.malloc_trim(0)


def is_large() -> bool:
    """Whether the heap is so large that saving memory is worth some time."""
    _, resident, in_files, *_ = map(int, Path("/proc/self/statm").read_text().split())
    return (resident - in_files) * resource.getpagesize() > _LARGE_BYTES


class Mapping(NamedTuple):
    start: int
    end: int

    def page_out(self) -> None:
        """Reading a page brings it back. The mapping must still exist: other memory would lose its contents."""
        _libc.madvise(ctypes.c_void_p(self.start), ctypes.c_size_t(self.end - self.start), mmap.MADV_DONTNEED)


def read_only_mappings(file: Path) -> set[Mapping]:
    ending = b" " + os.fsencode(file.resolve())
    lines = (line for line in Path("/proc/self/maps").read_bytes().splitlines() if line.endswith(ending))
    found = (re.match(rb"(\w+)-(\w+) r--", line) for line in lines)
    return {Mapping(int(each[1], 16), int(each[2], 16)) for each in found if each}


def memory_gauge() -> int:
    """A number of bytes that moves when the process allocates, or touches a page for the first time."""
    heap, faults = _libc.mallinfo(), resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    return int(heap.uordblks + heap.hblkhd + faults * resource.getpagesize())
