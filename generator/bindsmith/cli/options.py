"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

Command = TypeVar("Command", bound=Callable[..., Any])


class PresetType(click.ParamType[Path]):
    name = "preset"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        from bindsmith.preset.lookup import find_preset

        return find_preset(value)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        from glob import escape, glob

        from bindsmith.preset.lookup import shipped_presets

        names = [name for name in shipped_presets() if name.startswith(incomplete)]
        paths = [path for pattern in ("*.yaml", "*.yml", "*/") for path in sorted(glob(escape(incomplete) + pattern))]
        return [CompletionItem(name) for name in (*names, *paths)]


preset = click.argument("preset", type=PresetType())
presets = click.argument("presets", metavar="PRESET...", type=PresetType(), nargs=-1, required=True)
python = click.option(
    "--python", metavar="PATH", help="The interpreter or virtual environment to build for, and to find packages in."
)
jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1), help="Compilers to run at once.  [default: as the cores and memory allow]"
)
launcher = click.option(
    "--launcher",
    metavar="PROGRAM",
    envvar=["BINDSMITH_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER", "CXX_COMPILER_LAUNCHER"],
    help="Run the compiler through ccache, sccache or distcc.  [env var: BINDSMITH_LAUNCHER]",
)


def out(default: str) -> Callable[[Command], Command]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--out", type=folder, default=default, show_default=True, help="The folder for the output.")
