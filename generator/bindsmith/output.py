"""What goes into and comes out of `pipeline.render`, the path from a project to generated files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True)
class CompilerView:
    """What the compiler takes for granted, given a module's flags."""

    command: tuple[str, ...]  # with those flags
    target: str  # such as x86_64-linux-gnu
    macros: Mapping[str, str]  # the predefined ones: by name, what follows #define
    system_dirs: tuple[Path, ...]  # its search list, without `builtin_dir`
    builtin_dir: Path  # where stddef.h and the intrinsics are

    @property
    def cpp_library_dirs(self) -> list[Path]:
        return [folder for folder in self.system_dirs if "c++" in folder.parts[-3:]]


@dataclass(frozen=True)
class Host:
    """What generation needs to know about this machine."""

    view: CompilerView
    flags: tuple[str, ...]  # those of CXXFLAGS that the project does not hold
    python_include_dir: Path
    library_symbols: frozenset[str]  # defined by the project's libraries, its parents', libc, libm and libstdc++


class Symbol(NamedTuple):
    """One declaration and what became of it. Every build loads them all, which is quicker for a tuple."""

    name: str  # qualified, as `skip` and `rules` write it
    declaration: str  # with its parameters, for a function; a `skip` entry for this overload alone
    kind: str  # function, method, constructor, field, variable, class, enum, alias or macro
    header: str  # as it is included
    line: int
    python_name: str = ""  # dotted, from the top of the module; empty if skipped
    signatures: tuple[str, ...] = ()  # "(x: int, y: float = ...) -> str", or a field's type
    # A function's contract, a sentence for each conclusion with its evidence.
    roles: tuple[str, ...] = ()
    ownership: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()  # those of them that rest on a name alone
    reason: str = ""  # a short code that is the same for all skips of one kind; empty if bound
    detail: str = ""
    remedy: str = ""


@dataclass(frozen=True)
class Export:
    """A class or enum that inheriting modules share."""

    module: str
    path: str
    named: bool


class Passage(NamedTuple):
    """Some lines of a shard, so that an error in them can be traced to a declaration."""

    lines: range
    names: tuple[str, ...]  # that they define
    declaration: str  # empty for shared code
    needs: tuple[str, ...]  # the names that they use


@dataclass(frozen=True)
class Output:
    module: str
    # By path below DIR/<module>/. Every *.cpp is a unit of the module. Each shard_*.cpp includes prelude.hpp
    # first, and never pybind11; pybind11_*.cpp units need pybind11. Stubs are the *.pyi files, laid out as a package.
    files: Mapping[str, str]
    passages: Mapping[str, tuple[Passage, ...]]  # by shard
    symbols: tuple[Symbol, ...]
    exports: Mapping[str, Export]  # by C++ type, its parents' included
    inputs: tuple[Path, ...]  # every header that was read, and after them the sources with their own headers
    warnings: tuple[str, ...]  # such as a rule that matches nothing
    compile_flags: tuple[str, ...]  # that these sources need
    requirements: tuple[str, ...]  # the Python packages that its arrays cross as
