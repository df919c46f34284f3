"""Loads libclang's Python binding, cindex, and replaces the parts of it that slow down a walk of the headers."""

import ctypes
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from bindsmith.errors import UserError

REQUIREMENT = "libclang-ng==22.1.4.2"

try:
    from clang import cindex

    cindex.cdll = ctypes.pydll  # releasing the GIL takes longer than most of libclang's functions do
    lib = cindex.conf.lib
    lib.clang_visitCXXMethods  # noqa: B018
    cindex.Type.get_methods  # noqa: B018
except Exception as error:
    raise UserError(
        "libclang-ng is missing, or the `libclang` package has overwritten it (both install `clang/`)",
        fix=f"{sys.executable} -m pip install --force-reinstall --no-deps {REQUIREMENT}",
    ) from error

__all__ = ["REQUIREMENT", "cindex", "lib"]

_CONTINUE = 1  # CXChildVisit_Continue and CXVisit_Continue


def _release_the_gil_in(name: str) -> None:
    function = getattr(lib, name)
    setattr(lib, name, ctypes.CFUNCTYPE(function.restype, *function.argtypes)((name, lib)))


def _drop_null_guards() -> None:
    """cindex gives None for a null cursor, yet wraps each method in a check for one. It takes a tenth of a walk."""
    for name, member in list(vars(cindex.Cursor).items()):
        function: Any = member.fget if isinstance(member, property) else member
        if getattr(function, "__qualname__", "").startswith("cursor_null_guard."):
            unguarded = inspect.getclosurevars(function).nonlocals["func"]
            setattr(cindex.Cursor, name, property(unguarded) if isinstance(member, property) else unguarded)


@cindex.cursor_visit_callback  # type: ignore[untyped-decorator]
def _collect_child(child: Any, _parent: Any, found: list[Any]) -> int:
    found.append(child)
    return _CONTINUE


@cindex.fields_visit_callback  # type: ignore[untyped-decorator]
def _collect_member(member: Any, found: list[Any]) -> int:
    found.append(member)
    return _CONTINUE


def _listing(visit: Any, collect: Any) -> Callable[[Any], Iterator[Any]]:
    """cindex would make a new native callback for each list."""

    def cursors(owner: Any) -> Iterator[Any]:
        found: list[Any] = []
        try:
            visit(owner, collect, found)
        except ctypes.ArgumentError as error:  # ctypes wraps it, if the stack runs out while it converts the list
            raise RecursionError from error
        for cursor in found:
            cursor._tu = owner._tu
        return iter(found)

    return cursors


def _argument_types(function: Any) -> list[Any]:
    """cindex would define a new class for each list."""
    count = lib.clang_getNumArgTypes(function)
    return [_in_unit_of(lib.clang_getArgType(function, index), function) for index in range(count)]


def _in_unit_of(result: Any, origin: Any) -> Any:
    result._tu = origin._tu
    return result


def _cursor_or_none(result: Any, origin: Any, null: int = cindex.CursorKind.INVALID_FILE.value) -> Any:
    """`origin` is a cursor, a type or the unit itself. cindex would tell a null cursor with a native call."""
    if result._kind_id == null:
        return None
    result._tu = getattr(origin, "_tu", origin)
    return result


_release_the_gil_in("clang_parseTranslationUnit")
_release_the_gil_in("clang_disposeTranslationUnit")
_drop_null_guards()
cindex.BaseEnumeration.__hash__ = object.__hash__  # Enum's own is written in Python
for _kinds in cindex.BaseEnumeration.__subclasses__():
    _kinds.from_id = cache(_kinds)
cindex.Cursor.from_result = cindex.Cursor.from_cursor_result = staticmethod(_cursor_or_none)
cindex.Cursor.from_non_null_cursor_result = cindex.Type.from_result = staticmethod(_in_unit_of)
cindex.Cursor.get_children = _listing(lib.clang_visitChildren, _collect_child)
cindex.Type.get_bases = _listing(lib.clang_visitCXXBaseClasses, _collect_member)
cindex.Type.get_fields = _listing(lib.clang_Type_visitFields, _collect_member)
cindex.Type.get_methods = _listing(lib.clang_visitCXXMethods, _collect_member)
cindex.Type.argument_types = _argument_types
