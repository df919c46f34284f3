"""Asks the compiler what it takes for granted when it reads a module's headers."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from bindsmith.cache import remembered
from bindsmith.errors import UserError
from bindsmith.output import CompilerView
from bindsmith.toolchain.compiler import FIX, SEARCH_VARIABLES, Compiler
from bindsmith.toolchain.flags import CODE_FLAGS, FILE_OPTIONS, grouped
from bindsmith.tools import ask, run

_DEFINITION = re.compile(r"^#define ((\w+).*)", re.MULTILINE)
_SEARCH_LIST = re.compile(r"<\.\.\.> search starts here:\n(.*)End of search list", re.DOTALL)


def compiler_view(compiler: Compiler, flags: Sequence[str]) -> CompilerView:
    """`flags` are those of a module, without its include folders."""
    options = (word for option in grouped(flags) if option[0] not in FILE_OPTIONS for word in option)
    command = (*compiler.command, *CODE_FLAGS, *options)
    key = (command, compiler.identity, compiler.include_dirs, [os.environ.get(name) for name in SEARCH_VARIABLES])
    return remembered("view", key, lambda: (_describe(command), [__file__]))


def macros_after(compiler: Compiler, flags: Sequence[str], headers: Iterable[Path]) -> dict[str, str]:
    """The definitions in force once the headers are read. An error in them is left for the parser to report."""
    includes = [word for header in headers for word in ("-include", str(header))]
    command = [*compiler.command, *CODE_FLAGS, *flags, *includes, "-x", "c++", "-E", "-dM", os.devnull]
    return _definitions(run(command, fix=FIX).stdout)


def _describe(command: Sequence[str]) -> CompilerView:
    result = run([*command, "-x", "c++", "-E", "-dM", "-v", os.devnull], fix=FIX)
    listed, target = _SEARCH_LIST.search(result.stderr), re.search(r"^Target: (\S+)", result.stderr, re.MULTILINE)
    if result.returncode or not listed or not target:
        said = next((line.partition("error: ")[2] for line in result.stderr.splitlines() if "error: " in line), "")
        problem = f"{Path(command[0]).name} does not compile with the preset's flags: {said}"
        raise UserError(problem, fix="correct `compile_flags`, `defines` or `standard`")
    folders = dict.fromkeys(Path(line.strip()).resolve() for line in listed[1].splitlines())
    builtin = Path(ask([*command, "-print-file-name=include"], fix=FIX).strip()).resolve()
    return CompilerView(
        target=target[1],
        macros=dict(sorted(_definitions(result.stdout).items())),
        system_dirs=tuple(folder for folder in folders if folder not in (builtin, builtin.with_name("include-fixed"))),
        builtin_dir=builtin,
    )


def _definitions(listing: str) -> dict[str, str]:
    return {name: definition for definition, name in _DEFINITION.findall(listing)}
