"""Bound vectors and converted ones, beside nanobind's and pybind11's. Run alone, it prints a table."""

import shutil
import tempfile
from pathlib import Path

import report
import timing
import tools
from harness import INPUTS, OURS, Bench, Row

PEERS = ("nanobind", "pybind11")
MOST_ROUNDS = 3  # a round of the peers' slowest cases takes seconds
SETUP = """
import numpy
numbers = list(range({size}))
ints, longs = numpy.array(numbers, numpy.intc), numpy.array(numbers, numpy.int64)
vector, spare = IntVector(numbers), IntVector()
restock(numbers)
"""
CASES = {
    "Index each element": "for i in numbers: vector[i]",
    "Assign each element": "for i in numbers: vector[i] = i",
    "Iterate": "for number in vector: pass",
    "Append each element": "spare.clear()\nfor number in numbers: spare.append(number)",
    "List to bound vector": "IntVector(numbers)",
    "Bound vector to list": "list(vector)",
    "NumPy array to bound vector": "IntVector(ints)",
    "List to argument": "count(numbers)",
    "Result to list": "fetch()",
    "NumPy array to argument": "count(longs)",
}


def measure(bench: Bench) -> list[Row]:
    folder = bench.folder("containers")
    for source in INPUTS.glob("vectors*"):
        shutil.copy(source, folder)
    tools.build_ours(bench, folder / "vectors.yaml")
    for peer in PEERS:
        tools.build_peer(bench, peer, folder / f"vectors_{peer}.cpp")
    modules = {OURS: folder / "vectors", **{peer: folder / f"vectors_{peer}" for peer in PEERS}}
    rows = []
    for size, unit, nanoseconds in [(10, "ns", 1), (1_000_000, "ms", 1e6)]:
        times = timing.time_cases(modules, SETUP.format(size=size), CASES, min(bench.rounds, MOST_ROUNDS))
        for name, by_tool in times.items():
            values = {tool: time / nanoseconds for tool, time in by_tool.items()}
            rows.append(Row(f"{name}, {size:,} elements", unit, values, goals={"nanobind": 1.0}))
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(report.table(measure(Bench(Path(scratch), seed=1, classes=1, rounds=MOST_ROUNDS, compiler="g++"))))
