"""Runs the pipeline on a preset, and adds to its output what a team needs around the sources."""

import gc
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

from bindsmith.generation.cmake import cmake_project
from bindsmith.generation.fingerprint import fingerprint
from bindsmith.generation.generated import Generated
from bindsmith.generation.namesakes import namesakes
from bindsmith.output import Host
from bindsmith.platform.capacity import available_cores
from bindsmith.platform.libraries import defined_symbols, library_files, with_members
from bindsmith.platform.memory import is_large, release_free_memory
from bindsmith.preset.load import load_layer
from bindsmith.preset.locate import Located, locate
from bindsmith.preset.project import Project
from bindsmith.progress import status
from bindsmith.toolchain.lookups import Lookups
from bindsmith.toolchain.machine import Machine
from bindsmith.toolchain.view import compiler_view


def describe_host(located: Located, machine: Machine) -> tuple[Host, list[Path]]:
    """With the libraries that were read."""
    recipe, flags = located.project.recipe, tuple(machine.flags.compile)
    libraries = library_files(recipe.libraries, machine.compiler.library_dirs)
    view = compiler_view(machine.compiler, (*recipe.compile_flags, *flags))
    return Host(view, flags, machine.python.include_dir, defined_symbols(libraries)), with_members(libraries)


def _beside_parents(project: Project, work: Callable[[], None]) -> AbstractContextManager[None]:
    if not project.parents or available_cores() == 1:
        return nullcontext()
    from bindsmith.platform.workers import meanwhile

    return meanwhile(work)


def regenerate(
    preset: Path, source: bytes, machine: Machine, generate_parent: Callable[[Path], Generated]
) -> Generated:
    located = locate(load_layer(preset, source), machine)
    project, recipe = located.project, located.project.recipe
    host, libraries = describe_host(located, machine)

    from bindsmith.generation.pipeline import precompile, render  # slow to import, so a bad preset is refused first

    with _beside_parents(project, partial(precompile, project, host)):
        parents = tuple(generate_parent(parent.recipe.preset_path) for parent in project.parents)
    with status(project.preset.module, "reading the headers"):
        output = render(project, host, [parent.output for parent in parents])
    if is_large():  # the plan and the translation units are held by cycles, and would stay through the build
        gc.collect()
        release_free_memory()
    inputs = {
        *map(str, (*located.consulted, *output.inputs, *recipe.sources, *recipe.additions, *libraries)),
        *Lookups((*recipe.include_dirs, *host.view.system_dirs), recipe.compile_flags).behind(output.inputs),
        *(path for parent in parents for path in parent.inputs),
    }
    inherited = [member.recipe for parent in parents for member in parent.family()]
    own_names = namesakes(output, recipe, machine.compiler, [name for parent in parents for name in parent.namesakes])
    return Generated(
        output=output,
        recipe=recipe,
        cmake_project=cmake_project(located, output, own_names),
        fingerprint=fingerprint(output, recipe, machine, inherited),
        namesakes=own_names,
        parents=parents,
        inputs=tuple(sorted(inputs)),
    )
