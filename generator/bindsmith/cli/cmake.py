"""The commands that serve a user's CMake project."""

import os
from pathlib import Path

import click

from bindsmith.cli import options
from bindsmith.cli.producing import warn
from bindsmith.errors import UserError

ANY_PATH = click.Path(path_type=Path)


@click.command("cmake-dir")
def cmake_dir() -> None:
    """Print the folder to give CMake as bindsmith_DIR."""
    click.echo(Path(__file__).parents[1] / "cmake")


@click.command("cmake-build", hidden=True)
@options.preset
@options.out("python")
@options.python
@options.launcher
@click.option("--module", required=True, help="The module that CMake expects.")
@click.option("--probe", type=ANY_PATH, required=True, help="The library whose recorded commands give the flags.")
@click.option("--depfile", type=ANY_PATH, required=True)
@click.option("--stage", type=ANY_PATH, help="Also put here what is to be installed.")
@click.option("--build-tree", type=ANY_PATH, default=".", help="The folder that the staged modules must not name.")
@click.option("--run-path", multiple=True, help="A folder in which the staged modules look for libraries.")
def cmake_build(
    preset: Path,
    out: Path,
    python: str | None,
    launcher: str | None,
    module: str,
    probe: Path,
    depfile: Path,
    stage: Path | None,
    build_tree: Path,
    run_path: tuple[str, ...],
) -> None:
    """The build step of bindsmith_add_module."""
    from bindsmith.build.layout import build_into
    from bindsmith.build.module import write_depfile
    from bindsmith.distribute.cmake_target import environment_of, stage_installation
    from bindsmith.generation.cached import generate
    from bindsmith.toolchain.machine import find_machine

    os.environ.update(environment_of(probe, preset))
    machine = find_machine(python, launcher)
    generated = generate(preset, machine)
    if generated.recipe.module != module:
        problem = f"the module is `{generated.recipe.module}`, but bindsmith_add_module was given `{module}`"
        raise UserError(problem, where=str(preset), fix="use one name in both")
    warn(generated.family())
    if stage:  # first, because CMake takes the step for done once the module in `out` is new
        stage_installation(stage, generated, machine, run_path, build_tree)
    write_depfile(depfile, generated, build_into(out, generated, machine))
    click.echo(f"{module}: {generated.coverage()}")


COMMANDS = (cmake_dir, cmake_build)
