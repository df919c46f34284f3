"""Conversions of std::function and of C function pointers."""

from bindsmith.model.declarations import Parameter
from bindsmith.model.types import Kind, Type
from bindsmith.plan.callbacks import Callback, plan_callback
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing
from bindsmith.plan.fragments import ARGUMENTS, Fragment
from bindsmith.plan.skips import Reason, Unbindable

FUNCTION = "std::function"
_RANK = 60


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
    arity = len(callback.arguments)
    row = Fragment(f"callable_of_{arity}", "cpp/callable.cpp.j2", {"arity": arity})
    return Incoming(f"&{row.name}", expression, callback.hint, (row, functor, ARGUMENTS), _RANK)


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
