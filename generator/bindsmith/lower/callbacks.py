"""The C++ functions that call Python: std::function targets, C callbacks, and the bodies of overrides."""

from dataclasses import dataclass

from bindsmith.infer.contract import Array, Format, Simple
from bindsmith.lower import fragments as cpp
from bindsmith.lower.code import Code, Lower, needs_of
from bindsmith.lower.fragments import Fragment
from bindsmith.model.types import Kind, Type
from bindsmith.plan.sections import gives_plain_values
from bindsmith.plan.values.conversions import Callback, CallbackParameter, CopiedArray, Outgoing

_LENT_BYTES = Fragment("LentBytes", "cpp/lent_bytes.cpp.j2", needs=(cpp.ARGUMENTS,))


@dataclass(frozen=True)
class CallbackCode:
    """The body of a C++ function that calls Python through `callback`, a bs::Callback."""

    result: str
    parameters: str  # as the function declares them
    forwarded: str  # as it passes them on
    setup: list[str]  # statements
    arguments: list[str]  # for Python
    rows: list[str]  # of the result, if there is one, and then of each out-parameter
    keep: bool
    write_backs: list[str]  # statements, from `values`, what Python returned
    checks: list[str]  # statements
    returned: str  # from `values`, an expression; empty for void
    uses_call: bool  # or needs the runtime's lock, which comes with the bs::Call
    needs: tuple[Fragment, ...]


def functor(lower: Lower, function: Type, callback: Callback) -> Fragment:
    code = callback_code(lower, callback)
    return Fragment(lower.name("python", function), "cpp/functor.cpp.j2", {"callback": code}, code.needs)


def callback_code(lower: Lower, callback: Callback) -> CallbackCode:
    values = [lower.incoming(callback.returned)] if callback.returned else []
    returned = ""
    if values and callback.stores_result:
        returned = f"callback.lasting<{callback.result.target.bare}>({values[0].value_of('values[0]')})"
    elif values:
        returned = values[0].of("values[0]") if callback.result.is_reference else values[0].value_of("values[0]")
    given: list[tuple[Code, str]] = []
    setup, write_backs, checks = [], [], []
    for index, parameter in enumerate(callback.parameters):
        name, role = f"p{index}", parameter.role
        if isinstance(role, Array):
            length = " * ".join(f"(p{factor} > 0 ? bs::Size(p{factor}) : 0)" for factor in role.factors)
            length = length or f"bs::count_until_null({name})"
            if isinstance(parameter.given, CopiedArray):
                given.append((copied_array(lower, parameter.given, length), name))
            else:
                setup.append(f"{_LENT_BYTES.name} bytes{index}{{{name}, long({length})}};")
                checks.append(f"bytes{index}.check();")
                given.append((Code(lambda v: f"{v}.give()", (_LENT_BYTES,)), f"bytes{index}"))
        elif isinstance(role, Format):
            if role.values is None:
                setup.append(f"bs::VariableArguments rest; __builtin_va_start(rest.list, {name});")
            listed = "rest.list" if role.values is None else f"p{role.values}"
            given.append((Code(lambda v: f"bs::give_formatted({v})"), f"{name}, {listed}"))
        elif parameter.written_back:
            new = f"values[{len(values)}]"
            values.append(lower.incoming(parameter.written_back))
            condition, target = (f"{name} && ", f"*{name}") if parameter.type.kind is Kind.POINTER else ("", name)
            write_backs.append(f"if ({condition}{new}.source) {target} = {values[-1].value_of(new)};")
            given.append((_present_value(lower, parameter), name))
        elif role is Simple.VALUE and isinstance(parameter.given, Outgoing):
            given.append((lower.outgoing(parameter.given), _forwarded(parameter.type, name)))
    types = [(parameter.type, f"p{index}") for index, parameter in enumerate(callback.parameters)]
    codes = [*(code for code, _ in given), *values]
    return CallbackCode(
        result=callback.result.spelling,
        parameters=", ".join(
            [*(f"{t.spelling} {name}" for t, name in types), *(["..."] if callback.is_variadic else [])]
        ),
        forwarded=", ".join(_forwarded(type_, name) for type_, name in types),
        setup=setup,
        arguments=[code.of(operand) for code, operand in given],
        rows=[value.row for value in values],
        keep=callback.keeps_result,
        write_backs=write_backs,
        checks=checks,
        returned=returned,
        uses_call=not gives_plain_values(callback) or any(code.uses_call for code in codes),
        needs=(cpp.CALLBACKS, cpp.ARGUMENTS, *needs_of(codes)),
    )


def copied_array(lower: Lower, array: CopiedArray, length: str) -> Code:
    if array.each:
        each = lower.outgoing(array.each)
        give = f"[&](auto &element) {{ return {each.of('element')}; }}"
        return Code(lambda v: f"bs::give_list({v}, {length}, {give})", (*each.needs, cpp.ARGUMENTS), each.uses_call)
    if array.element.bare == "char":
        return Code(lambda v: f"bs::give_string({v}, {length})")
    return Code(lambda v: f"bs::give_bytes({v}, {length})", (cpp.ARGUMENTS,))


def _forwarded(type_: Type, name: str) -> str:
    is_moved = type_.kind in (Kind.RECORD, Kind.RVALUE_REFERENCE)
    return f"static_cast<{type_.referent.spelling} &&>({name})" if is_moved else name


def _present_value(lower: Lower, parameter: CallbackParameter) -> Code:
    if not isinstance(parameter.given, Outgoing):
        return Code(lambda v: "bs::give_none()")
    value = lower.outgoing(parameter.given)
    if parameter.type.kind is not Kind.POINTER:
        return value
    return Code(lambda v: f"({v} ? {value.of(f'*{v}')} : bs::give_none())", value.needs, value.uses_call)
