"""Turns one C++ parameter into a Python argument."""

import json
import re
from dataclasses import dataclass, replace

from bindsmith.model.declarations import Parameter
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.plan import smart_pointers, streams, strings
from bindsmith.plan.bindings import Slot
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.fragments import ARGUMENTS, Fragment

_PYTHON_LITERALS = {"true": "True", "false": "False", "nullptr": "None", "__null": "None", "::std::nullopt": "None"}
_PLAIN_STRING = re.compile(r'"(?:[ !#-\[\]-~]|\\[nrt"\\])*"')  # which C++ and JSON read alike
_REAL = re.compile(r"-?\d+\.?\d*(?:[Ee][-+]?\d\d?)?")


@dataclass(frozen=True)
class Argument:
    """In its C++, `$` is the bs::Value of its slot, and `@` a local variable of its own."""

    parameter: Parameter
    slot: Slot | None  # None if Python does not pass it
    expression: str
    setup: tuple[str, ...] = ()
    output: Outgoing | None = None  # returned after the result
    needs: tuple[Fragment, ...] = ()
    pointee: Type | None = None  # what C++ gets the address of, and so could store
    is_temporary: bool = False  # that is gone after the call, unless it is retained
    borrows: bool = False  # the value itself points to other things
    is_c_callback: bool = False
    is_count: bool = False  # of a run that goes in
    value: str = ""  # its bs::Value, once the slots are numbered


def has_null_default(context: Context, parameter: Parameter) -> bool:
    return context.convert.is_nullable(parameter.type.referent) and parameter.default_is_empty


def _shown_default(context: Context, parameter: Parameter) -> str:
    if has_null_default(context, parameter):
        return "None"
    text, type_ = parameter.default, parameter.type.referent.plain
    if text in _PYTHON_LITERALS:
        return _PYTHON_LITERALS[text]
    if strings.incoming(type_):
        return repr(json.loads(text)) if _PLAIN_STRING.fullmatch(text) else "..."
    number = text.rstrip("FfULl")
    if type_.kind is Kind.INTEGER and re.fullmatch(r"-?\d+" if type_.signed else r"\d+", number):
        return number
    return repr(float(number)) if type_.kind is Kind.REAL and _REAL.fullmatch(number) else "..."


def slot_for(context: Context, parameter: Parameter, value: Incoming, *flags: str) -> Slot:
    """The caller names it."""
    return Slot(
        "", value.row, value.hint, frozenset(flags), rank=value.rank, default=_shown_default(context, parameter)
    )


def plan_argument(context: Context, parameter: Parameter, *, as_run: bool) -> Argument:
    """`as_run` takes a lone pointer to numbers as a sequence or a buffer, and not as one number."""
    type_ = parameter.type
    if type_.is_reference and type_.target.kind is Kind.POINTER and not is_mutable_reference(type_):
        # It is the pointer that a callee would store, as `push(const T &)` does where T is one.
        if strings.is_c_string(type_.target) or context.convert.is_class(type_.target.target):
            return _pointer(context, replace(parameter, type=type_.target.plain), as_run=False)
    if type_.kind is Kind.POINTER:
        return _pointer(context, parameter, as_run=as_run)
    target = type_.referent
    if target.kind is Kind.ARRAY:
        run = run_argument(context, replace(parameter, type=target.target.pointer()), target.size)
        return replace(run, parameter=parameter, expression=f"*reinterpret_cast<{target.spelling} *>({run.expression})")
    if type_.kind is Kind.LVALUE_REFERENCE:
        return (
            _const_reference(context, parameter, target) if target.const else _mutable(context, parameter, target, "")
        )
    value, flags = context.convert.required(target), []
    expression = value.value_of("$")
    if context.convert.is_class(target) and not context.abilities.of(target).copyable:
        flags.append("changes")
    elif type_.kind is Kind.RVALUE_REFERENCE:
        # A Python name is an lvalue, so the call consumes a copy.
        expression = f"{target.bare}({expression})" if value.is_object else expression
        flags.append("consumed")
    slot = slot_for(context, parameter, value, *flags)
    return Argument(parameter, slot, expression, needs=value.needs, borrows=value.borrows)


def is_mutable_reference(type_: Type) -> bool:
    return type_.kind is Kind.LVALUE_REFERENCE and not type_.target.const


def run_argument(context: Context, parameter: Parameter, minimum: int = 0) -> Argument:
    element = parameter.type.target
    value = context.containers.run(element.plain, writable=not element.const, minimum=max(minimum, 0))
    if element.kind is Kind.CHAR and element.const:
        value = replace(value, rank=strings.COUNTED_RANK)
    expression = f"static_cast<{parameter.type.bare}>({value.of('$')})"
    borrows = element.kind in (Kind.RECORD, Kind.POINTER) and context.storage.holds_pointers(element)
    return Argument(
        parameter, slot_for(context, parameter, value), expression, needs=value.needs, pointee=element, borrows=borrows
    )


def _const_reference(context: Context, parameter: Parameter, target: Type) -> Argument:
    value = context.convert.required(target)
    argument = Argument(
        parameter,
        slot_for(context, parameter, value),
        value.of("$"),
        needs=value.needs,
        pointee=target,
        borrows=value.borrows,
    )
    if context.convert.is_class(target):
        return replace(argument, expression=f"*static_cast<{target.spelling} *>($.pointer)")
    if target.template == smart_pointers.UNIQUE and smart_pointers.pointee_class(context, target):
        pointer = f"static_cast<{target.type_arguments[0].bare} *>($.pointer)"
        lent = f"bs::Lent<{target.bare}>{{{target.bare}({pointer})}}.pointer"
        return replace(
            argument,
            expression=f"static_cast<{target.spelling} &>({lent})",
            needs=(*value.needs, ARGUMENTS),
            pointee=None,
        )
    is_temporary = not value.is_object or context.registry.has_caster(target)
    # Without the cast, a temporary would pick an overload for rvalues.
    return replace(
        argument,
        expression=f"static_cast<{target.spelling} &>({value.of('$')})"
        if target.kind is Kind.RECORD
        else value.of("$"),
        is_temporary=is_temporary,
    )


def _pointer(context: Context, parameter: Parameter, *, as_run: bool) -> Argument:
    type_, target = parameter.type, parameter.type.target
    if parameter.array_length is not None and not (strings.is_c_string(type_) and parameter.array_length < 0):
        return run_argument(context, parameter, parameter.array_length)
    is_direct = (
        target.kind in (Kind.VOID, Kind.FUNCTION, Kind.OTHER)
        or strings.is_c_string(type_)
        or context.convert.is_class(target)
    )
    if is_direct:
        value = context.convert.required(type_)
        flags = ["changes"] * (target.kind is Kind.RECORD and not target.const)
        borrows = target.kind is Kind.RECORD and context.storage.holds_pointers(target)
        return Argument(
            parameter,
            slot_for(context, parameter, value, *flags),
            value.of("$"),
            needs=value.needs,
            pointee=target,
            borrows=borrows,
        )
    is_bytes = target.kind in (Kind.CHAR, Kind.WIDE_CHAR) or (target.kind is Kind.INTEGER and target.size == 1)
    if (
        is_bytes
        or target.kind is Kind.ARRAY
        or (target.const and target.kind is Kind.POINTER)
        or (as_run and target.kind in NUMBERS)
    ):
        return run_argument(context, parameter, int(not target.const or not is_bytes))
    if not target.const:
        return _mutable(context, parameter, target, "&")
    value = context.convert.required(target)
    address = f"static_cast<{type_.bare}>(bs::is_none($) ? nullptr : bs::address_of({value.of('$')}))"
    is_temporary = not value.is_object or context.registry.has_caster(target)
    return Argument(
        parameter,
        slot_for(context, parameter, value),
        address,
        needs=(*value.needs, ARGUMENTS),
        pointee=target,
        is_temporary=is_temporary,
    )


def _mutable(context: Context, parameter: Parameter, target: Type, address_of: str) -> Argument:
    """An object is changed in place. Any other value goes in, and its new value comes out."""

    def passed(lvalue: str) -> str:
        return (
            f"(bs::is_none($) ? nullptr : &{lvalue})"
            if address_of and target.kind is not Kind.POINTER
            else address_of + lvalue
        )

    needs = (ARGUMENTS,) * bool(address_of)
    if context.convert.is_class(target) or context.registry.has_caster(target) or streams.is_stream(target):
        value = context.convert.required(target)
        flags = ["changes"] * context.convert.is_class(target)
        slot = slot_for(context, parameter, value, *flags)
        return Argument(
            parameter,
            slot,
            passed(value.of("$")),
            needs=(*value.needs, *needs),
            pointee=target,
            borrows=value.borrows,
            is_temporary=context.registry.has_caster(target),
        )
    if target.kind is Kind.RECORD and (container := context.containers.changed(target)):
        result = context.convert.outgoing(target, Passing.TEMPORARY)
        given = f"(bs::is_bound($) ? bs::give_again($.source) : {result.of(f'static_cast<{target.bare} &&>(*@)')})"
        output = replace(result, expression=f"(@ ? {given} : bs::give_none())" if address_of else given)
        setup = f"{target.bare} *@ = {passed(container.of('$')) if address_of else '&' + container.of('$')};"
        slot = replace(slot_for(context, parameter, container, "output"), default="...")
        return Argument(
            parameter,
            slot,
            "@" if address_of else "*@",
            (setup,),
            output,
            (*container.needs, *result.needs, *needs),
            target,
        )
    value, result = context.convert.incoming(target), context.convert.outgoing(target, Passing.TEMPORARY)
    given = result.of(f"static_cast<{target.bare} &&>(@)" if target.kind is Kind.RECORD else "@")
    is_given = "$.source"
    if address_of and target.kind is not Kind.POINTER:
        given, is_given = f"(bs::is_none($) ? bs::give_none() : {given})", "$.source && !bs::is_none($)"
    setup = f"{target.bare} @ = {is_given} ? {value.value_of('$')} : bs::Same<{target.bare}>();"
    slot = replace(slot_for(context, parameter, value, "output"), default="...")
    return Argument(
        parameter,
        slot,
        passed("@"),
        (setup,),
        replace(result, expression=given),
        (*value.needs, *result.needs, *needs),
        target,
        is_temporary=True,
    )
