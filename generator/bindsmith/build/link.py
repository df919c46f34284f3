"""The step that links a module."""

import os
from collections.abc import Sequence
from pathlib import Path

from bindsmith.build.libraries import is_shared, soname
from bindsmith.build.machine import Machine
from bindsmith.build.ninja import Step
from bindsmith.build.recipe import Recipe
from bindsmith.resources import shipped


def link_step(
    target: str, objects: list[str], ours: list[Path], run_path: Sequence[str], recipe: Recipe, machine: Machine
) -> Step:
    """`ours` are the runtime and the inherited modules."""
    libraries = [*ours, *recipe.libraries]
    chosen = [*recipe.compile_flags, *machine.flags.compile, *recipe.link_flags]
    exports = shipped("runtime") / "exports.map"
    options = [
        *("--gc-sections", "--no-as-needed", "-Bsymbolic-functions", f"--version-script={exports}"),
        *(f"-soname={os.path.basename(target)}", "--disable-new-dtags", f"-rpath={':'.join(['$ORIGIN', *run_path])}"),
        # The loader searches these before the module, so their copy of a header's variable is the one in use.
        *(f"--auxiliary={soname(library)}" for library in libraries if is_shared(library) and _can_import_filters()),
        *([] if keeps_debug_information(chosen) else ["--strip-all"]),
    ]
    command = [
        *(*machine.compiler.command, "-shared", "-o", target, *objects),
        *([] if any(flag.startswith(("-fuse-ld", "-flto")) for flag in chosen) else machine.compiler.fast_linker),
        *(word for option in options for word in ("-Xlinker", option)),
        "-Wl,--start-group",
        *(word for library in libraries for word in _naming(library)),
        "-Wl,--end-group",
        *(flag for flag in recipe.compile_flags if flag.startswith(("-f", "-pthread", "-stdlib"))),
        *(*machine.flags.compile, *recipe.link_flags),
    ]
    return Step(target, command, after=objects, reads=[*libraries, exports])


def keeps_debug_information(flags: Sequence[str]) -> bool:
    return any(flag.startswith(("-g", "-fsanitize")) and flag != "-g0" for flag in flags)


def _can_import_filters() -> bool:
    """Before glibc 2.32, dlopen did not relocate a library that --auxiliary names."""
    version = (os.confstr("CS_GNU_LIBC_VERSION") or "").removeprefix("glibc ")
    return [int(part) for part in version.split(".")[:2]] >= [2, 32]


def _naming(library: Path) -> list[str]:
    """Given by its path, a shared library without a soname would be asked for by that path at run time."""
    return [str(library)] if library.suffix == ".a" else [f"-L{library.parent}", f"-l:{library.name}"]
