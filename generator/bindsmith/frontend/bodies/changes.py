"""Finds what an expression assigns, or lets a callee assign."""

import re
from collections.abc import Iterator

from bindsmith.frontend.bodies.regions import carries, is_standard
from bindsmith.frontend.libclang import FUNCTIONS, Cursor, CursorKind, descendants, kind_of, referenced
from bindsmith.frontend.syntax import (
    ADDRESS_OF,
    DECREMENTS,
    INCREMENTS,
    POINTERS,
    RECORD,
    REFERENCES,
    operands,
    receiver_and_arguments,
    type_of,
    unary_operator,
    variable_of,
)
from bindsmith.model.bodies import Change

_C = CursorKind
CHANGERS = frozenset({_C.BINARY_OPERATOR, _C.COMPOUND_ASSIGNMENT_OPERATOR, _C.UNARY_OPERATOR, _C.CALL_EXPR})
INDIRECT = (*POINTERS, *REFERENCES)
_ADVANCING = frozenset(f"operator{sign}" for sign in ("++", "--", "+=", "-=", "*=", "/="))
_STANDARD_CHANGERS = re.compile("append|assign|emplace|erase|insert|replace|try_emplace")  # that return a part too


def variables_changed_in(code: Cursor) -> list[int]:
    """Not a pointer that is only passed to a callee, which changes what it points to."""
    places = []
    for expression in descendants(code, CHANGERS):
        places += operands(expression) if unary_operator(expression) == ADDRESS_OF else []
        for place, how in changed_by(expression):  # an argument that nothing converts is bound to a reference
            places += [place] if how is not Change.OTHER or kind_of(place) is _C.DECL_REF_EXPR else []
    return [variable for variable in map(variable_of, places) if variable is not None]


def changed_by(expression: Cursor) -> Iterator[tuple[Cursor, Change]]:
    kind = kind_of(expression)
    if kind is _C.BINARY_OPERATOR and expression.spelling == "=":
        yield operands(expression)[0], Change.ASSIGNS
    elif kind is _C.COMPOUND_ASSIGNMENT_OPERATOR or unary_operator(expression) in (*INCREMENTS, *DECREMENTS):
        yield operands(expression)[0], Change.ADVANCES
    elif kind is _C.CALL_EXPR and kind_of(callee := referenced(expression)) in FUNCTIONS:
        receivers, arguments = receiver_and_arguments(expression)
        if receivers and (how := _change_of_receiver(callee)):
            yield receivers[0], how
        for argument, parameter in zip(arguments, callee.get_arguments(), strict=False):
            if (type_ := type_of(parameter))._kind_id in INDIRECT and not type_.get_pointee().is_const_qualified():
                yield argument, Change.OTHER


def _change_of_receiver(method: Cursor) -> Change | None:
    if method.spelling == "operator=":
        return Change.ASSIGNS
    if method.spelling in _ADVANCING:
        return Change.ADVANCES
    result = type_of(method).get_result()
    gives_a_part = result._kind_id in INDIRECT or (result._kind_id == RECORD and carries(result))
    only_looks = is_standard(method) and gives_a_part and not _STANDARD_CHANGERS.match(method.spelling)
    return None if method.is_const_method() or only_looks else Change.OTHER
