"""Finds the signs, in a library's headers, of what its global state can point to."""

from collections.abc import Sequence

from bindsmith.frontend.libclang import Cursor, CursorKind, TypeKind, kind_of, lib
from bindsmith.frontend.nesting import scope_of
from bindsmith.frontend.syntax import RECORD, type_of
from bindsmith.frontend.types import TypeReader
from bindsmith.model.types import Type

_INDIRECT = (TypeKind.POINTER.value, TypeKind.LVALUEREFERENCE.value)


def global_targets(library: Sequence[Cursor], types: TypeReader) -> frozenset[tuple[tuple[str, ...], Type]]:
    """Of `extern Logger *logger;` and of `Logger &logger();`, each with its namespace."""
    variables = [(each, type_of(each)) for each in library if kind_of(each) is CursorKind.VAR_DECL]
    functions = (each for each in library if kind_of(each) is CursorKind.FUNCTION_DECL)
    getters = [(each, type_of(each).get_result()) for each in functions if lib.clang_Cursor_getNumArguments(each) == 0]
    return frozenset(
        (scope_of(declaration), types.read(type_.get_pointee()).plain)
        for declaration, type_ in (*variables, *getters)
        if type_._kind_id in _INDIRECT and type_.get_pointee()._kind_id == RECORD
    )
