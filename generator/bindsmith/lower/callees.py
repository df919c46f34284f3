"""The C++ expression that makes one call, given those of its arguments."""

from collections.abc import Sequence

from bindsmith.lower.fragments import Fragment
from bindsmith.lower.variadics import SPREAD
from bindsmith.model.declarations import Role
from bindsmith.model.types import Kind
from bindsmith.plan.bodies import (
    CallBody,
    Callee,
    Compared,
    FreeOperator,
    Hashed,
    OrNarrower,
    Postfix,
    Subscript,
    Target,
    Through,
)

_MOVED_COPY = "static_cast<decltype(copy) &&>(copy)"


def call_expression(body: CallBody, opener: Fragment | None, target: Target, arguments: Sequence[str]) -> str:
    """`opener` reaches a protected method."""
    if body.function.has_va_list:
        call = _expression(body, opener, target, [*arguments, "rest_list"])
        return f"bs::with_va_list([&](__builtin_va_list rest_list) -> decltype(auto) {{ return {call}; }}, 0, {SPREAD})"
    return _expression(body, opener, target, [*arguments, SPREAD] if body.rest else arguments)


def _expression(body: CallBody, opener: Fragment | None, target: Target, arguments: Sequence[str]) -> str:
    owner = body.site.owner
    bare, receiver_type = (owner.bare, owner.with_const(body.function.const).spelling) if owner else ("", "")
    function, pointer = body.function, f"static_cast<{receiver_type} *>(a[0].pointer)"
    receiver, call = f"(*{pointer})", f"{function.callee}({', '.join(arguments)})"
    operand = _MOVED_COPY if works_on_a_copy(body) else receiver
    match target:
        case Callee.ON_A_COPY:
            return f"{operand}.{call}"
        case Callee.PROTECTED if opener:
            return f"({receiver}.*{opener.name}::member())({', '.join(arguments)})"
        case Callee.AS_BOOL:
            return f"static_cast<bool>({receiver})"
        case Callee.PRINTED:
            stream = body.declared.parameters[0].type
            out = f"static_cast<::std::ostream {'&&' if stream.kind is Kind.RVALUE_REFERENCE else '&'}>(out)"
            write = f"{function.callee}({out}, {operand});"
            return f"[&] {{ ::std::ostringstream out; {write} return out.str(); }}()"
        case Hashed(expression) if expression:
            return f"[](auto &self) {{ return bs::Size({expression}); }}({receiver})"
        case Hashed():
            return f"::std::hash<{bare}>()({receiver})"
        case FreeOperator(_, reflected):
            return f"{function.callee}({', '.join([*arguments, operand] if reflected else [operand, *arguments])})"
        case Through(function_pointer):
            return f"reinterpret_cast<{function_pointer.bare}>(bs::called_pointer(a[0]))({', '.join(arguments)})"
        case Postfix(Callee.DIRECT):
            return f"{receiver}.{function.callee}(0)"
        case Postfix(inner):
            return call_expression(body, opener, inner, ["0"])
        case Compared(symbol):
            return f"({receiver} {symbol} {arguments[0]})"
        case OrNarrower(conversions):
            others = "".join(f"try {{ return {pointer}->{each.callee}(); }} catch (...) {{}} " for each in conversions)
            attempts = f"try {{ return {pointer}->{call}; }} catch (...) {{ {others}throw; }}"
            return f"[&]() -> {function.result.bare} {{ {attempts} }}()"
        case Subscript(index_type, bound, assigns, lowest):
            index, array = arguments[0], f"static_cast<{bare} *>(a[0].pointer)"
            if bound and lowest:
                first, size = (f"bs::Size({array}->{each.name}())" for each in (lowest, bound))
                is_inside = f"bs::Size({index}) - {first} < {size}"
                check = f'bs::require({is_inside}, "the index is outside the bounds of this array")'
                index = f"({check}, static_cast<{index_type.bare}>({index}))"
            elif bound:
                size = f"{array}->{bound.name}()"
                index = f"static_cast<{index_type.bare}>(bs::checked_index(a[1], {size}))"
            return f"{receiver}[{index}] = {arguments[1]}" if assigns else f"{receiver}[{index}]"
    if function.role not in (Role.METHOD, Role.CONVERSION):
        return call
    if function.ref_qualifier == "&&":
        receiver = f"static_cast<{receiver_type} &&>(*{pointer})"
    if function.is_cast:
        return f"static_cast<{function.result.spelling}>({receiver})"
    return f"{receiver}.{call}" if function.ref_qualifier == "&&" else f"{pointer}->{call}"


def works_on_a_copy(body: CallBody) -> bool:
    """A Python name is an lvalue, so a function that takes its receiver as an rvalue consumes a copy."""
    match body.site.target:
        case FreeOperator(own) | Postfix(FreeOperator(own)):
            return own.kind is Kind.RVALUE_REFERENCE
        case Callee.PRINTED:
            return body.declared.parameters[1].type.kind is Kind.RVALUE_REFERENCE
        case target:
            return target in (Callee.ON_A_COPY, Postfix(Callee.ON_A_COPY))
