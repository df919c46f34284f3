"""The steps that link a module."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from bindsmith.build.ninja import Step
from bindsmith.platform.libraries import is_shared
from bindsmith.preset.recipe import Recipe
from bindsmith.resources import shipped
from bindsmith.toolchain.machine import Machine


def link_steps(
    objects: list[str], ours: list[Path], recipe: Recipe, machine: Machine, wheel_run_path: Sequence[str] | None
) -> list[Step]:
    """`ours` are the runtime and the inherited modules. The last step makes the module."""
    name = recipe.module + machine.python.extension_suffix
    target = name if wheel_run_path is None else f"wheel/{name}"
    run_path = ["$ORIGIN", *(map(str, recipe.library_dirs()) if wheel_run_path is None else wheel_run_path)]
    libraries = [*ours, *recipe.libraries]
    shared = list(filter(is_shared, libraries))
    linked = f"{target}.linked" if shared else target
    chosen = [*recipe.compile_flags, *machine.flags.compile, *recipe.link_flags]
    own_linker = any(flag.startswith(("-fuse-ld", "-flto")) for flag in chosen)
    exports, script = shipped("runtime") / "exports.map", shipped("runtime") / "share_variables.py"
    options = [
        *("--gc-sections", "--no-as-needed", "-Bsymbolic-functions", f"--version-script={exports}"),
        *(f"-soname={name}", "--disable-new-dtags", f"-rpath={':'.join(run_path)}"),
        *([] if keeps_debug_information(chosen) else ["--strip-all"]),
    ]
    if wheel_run_path is None and not own_linker and machine.compiler.packs_relocations and _loads_packed_relocations():
        options += ["-z", "pack-relative-relocs"]  # the tables are mostly pointers
    command = [
        *(*machine.compiler.command, "-shared", "-o", linked, *objects),
        *([] if own_linker else machine.compiler.fast_linker),
        *(word for option in options for word in ("-Xlinker", option)),
        "-Wl,--start-group",
        *(word for library in libraries for word in _naming(library)),
        "-Wl,--end-group",
        *(flag for flag in recipe.compile_flags if flag.startswith(("-f", "-pthread", "-stdlib"))),
        *(*machine.flags.compile, *recipe.link_flags),
    ]
    steps = [Step(linked, command, after=objects, reads=[*libraries, exports])]
    if shared:
        python = os.path.realpath(sys.executable)
        steps.append(Step(target, [python, "-IS", script, linked, target, *shared], after=[linked], reads=[script]))
    return steps


def keeps_debug_information(flags: Sequence[str]) -> bool:
    return any(flag.startswith(("-g", "-fsanitize")) and flag != "-g0" for flag in flags)


def _loads_packed_relocations() -> bool:
    version = (os.confstr("CS_GNU_LIBC_VERSION") or "").removeprefix("glibc ")
    return [int(part) for part in version.split(".")[:2]] >= [2, 36]


def _naming(library: Path) -> list[str]:
    """Given by its path, a shared library without a soname would be asked for by that path at run time."""
    return [str(library)] if library.suffix == ".a" else [f"-L{library.parent}", f"-l:{library.name}"]
