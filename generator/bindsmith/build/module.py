"""Compiles and links generated sources."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bindsmith.build.diagnose import explain_failure, require_loadable
from bindsmith.build.libraries import is_shared
from bindsmith.build.machine import Machine
from bindsmith.build.recipe import Recipe
from bindsmith.build.runtime import COMMON_FLAGS, runtime_archive
from bindsmith.build.workspace import Step, workspace
from bindsmith.cache import digest
from bindsmith.emit.write import Folder, publish
from bindsmith.generation import Generated
from bindsmith.resources import shipped
from bindsmith.tools import words_of

PRELUDE = "prelude.hpp"
# Precompiling costs about as much as parsing the headers three times, and loading the result is not free either.
PRECOMPILE_FROM_UNITS = 3
PRECOMPILE_FROM_HEADER_PARSES = 2400
BYTES_PER_JOB, BYTES_PER_HEADER = 512 << 20, 300 << 10


@dataclass(frozen=True)
class Binary:
    path: Path  # in the cache
    data: bytes
    made: Sequence[str]  # the objects and binaries that had to be made
    inputs: Callable[[], list[str]]


def build_into(out: Path, generated: Generated, machine: Machine) -> dict[str, Binary]:
    """Nothing in `out` changes until the module and all that it inherits have been built."""
    binaries = compile_family(generated, machine)
    stubs = [Folder(out / member.output.module, member.stubs(), ".bindsmith-stubs") for member in generated.family()]
    publish(out, stubs, {out / binary.path.name: binary.data for binary in binaries.values()})
    return binaries


def compile_family(generated: Generated, machine: Machine, run_path: Sequence[str] | None = None) -> dict[str, Binary]:
    """`run_path` says where the modules look for libraries; by default, where those are now."""
    binaries: dict[str, Binary] = {}
    for member in generated.family():
        ancestors = [binaries[ancestor.output.module].path for ancestor in member.family()[:-1]]
        binaries[member.output.module] = _compile(member, ancestors, machine, run_path)
    return binaries


def _compile(generated: Generated, ancestors: list[Path], machine: Machine, run_path: Sequence[str] | None) -> Binary:
    output, recipe = generated.output, generated.recipe
    runtime = runtime_archive(recipe, machine)
    files = {name: text for name, text in output.files.items() if name.endswith((".cpp", ".hpp"))}
    units = sorted((name for name in files if name.endswith(".cpp")), key=lambda name: _cost(name, files), reverse=True)
    compiler = _compile_command(recipe, machine)
    with_pybind11 = [*compiler, f"-I{recipe.pybind11_dir}"]
    sharing = [unit for unit in units if re.match(rf'(\s*//.*\n)*\s*#include "{PRELUDE}"', files[unit])]
    precompiled: list[Path] = []
    if len(sharing) >= PRECOMPILE_FROM_UNITS and len(sharing) * len(output.inputs) >= PRECOMPILE_FROM_HEADER_PARSES:
        precompiled = [_precompile(files[PRELUDE], compiler, machine)]
        files[PRELUDE] = f'#include "{precompiled[0].with_suffix("")}"\n'

    steps = []
    for unit in units:
        reads = precompiled if unit in sharing else []
        command = with_pybind11 if unit.startswith("pybind11_") else compiler
        prelude = [word for header in reads for word in ("-include", header.with_suffix(""))]
        steps.append(Step(f"{unit}.o", [*command, *prelude, "-c", unit, "-o", f"{unit}.o"], source=unit, reads=reads))
    for source in (*recipe.additions, *recipe.sources):
        command = with_pybind11 if source in recipe.additions else compiler
        command = _as_c(command) if source.suffix == ".c" else command
        name = f"source_{digest(source)}.o"
        steps.append(Step(name, [*command, "-c", source, "-o", name], source=str(source)))
    target = ("" if run_path is None else "wheel/") + recipe.module + machine.python.extension_suffix
    steps.append(_link(target, [step.output for step in steps], [runtime, *ancestors], recipe, machine, run_path))

    jobs = machine.jobs_for(BYTES_PER_JOB + BYTES_PER_HEADER * len(output.inputs))
    key = (recipe.preset_path, machine.launcher, machine.compiler, machine.flags, machine.python.include_dir)
    with workspace("module", key) as space:
        space.write(files)
        made = space.run(recipe.module, steps, jobs, partial(explain_failure, output=output))
        path = space.folder / target
        folders = [file.parent for file in ancestors] + _own_library_dirs(recipe, machine)
        require_loadable(path, folders, str(recipe.preset_path))
        return Binary(path, path.read_bytes(), made, space.inputs)


def _cost(unit: str, files: Mapping[str, str]) -> tuple[bool, int]:
    return unit.startswith("pybind11_"), len(files[unit])


def _compile_command(recipe: Recipe, machine: Machine) -> list[str]:
    """The library's variables stay visible, so that a header's `static` is one object in the library and in here."""
    visibility = ["-fvisibility-inlines-hidden", "-fno-semantic-interposition"]
    if not machine.compiler.is_clang:
        visibility.append("-fno-gnu-unique")  # or unrelated modules would share the variables that they name alike
    folders = (*recipe.include_dirs, shipped("runtime") / "include", machine.python.include_dir)
    return [
        *(*machine.launcher, *machine.compiler.command, *COMMON_FLAGS, *visibility),
        *(*recipe.compile_flags, *machine.flags.compile, *(f"-I{folder}" for folder in folders)),
    ]


def _as_c(command: Sequence[str]) -> list[str]:
    return [*(word for word in command if not word.startswith("-std=")), *words_of("CFLAGS"), "-x", "c"]


def _precompile(prelude: str, compiler: Sequence[str], machine: Machine) -> Path:
    output = f"{PRELUDE}.gch"  # both compilers look for this beside a header that -include names
    eager = ["-fpch-instantiate-templates"] if machine.compiler.is_clang else []
    with workspace("prelude", (prelude, compiler, machine.compiler.identity)) as space:
        space.write({PRELUDE: f"#ifndef BINDSMITH_PRELUDE\n#define BINDSMITH_PRELUDE\n{prelude}\n#endif\n"})
        step = Step(output, [*compiler, *eager, "-x", "c++-header", "-c", PRELUDE, "-o", output], source=PRELUDE)
        space.run("headers", [step], 1, explain_failure)
    return space.folder / output


def _own_library_dirs(recipe: Recipe, machine: Machine) -> list[Path]:
    """Those that the dynamic loader may not know."""
    folders = dict.fromkeys(library.parent for library in recipe.libraries)
    system = [folder for folder in machine.compiler.library_dirs if str(folder).startswith(("/usr/lib", "/lib"))]
    return [folder for folder in folders if folder.resolve() not in system]


def _link(
    target: str, objects: list[str], ours: list[Path], recipe: Recipe, machine: Machine, run_path: Sequence[str] | None
) -> Step:
    libraries = [*ours, *recipe.libraries]
    chosen = [*recipe.compile_flags, *machine.flags.compile, *recipe.link_flags]
    exports = shipped("runtime") / "exports.map"
    folders = ["$ORIGIN", *(map(str, _own_library_dirs(recipe, machine)) if run_path is None else run_path)]
    options = [
        *("--gc-sections", "--no-as-needed", "-Bsymbolic-functions", f"--version-script={exports}"),
        *(f"-soname={os.path.basename(target)}", "--disable-new-dtags", f"-rpath={':'.join(folders)}"),
        # The loader searches these before the module, so their copy of a header's variable is the one in use.
        *(f"--auxiliary={library.name}" for library in libraries if is_shared(library)),
        *([] if any(flag.startswith(("-g", "-fsanitize")) and flag != "-g0" for flag in chosen) else ["--strip-all"]),
    ]
    command = [
        *(*machine.compiler.command, "-shared", "-o", target, *objects),
        *([] if any(flag.startswith(("-fuse-ld", "-flto")) for flag in chosen) else machine.compiler.fast_linker),
        *(word for option in options for word in ("-Xlinker", option)),
        "-Wl,--start-group",
        *(word for library in libraries for word in (f"-L{library.parent}", f"-l:{library.name}")),
        "-Wl,--end-group",
        *(flag for flag in recipe.compile_flags if flag.startswith(("-f", "-pthread", "-stdlib"))),
        *(*machine.flags.compile, *recipe.link_flags),
    ]
    return Step(target, command, after=objects, reads=[*libraries, exports])
