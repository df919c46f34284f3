"""Prints the nanoseconds that each statement takes, loop included, as JSON: probe.py MODULE THREADS.

The standard input gives each case's setup and statement.
With THREADS above 0, that many run the setup and the statement side by side.
"""

import importlib
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from timeit import Timer

BURST_SECONDS, BURSTS = 0.001, 7


def nanoseconds(timer: Timer) -> float:
    number = 1
    timer.timeit(number)
    while timer.timeit(number) < BURST_SECONDS:
        number *= 4
    return min(timer.repeat(BURSTS, number)) / number * 1e9


def nanoseconds_side_by_side(statement: str, setup: str, threads: int) -> float:
    number, timers = 500_000, [Timer(statement, setup) for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        return max(pool.map(lambda timer: timer.timeit(number), timers)) / number * 1e9


def main(name: str, cases: dict[str, list[str]], threads: int) -> None:
    sys.path.insert(0, "")
    module = importlib.import_module(name)
    times = {}
    for case, (setup, statement) in cases.items():
        # Local names keep the loop cheap, and the collector stays on because it is part of what an object costs.
        used = [word for word in set(re.findall(r"\w+", f"{setup} {statement}")) if hasattr(module, word)]
        lines = ["import gc; gc.enable()", *(f"from {name} import {word}" for word in used), setup]
        with suppress(TypeError):  # SWIG takes no keywords
            whole = "\n".join(lines)
            times[case] = (
                nanoseconds_side_by_side(statement, whole, threads) if threads else nanoseconds(Timer(statement, whole))
            )
    print(json.dumps(times))


if __name__ == "__main__":
    main(sys.argv[1], json.load(sys.stdin), int(sys.argv[2]))
