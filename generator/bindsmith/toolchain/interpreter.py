"""The Python that a module is built for."""

import ast
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from bindsmith.cache import remembered
from bindsmith.errors import UserError
from bindsmith.tools import ask

DESCRIBE = """
import sys, sysconfig
abi = "cp%d%d" % sys.version_info[:2]
platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
tag = "-".join([abi, abi + sys.abiflags, platform])
suffix = sysconfig.get_config_var("EXT_SUFFIX")
print(ascii((sys.version_info[:2], sysconfig.get_path("include"), suffix, tag, sys.path[1:])))
"""
FIX = "give --python a Python 3.10 or later, or the folder of its virtual environment"


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    include_dir: Path
    extension_suffix: str
    wheel_tag: str
    search_path: tuple[Path, ...]


def find_interpreter(name: str | None) -> Interpreter:
    name = name or sys.executable
    found = shutil.which(os.path.join(name, "bin", "python")) or shutil.which(name)
    if not found:
        raise UserError(f"there is no Python at `{name}`", fix=FIX)
    executable = Path(found).absolute()  # not resolved: a virtual environment's is a link to the base
    variables = [os.environ.get(variable) for variable in ("PYTHONPATH", "PYTHONHOME", "PYENV_VERSION")]
    return remembered("python", (executable, variables), lambda: _describe(executable))


def _describe(executable: Path) -> tuple[Interpreter, list[Path]]:
    answer = ask([executable, "-c", DESCRIBE], fix=FIX)
    try:
        version, include, suffix, tag, search_path = ast.literal_eval(answer)
    except (SyntaxError, ValueError):
        raise UserError(f"{executable} is not a Python", fix=FIX) from None
    if version < (3, 10):
        raise UserError(f"{executable} is too old", fix=FIX)
    if not (header := Path(include, "Python.h")).is_file():
        raise UserError(f"{header} is missing", fix="install Python's headers, as in `apt install python3-dev`")
    python = Interpreter(executable, header.parent, suffix, tag, tuple(map(Path, search_path)))
    return python, [Path(__file__), executable, header, *python.search_path]
