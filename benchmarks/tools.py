"""Builds a module with bindsmith or with one of its peers. A module lands beside the file that it is made from."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import pybind11
from harness import ROOT, Bench, Usage

SCRIPTS = Path(sysconfig.get_path("scripts"))
BINDSMITH = SCRIPTS / "bindsmith"
NANOBIND = Path(str(files("nanobind")))
FLAGS = (
    *("-std=c++17", "-O2", "-DNDEBUG", "-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections"),
    *("-pipe", "-w", "-DNB_COMPACT_ASSERTIONS", f"-I{pybind11.get_include()}"),
    *(f"-I{NANOBIND / 'include'}", f"-I{NANOBIND / 'ext/robin_map/include'}"),
)
TOOLCHAIN_CACHES = ("compiler", "view", "options", "wrappers", "python", "runtime", "layout", "templates")


@cache
def flags_for(python: Path) -> tuple[str, ...]:
    ask = "import sys, sysconfig; print(sysconfig.get_path('include'), 't' in sys.abiflags, sep='\\n')"
    include, is_free_threaded = subprocess.check_output([python, "-c", ask], text=True).splitlines()
    return (*FLAGS, f"-I{include}", *["-DNB_FREE_THREADED"] * (is_free_threaded == "True"))


def generate_ours(bench: Bench, preset: Path) -> Usage:
    return bench.run(BINDSMITH, "generate", preset, "--out", preset.parent / "generated", "--python", bench.python)


def build_ours(bench: Bench, preset: Path) -> Usage:
    return bench.run(BINDSMITH, "build", preset, "--out", preset.parent, "--python", bench.python)


def stages_of_ours(
    bench: Bench, preset: Path, warm_up: Path = ROOT / "examples/demo/stats.yaml"
) -> tuple[Usage, Usage]:
    """`generate`, then `build`, with the runtime cached and nothing of this module."""
    bench.run(BINDSMITH, "build", warm_up, "--out", bench.work / "demo")
    for kind in bench.cache.iterdir():
        if kind.name not in TOOLCHAIN_CACHES:
            shutil.rmtree(kind)
    return generate_ours(bench, preset), build_ours(bench, preset)


def generate_swig(bench: Bench, interface: Path) -> Usage:
    """Writes the source as `_<module>.cpp`."""
    source = interface.with_name(f"_{interface.stem}.cpp")
    return bench.run(SCRIPTS / "swig", "-c++", "-python", "-builtin", "-O", "-I/usr/include", "-o", source, interface)


def build_peer(
    bench: Bench, tool: str, source: Path, libraries: Sequence[str] = (), flags: Sequence[str] = ()
) -> Usage:
    """Compiles and links, not counting nanobind's runtime."""
    runtime = [nanobind_runtime(bench)[0]] if tool == "nanobind" else []
    link = ["-shared", "-s", "-Wl,--gc-sections", *(f"-l{library}" for library in libraries)]
    return bench.run(
        bench.compiler, *flags_for(bench.python), *flags, source, *runtime, *link, "-o", source.with_suffix(".so")
    )


@cache
def nanobind_runtime(bench: Bench) -> tuple[Path, Usage]:
    """With the options that nanobind's own CMake files choose."""
    target, source = Path(tempfile.mkdtemp(dir=bench.work)) / "runtime.o", NANOBIND / "src/nb_combined.cpp"
    return target, bench.run(
        bench.compiler, *flags_for(bench.python), "-O3", "-fno-strict-aliasing", "-c", source, "-o", target
    )


def generate_litgen(bench: Bench, tool: str, library: str, source: Path) -> Usage:
    return bench.run(sys.executable, Path(__file__).with_name("litgen_sources.py"), tool, library, source)
