"""Compiles the runtime, once for each compiler, Python, pybind11 and binary interface."""

from pathlib import Path

from bindsmith.build.failures import explain_failures
from bindsmith.build.ninja import Step
from bindsmith.build.workspace import workspace
from bindsmith.cache import remembered, watch
from bindsmith.paths import files_in
from bindsmith.platform.linker import RUNTIME_BINDING_FLAGS
from bindsmith.preset.recipe import Recipe
from bindsmith.resources import shipped
from bindsmith.toolchain.compiler import Compiler
from bindsmith.toolchain.flags import CODE_FLAGS, NO_LINK_TIME_OPTIMIZATION, SHARED_PREFIXES, without_forced_files
from bindsmith.toolchain.machine import Machine

COMMON_FLAGS = (*CODE_FLAGS, "-ffunction-sections", "-fdata-sections", "-pipe", "-w")
RUNTIME_FLAGS = ("-DNDEBUG", "-fno-strict-aliasing", *RUNTIME_BINDING_FLAGS)
EXACT_FLOATS = ("-fno-fast-math", "-fno-finite-math-only")  # the checks of arguments must see an infinity
HOT_UNIT, ARRAYS_UNIT = "hot.cpp", "arrays.cpp"  # the others are compiled for size
PYBIND11_UNIT = "pybind11.cpp"
_UNITS_OF_FOLDERS = {"arrays": ARRAYS_UNIT, "pybind11": PYBIND11_UNIT}
# These passes of GCC take a third of the time of a compile for size, and make the code no smaller.
IDLE_PASSES = (
    "code-hoisting cse-follow-jumps devirtualize expensive-optimizations gcse ipa-bit-cp ipa-cp ipa-icf"
    " ipa-sra ipa-vrp move-loop-invariants rerun-cse-after-loop schedule-insns2 store-merging thread-jumps"
    " tree-dominator-opts tree-loop-optimize tree-pre tree-pta tree-reassoc tree-sink tree-slp-vectorize tree-vrp"
)
# Each function has a row in the unwinding tables. A frame pointer shortens it, and the inliner should count it.
SMALL_TABLE_FLAGS = ("-fno-omit-frame-pointer", "--param=uninlined-function-insns=12")
# GCC's own inlining would make the hot unit a tenth larger, and slower to compile. Attributes ask for what matters.
SPARING_FLAGS = (
    *("-fno-inline-functions", "-fno-partial-inlining", "--param=max-inline-insns-single=20"),
    "-fno-reorder-blocks-and-partition",
)
# GCC would copy and clear small blocks with string instructions, which take longer to start than a call of libc's.
NO_STRING_INSTRUCTIONS = "-mstringop-strategy=libcall"
UNHURRIED_COLLECTOR = "--param=ggc-min-heapsize=600000"  # kB; GCC's early collections cost time and free little
BYTES_PER_JOB = 1 << 30
ARCHIVE = "libbindsmith.a"


def runtime_archive(recipe: Recipe, machine: Machine, *, has_arrays: bool) -> bytes:
    """Not its path: another build may replace the file while this one compiles."""
    root = shipped("runtime")
    layout = remembered("layout", watch(files_in(root)), lambda: (_layout_digest(root), ()))
    compiler = [
        *(*machine.compiler.command, "-std=c++17", *COMMON_FLAGS, *RUNTIME_FLAGS, f"-DBINDSMITH_LAYOUT={layout}"),
        *(flag for flag in recipe.compile_flags if flag.startswith(SHARED_PREFIXES)),
        *([] if machine.compiler.is_clang else [UNHURRIED_COLLECTOR]),
        *([NO_STRING_INSTRUCTIONS] if not machine.compiler.is_clang and "x86_64" in machine.compiler.target else []),
        *(*without_forced_files(machine.flags.compile), NO_LINK_TIME_OPTIMIZATION, *EXACT_FLOATS),
        *(f"-I{folder}" for folder in (root / "include", root / "src", machine.python.include_dir)),
    ]
    units = {name: text for name, text in _units(root / "src").items() if has_arrays or name != ARRAYS_UNIT}
    for_size = _flags_for_size(machine.compiler)
    for_speed = [] if machine.compiler.is_clang else SPARING_FLAGS
    flags_of_unit = {
        HOT_UNIT: for_speed,
        ARRAYS_UNIT: for_speed,
        PYBIND11_UNIT: [f"-I{recipe.pybind11_dir}", *for_size],
    }
    steps = []
    for unit in sorted(units):  # the cold one is the slowest, so it starts first
        own_flags = flags_of_unit.get(unit, for_size)
        steps.append(Step(f"{unit}.o", [*compiler, *own_flags, "-c", unit, "-o", f"{unit}.o"], source=unit))
    # Of the copies of an inline function, the linker keeps the first.
    objects = [step.output for step in sorted(steps, key=lambda step: step.source != HOT_UNIT)]
    archive = f"with_arrays_{ARCHIVE}" if has_arrays else ARCHIVE
    steps.append(Step(archive, ["ar", "rcsD", archive, *objects], after=objects))
    with workspace("runtime", (compiler, machine.compiler.identity, recipe.pybind11_dir), machine) as space:
        space.write(units)
        space.run("runtime", steps, BYTES_PER_JOB, explain_failures)
        return (space.folder / archive).read_bytes()


def _layout_digest(root: Path) -> str:
    """The script is the runtime's own, since a generated CMake project needs it too."""
    import runpy

    return str(runpy.run_path(str(root / "layout_digest.py"))["layout_digest"](root))


def _units(sources: Path) -> dict[str, str]:
    """A few large units compile faster than many small ones, since each must parse Python.h."""
    hot_files = (sources / "hot_files.txt").read_text().splitlines()
    units: dict[str, str] = {}
    for source in [path.removeprefix(f"{sources}/") for path in files_in(sources) if path.endswith(".cpp")]:
        unit = HOT_UNIT if source in hot_files else _UNITS_OF_FOLDERS.get(source.partition("/")[0], "cold.cpp")
        units[unit] = units.get(unit, "") + f"#include <{source}>\n"
    return units


def _flags_for_size(compiler: Compiler) -> list[str]:
    if compiler.is_clang:
        return ["-Os"]
    idle_passes = [*IDLE_PASSES.split(), *(["ipa-modref"] if compiler.version >= 11 else [])]
    return ["-Os", *SMALL_TABLE_FLAGS, *(f"-fno-{name}" for name in idle_passes)]
