"""Calls on a Python without the GIL: from one thread, and from two that have objects of their own."""

import sys
from dataclasses import replace
from pathlib import Path

import call_table
import calls
from harness import ROOT, Bench, Row
from timing import time_each, time_in_threads

SIDE_BY_SIDE = (
    "Plain calls: `v.dot(v)`",
    "Plain calls: Write a field",
    "Plain calls: Return by value",
    "Text: In and out",
    "Converted sequences: Floats in, 8 elements",
    "Objects and lifetimes: Return a reference",
    "Calls into Python: A callback",
    "Calls into Python: An override",
)


def measure(bench: Bench) -> list[Row]:
    sys.path.append(str(ROOT / "tests" / "runtime"))
    from matrix import with_numpy

    python = with_numpy("python-freethreading=3.14", "numpy", has_mdspan=False).python
    bench, entries = replace(bench, python=Path(python)), call_table.read()
    modules = calls.build_with_nanobind(bench, entries, bench.folder("free_threaded"))
    cases = call_table.cases_of(entries)
    times = time_each(modules, cases, bench.rounds, bench.python)
    growth = time_in_threads(modules, {name: cases[name] for name in SIDE_BY_SIDE}, bench.rounds, bench.python)
    goal = {"nanobind": 1.0}
    return [
        Row("All kinds", "ns", calls.means(list(times.values())), goal),
        *(Row(each.title, "ns", calls.means([times[name] for name in each.cases()]), goal) for each in entries),
        *(Row(f"Two threads' time against one's. {name}", "times", growth[name], limit=2 / 1.6) for name in growth),
    ]
