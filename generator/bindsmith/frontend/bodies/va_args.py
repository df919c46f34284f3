"""Finds the types that a body reads from its `...`, in their order as far as that is fixed."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from bindsmith.frontend.libclang import ClangType, Cursor, CursorKind, TypeKind, descendants, kind_of
from bindsmith.frontend.syntax import LOOPS, children, integer_value, is_whole, operands, type_of, variable_of
from bindsmith.model.variadics import Order, Reads, Takes

_C = CursorKind
_BRANCHES = frozenset({*LOOPS, _C.IF_STMT, _C.SWITCH_STMT, _C.CONDITIONAL_OPERATOR, _C.LAMBDA_EXPR, _C.CXX_TRY_STMT})
_JUMPS = frozenset({_C.BREAK_STMT, _C.RETURN_STMT, _C.GOTO_STMT})
_LABELS = (_C.CASE_STMT, _C.DEFAULT_STMT)


def read_va_args(definition: Cursor) -> Reads:
    body = children(definition)[-1]
    starts = _calls(body, "va_start")
    if not starts:
        return Reads()
    lists = {variable_of(next(start.get_arguments())) for start in starts}
    if None in lists:
        return Reads()
    reader = _Reader(lists, body)
    if len(starts) > 1:
        return Reads((reader.anywhere,))
    statements = list(_flattened(children(body)))
    first = next(filter(reader.reads_in, statements), None)
    parameters = [each.data[0] for each in definition.get_arguments()]
    if first is None or kind_of(first) is not _C.SWITCH_STMT:
        return Reads(reader.order(statements))
    if (selector := variable_of(operands(first)[0])) not in parameters:
        return Reads((reader.anywhere,))
    cases = list(_flattened(children(first)[-1:]))
    values = ((integer_value(children(each)[0]), at) for at, each in enumerate(cases) if kind_of(each) is _C.CASE_STMT)
    options = {value: reader.order(cases[at:]) for value, at in values if value is not None}
    return Reads((reader.anywhere,), parameters.index(selector), options)


class _Reader:
    def __init__(self, lists: set[int | None], body: Cursor) -> None:
        self._lists = lists
        self.anywhere = reduce(or_, self.reads_in(body), Takes.NULL) or Takes.ANY

    def reads_in(self, statement: Cursor) -> list[Takes]:
        """Whatever else is given the list may read anything."""
        unexposed = descendants(statement, frozenset({_C.UNEXPOSED_EXPR}))
        reads = [_taken_as(type_of(each)) for each in unexposed if self._is_va_arg(each)]
        uses = sum(variable_of(each) in self._lists for each in descendants(statement, frozenset({_C.DECL_REF_EXPR})))
        is_passed_on = uses > len(reads) + len(_calls(statement, "va_start", "va_end"))
        return [*reads, Takes.ANY, Takes.ANY] if is_passed_on else reads

    def order(self, statements: Iterable[Cursor]) -> Order:
        found: list[Takes] = []
        for statement in statements:
            reads = [] if kind_of(statement) in _LABELS else self.reads_in(statement)
            if reads and (len(set(reads)) > 1 or Takes.ANY in reads or _may_skip(statement)):
                break
            found += reads
            if kind_of(statement) not in _LABELS and _may_jump(statement):
                break
        return (*found, self.anywhere)

    def _is_va_arg(self, expression: Cursor) -> bool:
        """Libclang shows it as it does a conversion of the list, but with another type."""
        inner = operands(expression)
        return (
            len(inner) == 1 and variable_of(inner[0]) in self._lists and "va_list" not in type_of(expression).spelling
        )


def _may_skip(statement: Cursor) -> bool:
    operators = descendants(statement, frozenset({_C.BINARY_OPERATOR}))
    return bool(descendants(statement, _BRANCHES)) or any(each.spelling in ("&&", "||") for each in operators)


def _may_jump(statement: Cursor) -> bool:
    """To where more may be read. A conditional `return` leaves the order as it is."""
    jumps = descendants(statement, _JUMPS - {_C.RETURN_STMT})
    return bool(jumps) or kind_of(statement) in _JUMPS


def _flattened(statements: Iterable[Cursor]) -> Iterator[Cursor]:
    """Without blocks, and with each label ahead of its statement."""
    for statement in statements:
        if kind_of(statement) in _LABELS:
            yield statement
            yield from _flattened(children(statement)[-1:])
        elif kind_of(statement) is _C.COMPOUND_STMT:
            yield from _flattened(children(statement))
        else:
            yield statement


def _calls(statement: Cursor, *builtins: str) -> list[Cursor]:
    calls = descendants(statement, frozenset({_C.CALL_EXPR}))
    return [each for each in calls if each.spelling.startswith("__builtin_") and each.spelling.endswith(builtins)]


def _taken_as(type_: ClangType) -> Takes:
    if type_.kind is not TypeKind.POINTER:
        return Takes.INTEGER if is_whole(type_) else Takes.REAL if type_.kind is TypeKind.DOUBLE else Takes.NULL
    target = type_.get_pointee()
    if target.kind in (TypeKind.FUNCTIONPROTO, TypeKind.FUNCTIONNOPROTO):
        return Takes.FUNCTION
    return (
        Takes.POINTER
        if target.kind is TypeKind.VOID or (is_whole(target) and target.get_size() == 1)
        else Takes.ADDRESS
    )
