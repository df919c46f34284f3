"""Work in forked copies of this process, which start with all that it knows and share no GIL with it."""

import ctypes
import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from bindsmith.errors import UserError

Task = TypeVar("Task")
Result = TypeVar("Result")
_PR_SET_PDEATHSIG = 1
_work: Callable[[Any], Any]  # only in a worker


class Workers(Generic[Task, Result]):
    """Tasks and results are pickled, and `work` is not. What it changes stays in its worker."""

    def __init__(self, work: Callable[[Task], Result], count: int) -> None:
        """Raises OSError where there are no semaphores, as in some sandboxes."""
        self._pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _adopt, (work, os.getpid()))

    def start(self, task: Task) -> Callable[[], Result]:
        """Gives a function that waits for the result. Tasks begin in the order in which they come."""
        with _reporting_deaths():
            future: Future[Result] = self._pool.submit(_run, task)
        return _reporting_deaths()(future.result)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(fill_cache: Callable[[], object]) -> Iterator[None]:
    """Its errors are dropped, since whoever finds the cache empty will meet them again."""

    def run(parent: int) -> None:
        _follow(parent)
        with suppress(Exception):
            fill_cache()

    process = multiprocessing.get_context("fork").Process(target=run, args=[os.getpid()])
    process.start()
    try:
        yield
    except BaseException:
        process.kill()
        raise
    finally:
        process.join()


@contextmanager
def _reporting_deaths() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool as error:
        fix = "if memory ran out, allow fewer cores, as with `taskset`; otherwise please report it as a bug"
        raise UserError("a process that reads the headers has died", fix=fix) from error


def _follow(parent: int) -> None:
    """Ends with the parent, which a signal may end at once."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)
    gc.freeze()  # a collection would copy every page that holds an inherited object


def _adopt(work: Callable[[Any], Any], parent: int) -> None:
    global _work
    _follow(parent)
    _work = work


def _run(task: Any) -> Any:
    return _work(task)
