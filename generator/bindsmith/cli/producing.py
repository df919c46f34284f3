"""The commands that write sources, modules and wheels."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bindsmith.cli import options

if TYPE_CHECKING:
    from bindsmith.generation.generated import Generated


@click.command()
@options.preset
@options.out("build")
@options.python
@options.jobs
@options.launcher
@click.option(
    "--depfile", type=click.Path(dir_okay=False, path_type=Path), help="List the inputs here, for Make or CMake."
)
def build(
    preset: Path, out: Path, python: str | None, jobs: int | None, launcher: str | None, depfile: Path | None
) -> None:
    """Generate and compile an importable module, with its stubs."""
    from bindsmith.build.layout import build_into
    from bindsmith.build.module import write_depfile
    from bindsmith.generation import cached
    from bindsmith.toolchain.machine import find_machine

    machine = find_machine(python, launcher, jobs)
    generated = cached.generate(preset, machine)
    warn(generated.family())
    binaries = build_into(out, generated, machine)
    if depfile:
        write_depfile(depfile, generated, binaries)
    for member, (path, binary) in zip(generated.family(), binaries.items(), strict=True):
        compiled = sum(name.endswith(".o") for name in binary.made)
        state = f"{compiled} compiled" if binary.made else "up to date"
        click.echo(f"{path}: {member.coverage()}; {state}")


@click.command()
@options.presets
@options.out("generated")
@options.python
def generate(presets: tuple[Path, ...], out: Path, python: str | None) -> None:
    """Write sources, stubs, a CMake project and report.json to OUT/<module>/."""
    from bindsmith.generation.cached import generate_all
    from bindsmith.toolchain.machine import find_machine
    from bindsmith.write import publish

    modules = generate_all(presets, find_machine(python))
    warn(modules)
    folders = [member.sources_folder(out) for member in modules]
    touched = publish(out, folders, {})
    for member, folder in zip(modules, folders, strict=True):
        count = sum(folder.path in path.parents for path in touched)
        click.echo(f"{folder.path}: {member.coverage()}; {f'{count} files changed' if count else 'up to date'}")


@click.command()
@options.presets
@options.out("dist")
@options.python
@options.jobs
@options.launcher
def wheel(presets: tuple[Path, ...], out: Path, python: str | None, jobs: int | None, launcher: str | None) -> None:
    """Build manylinux wheels of the modules and of those that they inherit."""
    from bindsmith.distribute.wheel import build_wheels
    from bindsmith.generation.cached import generate_all
    from bindsmith.toolchain.machine import find_machine

    machine = find_machine(python, launcher, jobs)
    modules = generate_all(presets, machine)
    warn(modules)
    for path, release in build_wheels(out, modules, machine).items():
        for member in release.members:
            click.echo(f"{path}: {member.recipe.module}, {member.coverage()}")


COMMANDS = (build, generate, wheel)


def warn(modules: Iterable["Generated"]) -> None:
    for member in modules:
        for warning in member.output.warnings:
            click.echo(f"warning: {warning}", err=True)
