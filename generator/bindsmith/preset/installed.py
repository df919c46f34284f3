"""Finds what a preset names among the installed software: Python packages and pkg-config's entries."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from bindsmith.errors import UserError
from bindsmith.platform.libraries import find_library, is_archive
from bindsmith.platform.link_line import Library
from bindsmith.preset.schema import Package
from bindsmith.toolchain.flags import Flags
from bindsmith.toolchain.interpreter import Interpreter
from bindsmith.tools import ask

FIND_PACKAGE = """
import importlib.util, sys
sys.path[:] = filter(None, sys.path)
spec = importlib.util.find_spec(sys.argv[1])
sys.stdout.buffer.write(next(iter(spec and spec.submodule_search_locations or [""])).encode())
"""


def package_folder(name: str, package: Package, python: Interpreter, where: str) -> Path:
    top, *inner = name.split(".")  # asking for `a.b` would import `a`
    folder = ask([python.executable, "-c", FIND_PACKAGE, top], fix="check --python", where=where)
    if not folder:
        fix = f"run `{package.install or f'pip install {name}'}`, or name its environment with --python"
        raise UserError(f"the package `{name}` is not installed for {python.executable}", where=where, fix=fix)
    return Path(folder, *inner)


def own_pybind11() -> Path:
    spec = find_spec("pybind11")
    if not spec or not spec.origin:
        raise UserError("pybind11 is not installed", fix="run `pip install pybind11`")
    return Path(spec.origin).parent / "include"


def pkg_config(names: Sequence[str], where: str = "") -> Flags:
    return Flags.parse(_words(_query(["--cflags"], names, where)), _words(_query(["--libs"], names, where)), Path.cwd())


def with_private_libraries(name: str, flags: Flags, system_dirs: Sequence[Path]) -> Flags:
    """A static library does not bring along those that it needs. One that is not installed may go unused."""
    public = [item for item in flags.link_line if isinstance(item, Library)]
    files = (find_library(library.name, (*flags.library_dirs, *system_dirs)) for library in public)
    if not any(file and is_archive(file) for file in files):
        return flags
    static = Flags.parse((), _words(_query(["--libs", "--static"], [name], "")), Path.cwd())
    line = [
        replace(item, is_optional=item not in public) if isinstance(item, Library) else item
        for item in static.link_line
    ]
    return replace(flags, library_dirs=static.library_dirs, link_line=line)


def pkg_config_files(name: str) -> list[Path]:
    """The entry, and the folders in which it or one that it requires could change."""
    folders = os.environ.get("PKG_CONFIG_PATH", "").split(os.pathsep)
    folders += _query(["--variable=pcfiledir"], [name], "").splitlines()
    return [path for folder in filter(None, folders) for path in (Path(folder), *Path(folder).glob("*.pc"))]


def _query(options: Sequence[str], names: Sequence[str], where: str) -> str:
    fix = f"install pkg-config and the development package of {', '.join(names)}, or set PKG_CONFIG_PATH"
    return ask([os.environ.get("PKG_CONFIG", "pkg-config"), *options, "--", *names], fix=fix, where=where)


def _words(printed: str) -> list[str]:
    """pkg-config escapes each byte of a character on its own, so the bytes are decoded again once they are together."""
    return [os.fsdecode(os.fsencode(word)) for word in shlex.split(printed)]
