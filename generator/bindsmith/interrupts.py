"""What Ctrl-C and `kill` do.

As a rule they end the process at once, which the caches are made to survive. Python's KeyboardInterrupt would not do:
raised inside one of libclang's callbacks it is swallowed, and the walk of the headers goes on with a part missing.
"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def end_at_once() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def unwinding() -> Iterator[None]:
    """Raises KeyboardInterrupt instead, so that child processes can be stopped and the terminal restored."""
    fatal = [stop for stop in STOPS if signal.getsignal(stop) == signal.SIG_DFL]
    for stop in fatal:
        signal.signal(stop, signal.default_int_handler)
    try:
        yield
    finally:
        for stop in fatal:
            signal.signal(stop, signal.SIG_DFL)


@contextmanager
def postponed() -> Iterator[None]:
    """Notes the signals and raises them afterwards. Blocking them would hold for this thread alone."""
    arrived: list[int] = []
    before = {stop: signal.signal(stop, lambda number, frame: arrived.append(number)) for stop in STOPS}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)
        for number in arrived:
            signal.raise_signal(number)
