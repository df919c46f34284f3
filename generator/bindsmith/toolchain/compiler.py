"""The C++ compiler, and what it says about itself."""

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bindsmith.cache import remembered, signature
from bindsmith.errors import UserError
from bindsmith.platform.linker import Linker, describe_linker, installed_fast_linkers
from bindsmith.toolchain.support import require_64_bits, require_compiler
from bindsmith.tools import ask, run, words_of

FIX = "install one, as in `apt install g++`, or name it in CXX"
SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    identity: str  # changes when the compiler is replaced
    family: str  # g++ or clang++
    version: int
    include_dirs: tuple[Path, ...]  # without the folders of its builtin headers
    library_dirs: tuple[Path, ...]
    linker: Linker

    @property
    def is_clang(self) -> bool:
        return self.family == "clang++"


def find_compiler(flags: tuple[str, ...]) -> Compiler:
    """`flags` are the user's, which can choose another standard library or system root."""
    words = words_of("CXX") or (next(filter(shutil.which, ("g++", "clang++")), "c++"),)
    if not (program := shutil.which(words[0])):
        raise UserError(f"cannot find the C++ compiler `{words[0]}`", fix=FIX)
    command = (os.path.abspath(program), *words[1:])
    programs = [path for word in command if (path := shutil.which(word))]  # as in CXX="ccache g++"
    key = (command, programs, flags, installed_fast_linkers(), [os.environ.get(name) for name in SEARCH_VARIABLES])
    return remembered("compiler", key, lambda: _describe(command, flags, programs))


def _describe(command: tuple[str, ...], flags: tuple[str, ...], programs: list[str]) -> tuple[Compiler, list[str]]:
    """With the files that the answer depends on."""
    result = run([*command, *flags, "-x", "c++", "-E", "-dM", "-v", os.devnull], fix=FIX)
    listed = re.search(r"<\.\.\.> search starts here:\n(.*)End of search list", result.stderr, re.DOTALL)
    if result.returncode or not listed:
        said = "".join(f"\n  {line}" for line in result.stderr.splitlines() if "error" in line)
        raise UserError(f"`{' '.join((*command, *flags))}` does not compile C++{said}", fix="check CXX and CXXFLAGS")
    macros = dict(re.findall(r"^#define (\w+) (.*)", result.stdout, re.MULTILINE))
    family = "clang++" if "__clang__" in macros else "g++"
    version = int(macros.get("__clang_major__") or macros.get("__GNUC__", 0))
    require_compiler(" ".join(command), family, version)
    require_64_bits(" ".join(command), int(macros.get("__SIZEOF_POINTER__", 8)))
    builtin = Path(ask([*command, *flags, "-print-file-name=include"], fix=FIX).strip()).resolve()
    search = ask([*command, *flags, "-print-search-dirs"], fix=FIX).partition("libraries: =")[2].strip()
    compiler = Compiler(
        command=command,
        identity=f"{macros.get('__VERSION__')} {[signature(program) for program in programs]}",
        family=family,
        version=version,
        include_dirs=tuple(
            folder
            for folder in _folders(listed[1].splitlines())
            if folder not in (builtin, builtin.with_name("include-fixed"))
        ),
        library_dirs=_folders([*search.split(os.pathsep), "/usr/local/lib"]),  # the last is the linker's own
        linker=describe_linker(command, FIX),
    )
    # A folder on the search path may appear, or be a link that moves.
    absent = re.findall(r'^ignoring nonexistent directory "(.*)"', result.stderr, re.MULTILINE)
    searched = [*absent, *map(str.strip, listed[1].splitlines()), *os.environ.get("LIBRARY_PATH", "").split(os.pathsep)]
    return compiler, [__file__, *programs, *filter(None, searched)]


def _folders(names: Iterable[str]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(Path(name.strip()).resolve() for name in names if os.path.isdir(name.strip())))
