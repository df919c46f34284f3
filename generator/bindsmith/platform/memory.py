"""This process's heap, as glibc manages it."""

import ctypes
import resource


class _Mallinfo(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_uint)
        for name in "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost".split()
    )


_libc = ctypes.CDLL(None)
_libc.mallinfo.restype = _Mallinfo


def release_free_memory() -> None:
    _libc.malloc_trim(0)


def memory_gauge() -> int:
    """A number of bytes that moves when the process allocates, or touches a page for the first time."""
    heap, faults = _libc.mallinfo(), resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    return int(heap.uordblks + heap.hblkhd + faults * resource.getpagesize())
