"""Calls from C++ into Python: what overrides, std::function and C function pointers have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bindsmith.model.declarations import Parameter
from bindsmith.model.types import Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.counts import find_runs
from bindsmith.plan.fragments import ARGUMENTS, Fragment, include
from bindsmith.plan.results import reference_result
from bindsmith.plan.skips import Reason, Unbindable

FUNCTION = "std::function"
CALLBACKS = include("bindsmith/callbacks.hpp")
_RANK = 60


@dataclass(frozen=True)
class Callback:
    """The body of a C++ function that calls Python through `callback`, a bs::Callback."""

    result: str
    parameters: str  # as the function declares them
    forwarded: str  # as it passes them on
    arguments: tuple[str, ...]  # for Python
    result_row: str
    keep: bool
    returned: str  # from `value`, what Python returned; empty for void
    stored: str  # the type of the member that a returned reference refers to, if it needs one
    hints: tuple[str, ...]
    result_hint: str
    needs: tuple[Fragment, ...]

    @property
    def uses_call(self) -> bool:
        return any(re.search(r"\bcall\b", code) for code in (*self.arguments, self.returned))

    @property
    def hint(self) -> str:
        return f"collections.abc.Callable[[{', '.join(self.hints)}], {self.result_hint}]"


def plan_callback(
    context: Context, parameters: Sequence[Parameter], result: Type, *, store: str = "", hidden: int = -1
) -> Callback:
    """`store` names a member for a result returned by reference. Python does not get parameter `hidden`."""
    runs = find_runs(context, parameters, frozenset({hidden}))
    counts = {
        p: c
        for p, c in runs.count_of.items()
        if parameters[p].type.target.const and parameters[c].type.kind is Kind.INTEGER
    }
    kept_counts = {count for pointer, count in runs.count_of.items() if pointer not in counts}
    given = [
        _run(context, parameter.type.target, f"p{counts[index]}")
        if index in counts
        else _argument(context, parameter.type)
        for index, parameter in enumerate(parameters)
    ]
    shown = [i for i in range(len(parameters)) if i != hidden and (i not in counts.values() or i in kept_counts)]
    forwarded = [
        f"static_cast<{p.type.spelling}{' &&' * (not p.type.is_reference)}>(p{i})"
        if p.type.referent.kind is Kind.RECORD or p.type.kind is Kind.RVALUE_REFERENCE
        else f"p{i}"
        for i, p in enumerate(parameters)
    ]
    returned, stored, keep = "", "", False
    value = None if result.kind is Kind.VOID else context.convert.incoming(result.referent)
    if value:
        by_reference = result.is_reference and value.is_object and context.convert.is_class(result.referent)
        returned, keep = value.of("value") if by_reference else value.value_of("value"), by_reference or value.borrows
        if result.is_reference and not by_reference:
            if not (store and result.target.const):
                raise Unbindable(Reason.UNSUPPORTED_TYPE, f"Python has nothing for a {result.display} to refer to")
            returned, stored = f"{store} = {returned}", result.target.bare
    return Callback(
        result=result.spelling,
        parameters=", ".join(f"{parameter.type.spelling} p{index}" for index, parameter in enumerate(parameters)),
        forwarded=", ".join(forwarded),
        arguments=tuple(
            given[i].of(forwarded[i] if parameters[i].type.kind is not Kind.LVALUE_REFERENCE else f"p{i}")
            for i in shown
        ),
        result_row=value.row if value else "nullptr",
        keep=keep,
        returned=returned,
        stored=stored,
        hints=tuple(given[index].hint for index in shown),
        result_hint=value.hint if value else "object",
        needs=(CALLBACKS, *(need for index in shown for need in given[index].needs), *(value.needs if value else ())),
    )


def _argument(context: Context, type_: Type) -> Outgoing:
    target = type_.referent
    if type_.kind is not Kind.LVALUE_REFERENCE:
        return context.convert.outgoing(target, Passing.TEMPORARY)
    if (
        target.const
        or context.convert.is_class(target)
        or context.containers.changed(target)
        or context.registry.has_caster(target)
    ):
        return reference_result(context, target)
    if target.kind is Kind.RECORD or target.kind is Kind.CHAR:
        raise Unbindable(Reason.UNSUPPORTED_TYPE, f"Python could not write through a {type_.display}")
    pointer = context.convert.outgoing(target.pointer(), Passing.TEMPORARY)
    return Outgoing(pointer.of("&$"), pointer.hint.removesuffix(" | None"), pointer.needs)


def _run(context: Context, element: Type, count: str) -> Outgoing:
    if element.bare == "char":
        return Outgoing(f"bs::give_string($, {count})", "str")
    if element.kind is Kind.VOID or element.bare == "unsigned char":
        return Outgoing(f"bs::give_bytes($, {count})", "bytes", (ARGUMENTS,))
    item = reference_result(context, element)
    expression = f"bs::give_list($, {count}, [&](auto &element) {{ return {item.of('element')}; }})"
    return Outgoing(expression, f"list[{item.hint}]", (*item.needs, ARGUMENTS))


def _unnamed(signature: Type) -> list[Parameter]:
    """A function type has no parameter names, so an integer after a pointer to bytes is taken for its length."""
    types = signature.type_arguments
    after_bytes = [
        False,
        *(t.points_to(Kind.CHAR, Kind.VOID) or (t.points_to(Kind.INTEGER) and t.target.size == 1) for t in types),
    ]
    return [Parameter("size" if after_bytes[i] and t.bare == "unsigned long" else "", t) for i, t in enumerate(types)]


def _functor(context: Context, type_: Type) -> tuple[Fragment, Callback]:
    signature = type_.type_arguments[0]
    if signature.kind is not Kind.FUNCTION:
        raise Unbindable(Reason.VARIADIC, f"{type_.display} takes any arguments")
    callback = plan_callback(context, _unnamed(signature), signature.target, store="result")
    name = context.identifiers.of("python", type_)
    return Fragment(name, "cpp/functor.cpp.j2", {"callback": callback}, callback.needs), callback


def incoming(context: Context, type_: Type) -> Incoming:
    functor, callback = _functor(context, type_)
    expression = f"(bs::is_none($) ? {type_.bare}() : {type_.bare}({functor.name}{{bs::Callable($)}}))"
    return Incoming("&bs::callable", expression, callback.hint, (functor, ARGUMENTS), _RANK)


def outgoing(context: Context, type_: Type) -> Outgoing:
    """The Python callable that it was made from, or else an object of a class that has only `__call__`."""
    bound = context.registry.want(type_, unnamed=True)
    functors: tuple[Fragment, ...]
    try:
        functor, callback = _functor(context, type_)
        functors, hint = (functor,), callback.hint.replace(", object]", ", None]")
    except Unbindable:
        functors, hint = (), bound.hint
    values = {"type": type_.bare, "row": bound.row, "functors": [functor.name for functor in functors]}
    give = Fragment(
        context.identifiers.of("give", type_), "cpp/give_function.cpp.j2", values, (bound.declaration, *functors)
    )
    return Outgoing(f"{give.name}(call, $)", f"{hint} | None", (give,), borrows=True)


def c_callback(context: Context, pointer: Type) -> Incoming:
    """A function for a C function pointer, whose `void *` parameter carries the Python callable."""
    signature = pointer.target
    carriers = [i for i, parameter in enumerate(signature.type_arguments) if parameter.bare == "void *"]
    carrier = 0 if len(carriers) > 1 and carriers[-1] != len(signature.arguments) - 1 else -1
    callback = plan_callback(context, _unnamed(signature), signature.target, hidden=carriers[carrier])
    values = {"callback": callback, "carrier": f"p{carriers[carrier]}", "noexcept": "noexcept>" in signature.bare}
    function = Fragment(context.identifiers.of("python", signature), "cpp/c_callback.cpp.j2", values, callback.needs)
    return Incoming(
        "&bs::callable", f"(bs::is_none($) ? nullptr : {function.name})", callback.hint, (function, ARGUMENTS), _RANK
    )


def takes_user_data(type_: Type) -> bool:
    return type_.points_to(Kind.FUNCTION) and any(
        parameter.bare == "void *" for parameter in type_.target.type_arguments
    )
