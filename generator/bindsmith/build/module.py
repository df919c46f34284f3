"""Compiles and links generated sources."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bindsmith.build.link import link_steps
from bindsmith.build.ninja import Failure
from bindsmith.build.runtime import ARCHIVE, runtime_archive
from bindsmith.build.units import Units
from bindsmith.build.workspace import workspace
from bindsmith.cache import overwrite, remembered
from bindsmith.errors import UserError
from bindsmith.generation.generated import Generated, own_files
from bindsmith.toolchain.machine import Machine
from bindsmith.toolchain.support import require_same_target
from bindsmith.write import write_if_changed

BYTES_PER_JOB, BYTES_PER_HEADER = 512 << 20, 350 << 10


@dataclass(frozen=True)
class Binary:
    path: Path  # in the cache
    data: bytes
    made: Sequence[str]  # the objects and binaries that had to be made
    inputs: Callable[[], list[str]]


def write_depfile(path: Path, generated: Generated, binaries: Mapping[Path, Binary]) -> None:
    """The last of the binaries is the target."""
    read = {*generated.inputs, *own_files(), *(file for binary in binaries.values() for file in binary.inputs())}
    target = list(binaries)[-1].absolute()
    names = [str(target), *sorted(filter(os.path.isfile, read))]
    first, *rest = (re.sub(r"[ #]", r"\\\g<0>", name).replace("$", "$$") for name in names)
    write_if_changed(path, os.fsencode(f"{first}: " + " \\\n  ".join(rest) + "\n"))


def compile_family(
    generated: Generated, machine: Machine, run_path: Callable[[Generated], Sequence[str]] | None = None
) -> dict[str, Binary]:
    """`run_path` says where a wheel's modules look for libraries; without it, they look where those are now."""
    binaries: dict[str, Binary] = {}
    for member in generated.family():
        ancestors = [binaries[ancestor.output.module].path for ancestor in member.family()[:-1]]
        binaries[member.output.module] = _compile(member, ancestors, machine, run_path(member) if run_path else None)
    return binaries


def _compile(generated: Generated, ancestors: list[Path], machine: Machine, run_path: Sequence[str] | None) -> Binary:
    compiler, python = machine.compiler, machine.python
    require_same_target(" ".join(compiler.command), compiler.target, python.executable, python.extension_suffix)
    output, recipe = generated.output, generated.recipe
    runtime = runtime_archive(recipe, machine, has_arrays=bool(output.requirements))
    units = Units(generated, machine)
    compilations = units.steps()
    key = (recipe.preset_path, machine.launcher, machine.compiler, machine.flags, machine.python.include_dir)
    with workspace("module", key, machine) as space:
        space.write(units.files)
        overwrite(space.folder / ARCHIVE, runtime)
        ours = [space.folder / ARCHIVE, *ancestors]
        steps = compilations + link_steps([step.output for step in compilations], ours, recipe, machine, run_path)
        path = space.folder / steps[-1].output

        # A build with nothing to do calls neither of these, and is spared their imports.
        def explain(failures: Sequence[Failure]) -> UserError:
            from bindsmith.build.diagnose import Diagnosis

            return Diagnosis(generated, space.folder, compilations).of_failures(failures)

        def require_loadable() -> tuple[None, list[Path]]:
            from bindsmith.platform.loader import unresolved
            from bindsmith.platform.start_up import require_own_symbols

            folders = [*(file.parent for file in ancestors), *recipe.library_dirs()]
            missing = unresolved(path, folders, machine.python.binary)
            if missing.libraries or missing.versions or missing.symbols:
                from bindsmith.build.diagnose import Diagnosis

                if error := Diagnosis(generated, space.folder, compilations).of_unresolved(path, missing):
                    raise error
            require_own_symbols(path, missing.loaded, machine.python.binary, str(recipe.preset_path))
            return None, [path, *missing.loaded]

        made = space.run(recipe.module, steps, BYTES_PER_JOB + BYTES_PER_HEADER * len(output.inputs), explain)
        remembered("loadable", (path, machine.python.binary), require_loadable)
        return Binary(path, path.read_bytes(), made, space.inputs)
