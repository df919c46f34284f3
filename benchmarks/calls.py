"""What each kind of call costs beside nanobind, and the plain ones beside SWIG and pybind11 too."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import call_table
import tools
from harness import OURS, Bench, Row
from timing import time_each

LEAST_RATIO = {"nanobind": 0.9}


def measure(bench: Bench) -> list[Row]:
    entries, folder = call_table.read(), bench.folder("calls")
    modules = build_with_nanobind(bench, entries, folder)
    tools.generate_swig(bench, folder / "calls_swig.i")
    tools.build_peer(bench, "SWIG", folder / "_calls_swig.cpp")
    tools.build_peer(bench, "pybind11", folder / "calls_pybind11.cpp")
    others = {"SWIG": folder / "calls_swig", "pybind11": folder / "calls_pybind11"}
    plain = time_each(modules | others, call_table.cases_of([each for each in entries if each.pybind11]), bench.rounds)
    rest = time_each(modules, call_table.cases_of([each for each in entries if not each.pybind11]), bench.rounds)
    rows = [Row(name, "ns", times, LEAST_RATIO) for name, times in (plain | rest).items()]
    positional = [times for times in plain.values() if "SWIG" in times]
    return [
        Row(f"Geometric mean of all {len(rows)}", "ns", means([row.values for row in rows]), {"nanobind": 1.5}),
        Row("Geometric mean of the plain calls", "ns", means(list(plain.values())), {"nanobind": 1.43, "pybind11": 4}),
        Row("Geometric mean of those without keywords", "ns", means(positional), {"SWIG": 1.5}),
        *rows,
    ]


def build_with_nanobind(bench: Bench, entries: Sequence[call_table.Entry], folder: Path) -> dict[str, Path]:
    call_table.write_sources(entries, folder)
    with ThreadPoolExecutor(1) as pool:
        ours = pool.submit(tools.build_ours, bench, folder / "calls.yaml")
        tools.build_peer(bench, "nanobind", folder / "calls_nanobind.cpp", flags=["-std=c++20"])
        ours.result()
    return {OURS: folder / "calls_ours", "nanobind": folder / "calls_nanobind"}


def means(cases: Sequence[Mapping[str, float]]) -> Mapping[str, float]:
    """For the tools that can run every case."""
    complete = [tool for tool in cases[0] if all(tool in values for values in cases)]
    return {tool: geometric_mean(values[tool] for values in cases) for tool in complete}
