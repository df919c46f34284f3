"""Finds how far a body indexes its pointer parameters."""

from collections import Counter
from dataclasses import dataclass, field

from bindsmith.frontend.libclang import Cursor, CursorKind, descendants, initializer, kind_of, referenced
from bindsmith.frontend.syntax import (
    ADDRESS_OF,
    CASTS,
    DECREMENTS,
    DEREFERENCE,
    INCREMENTS,
    NOT,
    POINTERS,
    WRAPPERS,
    children,
    integer_value,
    is_integer,
    operands,
    type_of,
    unary_operator,
    unwrapped,
    variable_of,
)
from bindsmith.model.bodies import Bound, Extent

_C = CursorKind
_NAMES = frozenset({_C.DECL_REF_EXPR})
_CONDITIONS = frozenset({_C.IF_STMT, _C.WHILE_STMT, _C.SWITCH_STMT, _C.CONDITIONAL_OPERATOR})
_CHANGES = frozenset({_C.UNARY_OPERATOR, _C.BINARY_OPERATOR, _C.COMPOUND_ASSIGNMENT_OPERATOR, _C.CALL_EXPR})
_OF_BYTES = ("memcpy", "memmove", "memset", "memcmp")  # the third argument measures the others
_Sum = dict[tuple[int, ...], int]


@dataclass
class _Uses:
    bounds: list[Bound] = field(default_factory=list)
    total: int = 0
    indexed: int = 0
    bounded: int = 0
    single: int = 0
    alone: int = 0


def read_extents(definition: Cursor) -> dict[int, Extent]:
    """By the index of each pointer parameter."""
    return _Reader(definition).extents()


class _Reader:
    def __init__(self, definition: Cursor) -> None:
        self._code = [part for part in children(definition) if kind_of(part) is not _C.PARM_DECL]
        self._parameters = {parameter.data[0]: index for index, parameter in enumerate(definition.get_arguments())}
        self._uses = {p.data[0]: _Uses() for p in definition.get_arguments() if type_of(p)._kind_id in POINTERS}
        self._changes = Counter(v for change in descendants(definition, _CHANGES) for v in _changed_by(change))
        tests = (part for found in descendants(definition, _CONDITIONS) for part in operands(found)[:1])
        self._tested = {variable for test in tests for variable in _variables_in(test)}
        self._highest: dict[int | None, _Sum] = {}  # of the counters of the loops around what is being read
        self._loops = 0

    def extents(self) -> dict[int, Extent]:
        for part in self._code:
            self._visit(part, [])
        return {
            self._parameters[variable]: Extent(
                () if self._changes[variable] else tuple(dict.fromkeys(uses.bounds)),
                is_indexed=uses.indexed > 0,
                is_only_indexed=uses.bounded + uses.single == uses.total,
                is_single=uses.single == uses.total,
                goes_alone=0 < uses.alone == uses.total,
            )
            for variable, uses in self._uses.items()
        }

    def _visit(self, code: Cursor, around: list[Cursor]) -> None:
        kind, parts = kind_of(code), children(code)
        if kind is _C.DECL_REF_EXPR and (variable := variable_of(code)) in self._uses:
            self._note(self._uses[variable], variable, around)
        counter = self._counter(parts) if kind is _C.FOR_STMT else {}
        self._highest |= counter
        self._loops += kind is _C.FOR_STMT
        for part in parts:
            self._visit(part, around if kind in WRAPPERS else [code, *around[:1]])
        self._loops -= kind is _C.FOR_STMT
        for counted in counter:
            del self._highest[counted]

    def _note(self, uses: _Uses, variable: int | None, around: list[Cursor]) -> None:
        """`around` has the expression that the pointer is an operand of, and the one around that."""
        user, kind = around[0] if around else None, kind_of(around[0]) if around else None
        if user is None:
            uses.total += 1
            return
        operator, symbol = unary_operator(user), user.spelling if kind is _C.BINARY_OPERATOR else ""
        if kind in _CONDITIONS - {_C.CONDITIONAL_OPERATOR} or operator == NOT or symbol in ("==", "!=", "&&", "||"):
            return
        uses.total += 1
        is_pointed_at = len(around) > 1 and unary_operator(around[1]) == ADDRESS_OF
        if operator == DEREFERENCE or kind is _C.MEMBER_REF_EXPR:
            uses.single += not is_pointed_at
        elif kind is _C.ARRAY_SUBSCRIPT_EXPR and variable_of(operands(user)[0]) == variable:
            index = operands(user)[1]
            uses.indexed += integer_value(index) != 0
            if not is_pointed_at:  # `&p[n]` is the end
                self._bound(uses, index, 1)
        elif symbol == "+" or operator in INCREMENTS or kind is _C.COMPOUND_ASSIGNMENT_OPERATOR:
            uses.indexed += 1
        elif kind is _C.CALL_EXPR:
            arguments = list(user.get_arguments())
            others = [type_of(argument) for argument in arguments if variable_of(argument) != variable]
            uses.alone += not any(map(is_integer, others))
            if user.spelling in _OF_BYTES and len(arguments) == 3:
                pointer = next((unwrapped(a) for a in arguments if variable_of(a) == variable), arguments[0])
                self._bound(uses, arguments[2], 0, max(type_of(pointer).get_pointee().get_size(), 1))

    def _bound(self, uses: _Uses, expression: Cursor, more: int, unit: int = 1) -> None:
        highest = self._highest_of(expression)
        if highest is None or any(coefficient % unit for coefficient in highest.values()):
            return
        length = _added({term: coefficient // unit for term, coefficient in highest.items()}, {(): more})
        if counters := _variables_in(expression) & self._highest.keys():
            is_certain = self._tested.isdisjoint(counters)
        else:
            is_certain = not self._loops and not (self._tested & self._parameters.keys()) - self._uses.keys()
        uses.bounded += 1
        uses.bounds.append(Bound(tuple(sorted(length.items())), is_certain))

    def _counter(self, loop: list[Cursor]) -> dict[int | None, _Sum]:
        """Of `for (...; i < limit; ++i)`, with its highest value."""
        if len(loop) != 4 or kind_of(test := unwrapped(loop[1])) is not _C.BINARY_OPERATOR:
            return {}
        name, limit = operands(test)
        counter, highest = variable_of(name), self._highest_of(limit)
        steps = unary_operator(loop[2]) in INCREMENTS and variable_of(operands(loop[2])[0]) == counter
        changes = (variable for change in descendants(loop[3], _CHANGES) for variable in _changed_by(change))
        if not steps or highest is None or test.spelling not in ("<", "!=", "<=") or counter in changes:
            return {}
        return {counter: highest if test.spelling == "<=" else _added(highest, {(): -1})}

    def _highest_of(self, expression: Cursor) -> _Sum | None:
        expression = unwrapped(expression)
        kind, variable = kind_of(expression), variable_of(expression)
        if variable in self._highest:
            return self._highest[variable]
        if (constant := integer_value(expression)) is not None:
            return {(): constant}
        if not is_integer(type_of(expression)) or self._changes[variable]:
            return None
        if variable in self._parameters:
            return {(self._parameters[variable],): 1}
        if variable is not None and type_of(referenced(expression)).is_const_qualified():
            value = initializer(referenced(expression))
            return None if value is None else self._highest_of(value)
        if kind in CASTS:
            return self._highest_of(operands(expression)[-1])
        if kind is not _C.BINARY_OPERATOR:
            return None
        left, right = map(self._highest_of, parts := operands(expression))
        if left is None or right is None:
            return None
        if expression.spelling == "-" and self._highest.keys().isdisjoint(_variables_in(parts[1])):
            return _added(left, _multiplied(right, {(): -1}))
        return {"+": _added(left, right), "*": _multiplied(left, right)}.get(expression.spelling)


def _variables_in(code: Cursor) -> set[int | None]:
    return set(map(variable_of, descendants(code, _NAMES)))


def _changed_by(change: Cursor) -> list[int | None]:
    kind = kind_of(change)
    if kind is _C.CALL_EXPR:  # an argument that nothing converts is bound to a reference
        changed = [argument for argument in change.get_arguments() if kind_of(argument) is _C.DECL_REF_EXPR]
    elif kind is _C.UNARY_OPERATOR:
        changed = operands(change) if unary_operator(change) in (*INCREMENTS, *DECREMENTS, ADDRESS_OF) else []
    else:
        changed = operands(change)[:1] if kind is not _C.BINARY_OPERATOR or change.spelling == "=" else []
    return [variable for variable in map(variable_of, changed) if variable is not None]


def _added(left: _Sum, right: _Sum) -> _Sum:
    return {term: total for term in left | right if (total := left.get(term, 0) + right.get(term, 0))}


def _multiplied(left: _Sum, right: _Sum) -> _Sum:
    product: _Sum = {}
    for term, coefficient in left.items():
        product = _added(product, {tuple(sorted(term + other)): coefficient * each for other, each in right.items()})
    return product
