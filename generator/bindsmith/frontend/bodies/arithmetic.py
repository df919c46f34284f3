"""What C++'s constants and binary operators come to, as polynomials. A pointer is counted in bytes."""

from bindsmith.frontend.bodies.symbolic import bounded, data, unknown
from bindsmith.frontend.libclang import Cursor, TypeKind
from bindsmith.frontend.syntax import element_size, integer_value, is_whole, type_of
from bindsmith.model.lengths import Polynomial

_LARGEST_SHIFT = 32


def constant_of(expression: Cursor) -> Polynomial:
    type_ = type_of(expression)
    if type_.kind is TypeKind.NULLPTR:
        return Polynomial()
    value = integer_value(expression) if is_whole(type_) else None
    return Polynomial.of(value) if value is not None else unknown() if is_whole(type_) else data()


def computed(symbol: str, left: Cursor, right: Cursor, second: Polynomial, first: Polynomial) -> Polynomial:
    """`first` comes last, so that a compound assignment can supply it."""
    return bounded(_computed_exactly(symbol, left, right, second, first))


def _computed_exactly(symbol: str, left: Cursor, right: Cursor, second: Polynomial, first: Polynomial) -> Polynomial:
    left_step, right_step, constant = element_size(type_of(left)), element_size(type_of(right)), second.constant or 0
    if not (left_step or is_whole(type_of(left))) or not (right_step or is_whole(type_of(right))):
        return unknown(first, second)
    match symbol:
        case "+":
            return first * (right_step or 1) + second * (left_step or 1)
        case "-":
            return (first - second) // right_step if right_step else first - second * (left_step or 1)
        case "*":
            return first * second
        case "/" if constant > 0:
            return first // constant
        case "%" if constant > 0:
            return first - first // constant * constant
        case "&" if constant > 0 and constant & (constant + 1) == 0:
            return first - first // (constant + 1) * (constant + 1)
        case "<<" if 0 < constant < _LARGEST_SHIFT:
            return first * (1 << constant)
        case ">>" if 0 < constant < _LARGEST_SHIFT:
            return first // (1 << constant)
    return unknown(first, second)
