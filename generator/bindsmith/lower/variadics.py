"""The C++ that turns Python's remaining arguments into those of a `...`."""

from collections.abc import Iterator, Sequence

from bindsmith.infer.contract import RECEIVER, Rest
from bindsmith.lower import fragments as cpp
from bindsmith.lower.literals import cpp_string
from bindsmith.model.bodies import GLOBAL
from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind
from bindsmith.model.variadics import UNKNOWN, Order, Takes
from bindsmith.plan.bodies import CallBody, python_order

SPREAD = "BINDSMITH_SPREAD(rest)"
_MOST_REALS_IN_A_RECORD = 4  # that go in registers


def gathering(body: CallBody, rest: Rest, values: Sequence[str]) -> Iterator[str]:
    """`values` are those of the fixed parameters."""
    yield f"bs::Rest rest(call, a[{len(python_order(body.arguments)) + 1}], {_registers_taken(body.function)});"
    keepers = {RECEIVER: "a[0].source", GLOBAL: "nullptr", 0: f"{values[0]}.source" if values else ""}
    if rest.keeper is not None:
        yield f"rest.keep_pointers_with({keepers[rest.keeper]}, {cpp.boolean(rest.keeps_objects)});"
    yield from _expectations(rest, values)
    if rest.format is None:
        yield "rest.convert();"
    else:
        yield f"rest.convert({values[rest.format]}, bs::FormatCheck::{cpp.word(rest.check)});"


def _expectations(rest: Rest, values: Sequence[str]) -> Iterator[str]:
    def expect(order: Order, *, is_needed: bool = False) -> str:
        listed = ", ".join(map(_takes_code, order))
        return f"rest.expect({{{listed}}}, {int(is_needed)}, {cpp_string(rest.why_read.what)});"

    if rest.reads.usual != UNKNOWN:
        yield expect(rest.reads.usual)
    labels: dict[Order, list[str]] = {}
    for value, order in rest.reads.options.items():
        labels.setdefault(order, []).append(f"case {value}:")
    if labels and rest.reads.selector is not None and (selector := values[rest.reads.selector]):
        yield f"if ({selector}.source) switch (static_cast<long long>({selector}.integer)) {{"
        yield from (
            f"{' '.join(each)} {expect(order, is_needed=len(order) > 1)} break;" for order, each in labels.items()
        )
        yield "}"


def _takes_code(takes: Takes) -> str:
    return "bs::Rest::any" if takes is Takes.ANY else " | ".join(f"bs::Rest::{cpp.word(one)}" for one in takes) or "0"


def _registers_taken(function: Function) -> str:
    """For words and for floats. Only the compiler knows how many a class by value or a wide number takes."""
    if function.has_va_list:  # those of bs::with_va_list count
        return f"{'bs::Rest::unknown' if function.result.kind is Kind.RECORD else 2}, 0"
    types = [each.declared_type for each in function.parameters]
    odd = [each for each in types if each.kind is Kind.RECORD or (each.kind is not Kind.POINTER and each.size > 8)]
    reals = sum(each.kind is Kind.REAL for each in types if each not in odd)
    words = len(types) - reals + (function.role is Role.METHOD)
    is_known = not odd and function.result.kind is not Kind.RECORD
    return f"{words if is_known else 'bs::Rest::unknown'}, {reals + _MOST_REALS_IN_A_RECORD * len(odd)}"
