"""Finds the objects that come and go in a generator's frame."""

from collections.abc import Callable

from bindsmith.frontend.bodies.regions import is_standard
from bindsmith.frontend.libclang import (
    FUNCTIONS,
    ClangType,
    Cursor,
    CursorKind,
    descendants,
    kind_of,
    lib,
    pattern_of,
    referenced,
)
from bindsmith.frontend.syntax import ARRAYS, RECORD, type_of

_MAKERS = frozenset({CursorKind.VAR_DECL, CursorKind.CALL_EXPR})


def frame_of(function: Cursor, definition_of: Callable[[Cursor], Cursor | None]) -> list[ClangType] | None:
    """Its variables and temporaries, with those of the generators that it calls. None if a body is out of sight."""
    found: list[ClangType] = []
    waiting, seen = [function], {function.get_usr()}
    while waiting:
        if (definition := definition_of(waiting.pop())) is None:
            return None
        for each in descendants(definition, _MAKERS):
            if kind_of(each) is CursorKind.VAR_DECL:
                found += [] if lib.clang_Cursor_hasVarDeclGlobalStorage(each) == 1 else [type_of(each)]
            elif kind_of(callee := referenced(each)) is CursorKind.CONSTRUCTOR:
                found.append(type_of(each))
            elif kind_of(callee) in FUNCTIONS:
                found.append(result := callee.result_type.get_canonical())
                if _is_generator(result) and not is_standard(callee) and (usr := callee.get_usr()) not in seen:
                    seen.add(usr)
                    waiting.append(callee)
    return [type_ for type_ in found if type_._kind_id in (RECORD, *ARRAYS)]


def _is_generator(type_: ClangType) -> bool:
    members = pattern_of(type_.get_declaration()).get_children() if type_._kind_id == RECORD else ()
    return any(member.spelling == "promise_type" for member in members)
