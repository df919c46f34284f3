"""Reads the table of calls, and writes each tool's sources from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from harness import INPUTS
from timing import Case

STANDARD_HEADERS = """array atomic chrono complex filesystem functional list map memory optional ostream set span
sstream stdexcept string string_view tuple unordered_map variant vector"""
NANOBIND_HEADERS = """nanobind make_iterator ndarray operators trampoline stl/array stl/bind_map stl/bind_vector
stl/chrono stl/complex stl/filesystem stl/function stl/list stl/map stl/optional stl/pair stl/set stl/shared_ptr
stl/string stl/string_view stl/tuple stl/unique_ptr stl/unordered_map stl/variant stl/vector stl/wstring"""
FREE_FUNCTION = re.compile(r"^inline .*? [*&]?(\w+)\(", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    """The table's first lines explain the fields."""

    title: str
    covers: Sequence[str]
    cpp: str
    nanobind: str
    setup: str
    calls: Mapping[str, str] = field(default_factory=dict)
    sized: Mapping[str, str] = field(default_factory=dict)
    sizes: Sequence[int] = (0,)
    helpers: str = ""
    pybind11: str = ""
    preset: Mapping[str, Any] = field(default_factory=dict)

    def cases(self) -> dict[str, Case]:
        def case(statement: str, size: int) -> Case:
            return Case(f"size = {size}\n{self.setup}", statement)

        cases = {name: case(statement, self.sizes[0]) for name, statement in self.calls.items()}
        for name, statement in self.sized.items():
            cases |= {f"{name}, {size:,} elements": case(statement, size) for size in self.sizes}
        return {f"{self.title}: {name}": each for name, each in cases.items()}

    def nanobind_definitions(self) -> str:
        left = [name for name in FREE_FUNCTION.findall(self.cpp) if f'm.def("{name}"' not in self.nanobind]
        return "\n".join([self.nanobind, *(f'm.def("{name}", &::{name});' for name in left)])


def read() -> list[Entry]:
    return [Entry(**entry) for entry in yaml.safe_load((INPUTS / "calls.yaml").read_text())]


def cases_of(entries: Sequence[Entry]) -> dict[str, Case]:
    return {name: case for entry in entries for name, case in entry.cases().items()}


def write_sources(entries: Sequence[Entry], folder: Path) -> None:
    """SWIG and pybind11 get only the plain calls."""
    plain = [entry for entry in entries if entry.pybind11]
    preset = {"module": "calls_ours", "headers": "calls.hpp"}
    preset |= {key: lines for entry in entries for key, lines in entry.preset.items()}
    sources = {
        "calls.hpp": [*(f"#include <{name}>" for name in STANDARD_HEADERS.split()), *(entry.cpp for entry in entries)],
        "calls.yaml": [yaml.safe_dump(preset)],
        "calls_nanobind.cpp": [
            *(f"#include <nanobind/{name}.h>" for name in NANOBIND_HEADERS.split()),
            '#include "calls.hpp"\nnamespace nb = nanobind;\nusing namespace nb::literals;',
            *(entry.helpers for entry in entries),
            "NB_MODULE(calls_nanobind, m) {",
            *(entry.nanobind_definitions() for entry in entries),
            "}",
        ],
        "plain.hpp": [entry.cpp for entry in plain],
        "calls_pybind11.cpp": [
            '#include <pybind11/pybind11.h>\n#include "plain.hpp"',
            "namespace py = pybind11;\nusing namespace py::literals;",
            "PYBIND11_MODULE(calls_pybind11, m) {",
            *(entry.pybind11 for entry in plain),
            "}",
        ],
        "calls_swig.i": ['%module calls_swig\n%{\n#include "plain.hpp"\n%}\n%include "plain.hpp"'],
    }
    for name, lines in sources.items():
        (folder / name).write_text("\n".join([*lines, ""]))
