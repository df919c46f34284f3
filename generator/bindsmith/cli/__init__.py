"""The `bindsmith` command. Each subcommand imports its work when it runs, so that start-up stays quick."""

import atexit
import gc
import sys

import click

from bindsmith import interrupts
from bindsmith.cli import authoring, cmake, inspecting, producing
from bindsmith.errors import UserError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="bindsmith", message="%(package)s %(version)s")
def bindsmith() -> None:
    """Python bindings for C++ libraries, from unmodified headers.

    PRESET is the path of a YAML file, or the name of a shipped preset.
    Exit status: 0 success, 1 drift (check only), 2 bad input or a failed build.
    """


for command in (*authoring.COMMANDS, *producing.COMMANDS, *inspecting.COMMANDS, *cmake.COMMANDS):
    bindsmith.add_command(command)


def main() -> None:
    interrupts.end_at_once()
    atexit.register(gc.freeze)  # spares the exit a collection of everything, translation units included
    try:
        sys.exit(bindsmith.main(prog_name="bindsmith", standalone_mode=False))
    except click.Abort:
        click.echo("interrupted", err=True)
        sys.exit(130)
    except click.ClickException as error:
        error.show()
    except UserError as error:
        click.echo(f"error: {error}", err=True)
    except OSError as error:
        fix = "check the path, its permissions and the free space; BINDSMITH_CACHE_DIR moves the cache"
        click.echo(f"error: {UserError(error.strerror or str(error), where=error.filename or '', fix=fix)}", err=True)
    except Exception:  # Python's own status for it, 1, would pass for drift
        sys.excepthook(*sys.exc_info())
        click.echo("error: this is a bug in bindsmith; please report it with the lines above", err=True)
    sys.exit(2)
