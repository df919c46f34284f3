"""Finds the library's own functions that have the name of one in the C library, such as `gamma` or `round`.

The compiler must be told of them, or it computes what the C library's would return in place of calling them.
"""

from collections.abc import Sequence

from bindsmith.output import Output
from bindsmith.platform.libraries import defined_symbols, library_files, linked_files
from bindsmith.preset.recipe import Recipe
from bindsmith.toolchain.compiler import Compiler


def namesakes(output: Output, recipe: Recipe, compiler: Compiler, inherited: Sequence[str]) -> tuple[str, ...]:
    standard = library_files((), compiler.library_dirs)
    functions = {symbol.name for symbol in output.symbols if symbol.kind == "function"}
    shared = {name.rpartition("::")[2] for name in functions} & defined_symbols(standard)
    if not shared:
        return tuple(sorted(set(inherited)))
    libraries = [file for file in linked_files(recipe.libraries, compiler.library_dirs) if file not in standard]
    in_sources = shared & functions if recipe.sources else set()  # any global function may be among them
    return tuple(sorted({*inherited, *in_sources, *shared & defined_symbols(libraries)}))
