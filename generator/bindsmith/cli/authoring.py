"""The commands that help to write a preset."""

from pathlib import Path

import click

from bindsmith.cli import options


@click.command()
@click.argument("headers", metavar="HEADER...", type=click.Path(dir_okay=False), nargs=-1, required=True)
@click.option("--module", metavar="NAME", help="The import name.  [default: the first header's]")
@click.option(
    "--compile-commands",
    type=click.Path(exists=True, path_type=Path),
    help="Take flags and sources from this compile_commands.json.  [default: the one here or in build/]",
)
@click.option("--pkg-config", metavar="NAME", multiple=True, help="Take flags and libraries from pkg-config.")
@click.option("--include-dir", "-I", "include_dirs", type=click.Path(exists=True, file_okay=False), multiple=True)
@click.option("--define", "-D", "defines", metavar="NAME[=VALUE]", multiple=True, help="A macro that the headers need.")
@click.option("--library", "-l", "libraries", metavar="NAME", multiple=True, help="A library to link to.")
@options.python
def init(
    headers: tuple[str, ...],
    module: str | None,
    compile_commands: Path | None,
    pkg_config: tuple[str, ...],
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
    libraries: tuple[str, ...],
    python: str | None,
) -> None:
    """Write <module>.yaml, a working preset for the headers."""
    from bindsmith.authoring.start import Wishes, write_preset
    from bindsmith.toolchain.machine import find_machine

    wishes = Wishes(headers, module, compile_commands, pkg_config, include_dirs, defines, libraries)
    path, generated = write_preset(wishes, find_machine(python))
    click.echo(f"wrote {path}\n{generated.coverage()}\nnext: bindsmith build {path}")


@click.command()
@options.preset
@click.argument("cpp", metavar="'C++ TYPE'")
@click.option("--name", help="The Python name.  [default: derived from the type, as JavaCPP does]")
@options.python
def add(preset: Path, cpp: str, name: str | None, python: str | None) -> None:
    """Check a template instantiation against the headers, and add it to the preset."""
    from bindsmith.authoring.add import add_instantiation
    from bindsmith.toolchain.machine import find_machine

    click.echo(add_instantiation(preset, cpp, name, find_machine(python)))


@click.command()
@click.option("--format", "style", type=click.Choice(["json", "markdown"]), default="json", show_default=True)
def schema(style: str) -> None:
    """Print what a preset may say: a JSON Schema for editors, or the reference page."""
    from bindsmith.preset.reference import json_schema, reference_page

    click.echo(reference_page() if style == "markdown" else json_schema(), nl=False)


COMMANDS = (init, add, schema)
