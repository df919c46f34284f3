"""Gives up on a parse that is getting nowhere.

Clang takes twice as long for each further class in a chain of members that are initialized with `{}`, where g++ does
not. Nothing can foresee or interrupt that, but it shows: a parse that gets on keeps allocating, and this one does not.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread

from bindsmith.errors import UserError
from bindsmith.frontend.libclang import Unit
from bindsmith.platform.memory import memory_gauge

_STALLED_CPU_SECONDS = 4
_POLL_SECONDS = 0.5
_NOISE_BYTES = 256 << 10  # what the rest of the process may allocate meanwhile


class StalledError(UserError):
    pass


def supervised(parse: Callable[[], Unit]) -> Unit:
    result: Future[Unit] = Future()

    def run() -> None:
        try:
            result.set_result(parse())
        except Exception as error:
            result.set_exception(error)

    thread = Thread(target=run, daemon=True)  # which does not hold up the exit
    thread.start()
    gauge, since = 0, time.process_time()
    while wait([result], _POLL_SECONDS).not_done:
        if abs((now := memory_gauge()) - gauge) > _NOISE_BYTES:
            gauge, since = now, time.process_time()
        elif time.process_time() - since > _STALLED_CPU_SECONDS:
            raise StalledError(
                "libclang makes no progress on the headers, as when classes hold one another more than about 25 deep"
                " in members that are initialized with `{}`",
                fix="leave the header with those classes out of `headers`, or drop the `{}` from such a member",
            )
    thread.join()  # a fork may come next
    return result.result()
