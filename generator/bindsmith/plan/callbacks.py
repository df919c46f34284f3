"""Calls from C++ into Python: what overrides, std::function and C function pointers have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bindsmith.model.declarations import Parameter
from bindsmith.model.types import Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.counts import Runs, find_runs
from bindsmith.plan.fragments import ARGUMENTS, Fragment, include
from bindsmith.plan.results import reference_result
from bindsmith.plan.skips import Reason, Unbindable

CALLBACKS = include("bindsmith/callbacks.hpp")
_LENT_BYTES = Fragment("LentBytes", "cpp/lent_bytes.cpp.j2", needs=(ARGUMENTS,))


@dataclass(frozen=True)
class Callback:
    """The body of a C++ function that calls Python through `callback`, a bs::Callback."""

    result: str
    parameters: str  # as the function declares them
    forwarded: str  # as it passes them on
    setup: tuple[str, ...]  # statements
    arguments: tuple[str, ...]  # for Python
    rows: tuple[str, ...]  # of the result, if there is one, and then of each out-parameter
    keep: bool
    write_backs: tuple[str, ...]  # statements, from `values`, what Python returned
    returned: str  # likewise an expression; empty for void
    stored: str  # the type of the member that a returned reference refers to, if it needs one
    hint: str
    needs: tuple[Fragment, ...]

    @property
    def uses_call(self) -> bool:
        return bool(self.write_backs) or any(re.search(r"\bcall\b", code) for code in (*self.arguments, self.returned))


def plan_callback(
    context: Context, parameters: Sequence[Parameter], result: Type, *, store: str = "", hidden: int = -1
) -> Callback:
    """`store` names a member for a result returned by reference. Python does not get parameter `hidden`."""
    runs = find_runs(context, parameters, frozenset({hidden}))
    lengths = _lengths(parameters, runs)
    unseen = {hidden, *runs.count_of.values()} - {c for pointer, c in runs.count_of.items() if pointer not in lengths}
    values = [] if result.kind is Kind.VOID else [context.convert.incoming(result.referent)]
    returned, stored, refers = _result(context, result, values[0], store) if values else ("", "", False)
    given: list[tuple[Outgoing, str]] = []
    write_backs, setup = [], []
    for index, parameter in enumerate(parameters):
        type_, name = parameter.type, f"p{index}"
        if index in unseen:
            continue
        if index in lengths and type_.target.const:
            given.append((copied_run(context, type_.target, lengths[index]), name))
        elif index in lengths:
            setup.append(f"{_LENT_BYTES.name} bytes{index}{{{name}, long({lengths[index]})}};")
            given.append((Outgoing("$.give()", "bytearray", (_LENT_BYTES,)), f"bytes{index}"))
        elif index not in runs and parameter.array_length is None and _is_output(context, type_):
            values.append(context.convert.incoming(type_.target))
            new, is_pointer = f"values[{len(values) - 1}]", type_.kind is Kind.POINTER
            write_backs.append(
                f"if ({f'{name} && ' * is_pointer}{new}.source) {'*' * is_pointer}{name} = {values[-1].value_of(new)};"
            )
            given.append((_present_value(context, type_), name))
        elif type_.kind is Kind.LVALUE_REFERENCE:
            given.append((reference_result(context, type_.target), name))
        else:
            given.append((context.convert.outgoing(type_.referent, Passing.TEMPORARY), _forwarded(type_, name)))
    hints = [value.hint for value in values]
    result_hint = f"tuple[{', '.join(hints)}]" if len(hints) > 1 else "".join(hints) or "object"
    needs = [
        CALLBACKS,
        ARGUMENTS,
        *(n for found, _ in given for n in found.needs),
        *(n for value in values for n in value.needs),
    ]
    return Callback(
        result=result.spelling,
        parameters=", ".join(f"{parameter.type.spelling} p{index}" for index, parameter in enumerate(parameters)),
        forwarded=", ".join(_forwarded(parameter.type, f"p{index}") for index, parameter in enumerate(parameters)),
        setup=tuple(setup),
        arguments=tuple(found.of(operand) for found, operand in given),
        rows=tuple(value.row for value in values),
        keep=refers or any(value.borrows for value in values),
        write_backs=tuple(write_backs),
        returned=returned,
        stored=stored,
        hint=f"collections.abc.Callable[[{', '.join(found.hint for found, _ in given)}], {result_hint}]",
        needs=tuple(needs),
    )


def _lengths(parameters: Sequence[Parameter], runs: Runs) -> dict[int, str]:
    """The length of each run that Python gets as a copy: any that it reads, and bytes that it fills."""
    counts = {**{pointer: (count,) for pointer, count in runs.count_of.items()}, **runs.factors_of}
    return {
        pointer: " * ".join(f"(p{count} > 0 ? bs::Size(p{count}) : 0)" for count in factors)
        for pointer, factors in counts.items()
        if all(parameters[count].type.kind is Kind.INTEGER for count in factors)
        if (element := parameters[pointer].type.target).const or element.bare in ("void", "char", "unsigned char")
    }


def _result(context: Context, result: Type, value: Incoming, store: str) -> tuple[str, str, bool]:
    """Its expression, the type of the member that stores it, and whether it refers to the Python object."""
    if not result.is_reference:
        return value.value_of("values[0]"), "", False
    if context.convert.is_class(result.target):
        return value.of("values[0]"), "", True
    if not (store and result.target.const):
        raise Unbindable(Reason.UNSUPPORTED_TYPE, f"Python has nothing for a {result.display} to refer to")
    return f"{store} = {value.value_of('values[0]')}", result.target.bare, False


def _forwarded(type_: Type, name: str) -> str:
    is_moved = type_.kind in (Kind.RECORD, Kind.RVALUE_REFERENCE)
    return f"static_cast<{type_.referent.spelling} &&>({name})" if is_moved else name


def _is_output(context: Context, type_: Type) -> bool:
    """Whether it is a mutable reference or pointer to something that Python cannot change in place."""
    if type_.kind not in (Kind.LVALUE_REFERENCE, Kind.POINTER) or type_.target.const:
        return False
    target = type_.target
    if target.kind is Kind.RECORD:
        return not (
            context.convert.is_class(target)
            or context.containers.changed(target)
            or context.registry.has_caster(target)
        )
    # A lone `char *` is text or a buffer, and a `char **` a list of texts.
    is_text = type_.kind is Kind.POINTER and (
        (target.size == 1 and target.kind is not Kind.BOOL) or target.points_to(Kind.CHAR)
    )
    return target.kind not in (Kind.VOID, Kind.FUNCTION, Kind.ARRAY, Kind.OTHER) and not is_text


def _present_value(context: Context, type_: Type) -> Outgoing:
    if type_.target.kind is Kind.POINTER:  # it may be uninitialized
        return Outgoing("bs::give_none()", "None")
    value = context.convert.outgoing(type_.target, Passing.COPY)
    if type_.kind is not Kind.POINTER:
        return value
    return Outgoing(f"($ ? {value.of('*$')} : bs::give_none())", f"{value.hint} | None", value.needs)


def copied_run(context: Context, element: Type, count: str) -> Outgoing:
    """`count` elements at `$`, as text, bytes or a list."""
    if element.bare == "char":
        return Outgoing(f"bs::give_string($, {count})", "str")
    if element.kind is Kind.VOID or element.bare == "unsigned char":
        return Outgoing(f"bs::give_bytes($, {count})", "bytes", (ARGUMENTS,))
    item = reference_result(context, element)
    expression = f"bs::give_list($, {count}, [&](auto &element) {{ return {item.of('element')}; }})"
    return Outgoing(expression, f"list[{item.hint}]", (*item.needs, ARGUMENTS))
