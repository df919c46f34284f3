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
    every = {name: {tool: times[tool] for tool in modules} for name, times in (plain | rest).items()}
    rows = [Row(name, "ns", times, LEAST_RATIO, is_detail=True) for name, times in every.items()]
    worst = min(rows, key=lambda row: row.ratio("nanobind"))
    positional = [times for times in plain.values() if "SWIG" in times]
    return [
        Row(f"All {len(rows)} kinds", "ns", means(list(every.values())), {"nanobind": 1.5}),
        Row(f"The worst. {worst.name}", "ns", worst.values, LEAST_RATIO),
        Row("Plain calls", "ns", means(list(plain.values())), {"nanobind": 1.43, "pybind11": 4}),
        Row("Plain calls without keywords", "ns", means(positional), {"SWIG": 1.5}),
        *(Row(each.title, "ns", means([rest[name] for name in each.cases()])) for each in entries if not each.pybind11),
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
