"""Turns the roles of a function's parameters into arguments: several may become one, or none."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from bindsmith.facts.forms import is_c_string, is_nullable, is_string
from bindsmith.facts.passing import Passing
from bindsmith.facts.shapes import CountedPointer, Numeric
from bindsmith.infer.contract import (
    RECEIVER,
    Array,
    Callback,
    Contract,
    Count,
    Does,
    Effect,
    End,
    Gil,
    Keeper,
    OutArray,
    OutEnd,
    Release,
    Returns,
    Simple,
    Use,
    UserData,
)
from bindsmith.infer.roles import has_null_default
from bindsmith.infer.vocabulary import is_out_integer
from bindsmith.model.bodies import BEYOND, GLOBAL, RESULT, THROWN
from bindsmith.model.declarations import Parameter
from bindsmith.model.types import Kind
from bindsmith.plan import hints
from bindsmith.plan.bodies import Argument, PythonParameter, python_order
from bindsmith.plan.flags import OPTIONAL, ArrayParameterFlag, ParameterFlag, chosen
from bindsmith.plan.names import Namer
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.values import numeric
from bindsmith.plan.values.c_values import constant_elements, counted_array, lone_pointer
from bindsmith.plan.values.callbacks import copied_array
from bindsmith.plan.values.conversions import Builtin, Incoming, Made, Numbers, Take
from bindsmith.plan.values.converter import Converter
from bindsmith.plan.values.function_pointers import incoming_function_pointer, on_release
from bindsmith.plan.values.simple import COUNTED_TEXT_RANK

EFFECT_FLAGS = {
    Does.LENDS: ParameterFlag.LENDS,
    Does.STORES: ParameterFlag.KEPT,
    Does.COPIES_POINTERS: ParameterFlag.SHARES_LINKS,
    Does.NEEDS: ParameterFlag.NEEDED,
    Does.TAKES: ParameterFlag.HANDED_OVER,
    Does.DESTROYS: ParameterFlag.DESTROYED,
}
# Where the keeper is not the call's own: the flags for an argument that is stored, and for one whose pointers are.
_FLAGS_BY_KEEPER = {
    RESULT: (ParameterFlag.KEPT_BY_RESULT, ParameterFlag.LINKS_TO_RESULT),
    GLOBAL: (ParameterFlag.KEPT_FOR_GOOD, ParameterFlag.KEPT_FOR_GOOD),
    THROWN: (ParameterFlag.KEPT_BY_EXCEPTION, ParameterFlag.KEPT_BY_EXCEPTION),
    BEYOND: (ParameterFlag.KEPT_BEYOND, ParameterFlag.KEPT_BEYOND),
}
_FLAGS_FOR_OTHERS = ParameterFlag.KEPT_BY_OTHERS, ParameterFlag.LINKS_TO_OTHERS
_LITERALS = {"true": True, "false": False, "nullptr": None, "__null": None, "::std::nullopt": None}
_PLAIN_STRING = re.compile(r'"(?:[ !#-\[\]-~]|\\[nrt"\\])*"')  # which C++ and JSON read alike
_REAL = re.compile(r"-?\d+\.?\d*(?:[Ee][-+]?\d\d?)?")


def plan_argument(convert: Converter, use: Use, declared: Parameter) -> Argument:
    """One that Python cannot pass is left at its default, if it has one and no other parameter depends on it."""
    try:
        return _argument(convert, use)
    except Unbindable:
        is_alone = isinstance(use.role, Simple) or (isinstance(use.role, Array) and not use.role.is_measured)
        is_alone = is_alone or (isinstance(use.role, Callback) and use.role.user_data is None)
        if not (is_alone and declared.has_default):
            raise
        # None holds its place among the others.
        python = PythonParameter("", Builtin.NONE, hints.NONE, default=None) if declared.default else None
        return Argument(Use(declared, Simple.DEFAULT), python)


def with_contract(arguments: Sequence[Argument], contract: Contract) -> list[Argument]:
    found = list(arguments)
    for effect in contract.effects:
        if effect.parameter >= 0 and (python := (argument := found[effect.parameter]).python):
            is_retained = effect.parameter in contract.retained
            if effect.does is Does.STORES and (
                isinstance(argument.use.role, Array) or argument.use.parameter.type.points_to(Kind.VOID)
            ):
                python = replace(python, flags=python.flags | ParameterFlag.BUFFER)
            if effect.parameter in contract.presumed:
                python = replace(python, flags=python.flags | ParameterFlag.PRESUMED)
            must_be_bound = effect.parameter in contract.written_later
            if must_be_bound and effect.does is not Does.STORES:  # C++ would delete the one that stands in for it
                python = replace(python, flags=python.flags & ~ParameterFlag.OUTPUT)
            found[effect.parameter] = replace(
                argument,
                python=with_effect(python, effect, contract),
                is_retained=is_retained,
                is_visited=effect.parameter in contract.visited,
                must_be_bound=must_be_bound,
                outlives_call=argument.outlives_call or effect.does in (Does.STORES, Does.LENDS),
            )
            found[effect.parameter] = _outliving(found[effect.parameter], effect, contract)
        if effect.keeper is not None and effect.keeper >= 0 and (python := found[effect.keeper].python):
            is_made = effect.parameter == RECEIVER and contract.keeper is Keeper.NEW_OBJECT
            flags = ParameterFlag.OTHER_KEEPER | chosen({ParameterFlag.KEEPS_NEW_OBJECT: is_made})
            found[effect.keeper] = replace(found[effect.keeper], python=replace(python, flags=python.flags | flags))
    if contract.keeper is Keeper.FIRST_ARGUMENT and (first := found[0].python):
        if not first.flags & (ParameterFlag.DESTROYED | ParameterFlag.HANDED_OVER):
            found[0] = replace(found[0], python=replace(first, flags=first.flags | ParameterFlag.KEEPER))
    for index, _ in contract.addressed:
        if index != RECEIVER and (python := found[index].python):
            flags = ParameterFlag.ADDRESSED | chosen({ParameterFlag.LOCATED: index in contract.located})
            found[index] = replace(found[index], python=replace(python, flags=python.flags | flags))
    found = [replace(each, is_endangered=True) if i in contract.endangered else each for i, each in enumerate(found)]
    found = [replace(each, is_installed=True) if i in contract.installed else each for i, each in enumerate(found)]
    for index in contract.seized:  # room would be a copy that the call must not free
        found[index] = replace(found[index], use=replace(found[index].use, needs_room=False), is_seized=True)
    # Python may use a buffer while the call waits, so C++ cannot work on a copy of it.
    if contract.gil and contract.gil.gil is Gil.RELEASED:
        found = [
            replace(a, use=replace(a.use, needs_room=False)) if isinstance(a.use.role, Array) else a for a in found
        ]
    if not any(
        each.use.needs_room or each.use.is_doubted or each.is_seized or isinstance(each.use.role, End) for each in found
    ):
        found = [_with_counted_bytes(each) for each in found]
    measures = [use.role.measure for use in contract.roles.uses if isinstance(use.role, OutArray)]
    for measure in (*measures, contract.roles.result.length):
        if measure is not None and not isinstance(found[measure].use.role, OutEnd):
            found[measure] = replace(found[measure], is_never_null=True)
    return found


def _with_counted_bytes(argument: Argument) -> Argument:
    role, type_, python = argument.use.role, argument.use.parameter.type, argument.python
    if not (
        python and isinstance(role, Array) and role.is_measured and not role.minimum and type_.kind is Kind.POINTER
    ):
        return argument
    is_bytes = type_.target.bare in ("void", "char", "unsigned char")
    return replace(
        argument, python=replace(python, flags=python.flags | chosen({ParameterFlag.COUNTED_BYTES: is_bytes}))
    )


def with_effect(python: PythonParameter, effect: Effect, contract: Contract | None = None) -> PythonParameter:
    if effect.keeper is not None:
        stored, copied = _FLAGS_BY_KEEPER.get(effect.keeper, _FLAGS_FOR_OTHERS)
        if effect.is_latest and effect.keeper >= 0:
            stored = ParameterFlag.LATEST_BY_OTHERS
        guessed = chosen({ParameterFlag.GUESSED_FOR_OTHERS: contract and _only_guesses(contract, effect.parameter)})
        return replace(python, flags=python.flags | guessed | (stored if effect.does is Does.STORES else copied))
    lends_to_share = effect.does is Does.LENDS and contract and contract.result_is_shared
    more = chosen({ParameterFlag.KEPT_LATEST: effect.is_latest, ParameterFlag.LENDS_TO_SHARE: lends_to_share})
    replaces = python.replaces if effect.replaces is None else effect.replaces
    return replace(python, flags=python.flags | EFFECT_FLAGS[effect.does] | more, replaces=replaces)


def _only_guesses(contract: Contract, parameter: int) -> bool:
    """That other arguments keep this one."""
    own = (effect for effect in contract.effects if effect.parameter == parameter and not effect.is_latest)
    by_others = [effect for effect in own if effect.keeper is not None and effect.keeper >= 0]
    return bool(by_others) and all(effect.is_guess for effect in by_others)


def with_implied_lengths(arguments: Sequence[Argument]) -> list[Argument]:
    """The form in which the caller leaves out what the arrays' own lengths say."""
    found = list(arguments)
    for index, argument in enumerate(arguments):
        is_out = isinstance(argument.use.role, Count) and argument.output is not None
        if isinstance(argument.use.role, Count | End) and not (is_out and index == len(arguments) - 1):
            found[index] = replace(argument, python=None, is_never_null=is_out, is_retained=False)
    return found


def with_names(namer: Namer, arguments: Sequence[Argument]) -> tuple[Argument, ...]:
    """Names what Python passes, and settles which of it may be None or left out."""
    found, taken, trailing = list(arguments), {"self"}, True
    for index in reversed(python_order(arguments)):
        argument = arguments[index]
        parameter, python = argument.use.parameter, argument.python
        assert python is not None
        flags, hint = python.flags, python.hint
        if argument.use.nullable:
            flags, hint = flags | ParameterFlag.NULLABLE, hints.or_none(hint)
        is_forbidden = parameter.nonnull and has_null_default(parameter)
        if parameter.has_default and not is_forbidden and ParameterFlag.OUTPUT not in flags:
            flags |= ParameterFlag.HAS_DEFAULT
        trailing = trailing and bool(flags & OPTIONAL)
        name = namer.parameter_name(parameter.name, index + 1)
        while name in taken:
            name += "_"
        taken.add(name)
        python = replace(python, name=name, hint=hint, flags=flags if trailing else flags & ~OPTIONAL)
        found[index] = replace(argument, python=python)
    return tuple(found)


def _argument(convert: Converter, use: Use) -> Argument:
    type_, types = use.parameter.type, convert.facts.types
    if isinstance(use.role, Simple) and (array := types.numeric(type_.inner or type_)):
        return _numeric(convert, use, array)
    match use.role:
        case Array() if use.output_only:
            return Argument(use, None, output=copied_array(convert, type_.target))
        case Simple.IN_OUT if use.freed:  # which the call clears
            return replace(_passed(use, convert.required(type_.target)), is_never_null=True)
        case Simple.IN_OUT | OutArray() | OutEnd() if use.output_only:
            return replace(_in_out(convert, use), python=None)
        case UserData():
            return Argument(use, None)
        case Callback():
            return _passed(use, incoming_function_pointer(convert, type_, use.role.place, use.role.on_error))
        case Release():
            return _passed(use, on_release(type_), ParameterFlag.OUTPUT)
        case Array() | End():
            return _array(convert, use)
        case Count() if not is_out_integer(type_):
            return _passed(use, convert.required(type_.referent))
        case Simple.IN_OUT | Count() | OutArray() | OutEnd():
            return _in_out(convert, use)
        case Simple.VALUE:
            value = _never_null(convert, convert.required(type_.referent))
            if value.how is Take.IMMOVABLE_OBJECT and not type_.is_reference:
                why = f"its copy of a {type_.plain.display} might free its pointers twice or be cut short"
                raise Unbindable(Reason.NOT_COPYABLE, why)
            if not type_.is_reference:
                convert.require_passable(value)
            if value.how in (Take.UNCOPYABLE_OBJECT, Take.IMMOVABLE_OBJECT):
                return _passed(use, value, ParameterFlag.CHANGES)
            changes = value.how is Take.MUTABLY_COPIED_OBJECT
            # A Python name is an lvalue, so the call consumes a copy.
            return _passed(
                use, value, chosen({ParameterFlag.CONSUMED: type_.is_reference, ParameterFlag.CHANGES: changes})
            )
    is_class = types.is_class(type_.target)
    value = convert.required(
        type_ if use.role is Simple.ADDRESS or (is_class and not type_.is_reference) else type_.target
    )
    value = _never_null(convert, value)
    return _passed(use, value, ParameterFlag.CHANGES if is_class and use.role is Simple.CHANGED else ParameterFlag.NONE)


def _numeric(convert: Converter, use: Use, array: Numeric) -> Argument:
    changes = use.role in (Simple.CHANGED, Simple.IN_OUT) and not array.is_view
    flags = {
        ArrayParameterFlag.CHANGES: changes or numeric.is_written_through(array),
        ArrayParameterFlag.READS: use.role is Simple.READ,
        ArrayParameterFlag.RETURNED: use.role is Simple.IN_OUT,
    }
    value = numeric.incoming(array, chosen(flags))
    if use.role is not Simple.IN_OUT:
        return _passed(use, value)
    output = convert.outgoing(array.type, Passing.TEMPORARY)
    if use.output_only:
        return Argument(use, None, value, output)
    return replace(_passed(use, value, chosen({ParameterFlag.OUTPUT: use.optional_output})), output=output)


def _outliving(argument: Argument, effect: Effect, contract: Contract) -> Argument:
    """An array that the call stores, or that its result may point into."""
    python, value, use = argument.python, argument.value, argument.use
    if not (python and value and isinstance(value.loader, Numbers)) or effect.does not in (Does.STORES, Does.LENDS):
        return argument
    array, flags = value.loader.container, value.loader.flags
    is_held_anyway = (
        array.kind.shared and effect.does is Does.LENDS and contract.roles.result.role is not Returns.NEW_OBJECT
    )
    if use.role is not Simple.VALUE and not is_held_anyway:
        flags |= ArrayParameterFlag.LASTING
    is_stored = effect.does is Does.STORES or contract.roles.result.role is Returns.NEW_OBJECT
    # An owner can seldom be had without a copy, so a mere guess must not rule that out.
    if ArrayParameterFlag.CHANGES in flags and is_stored and (array.is_view or not effect.is_latest):
        flags |= ArrayParameterFlag.UNCOPIED
    value = numeric.incoming(array, flags)
    return replace(argument, python=replace(python, loader=value.loader), value=value, is_retained=False)


def _never_null(convert: Converter, value: Incoming) -> Incoming:
    """As a parameter, a handle takes None only where a raw pointer would."""
    if not (isinstance(value.how, Made) and isinstance(value.how.container, CountedPointer)):
        return value
    target = convert.required(value.how.container.element.pointer())
    return replace(value, loader=target.loader, hint=target.hint)


def _passed(use: Use, value: Incoming, flags: ParameterFlag = ParameterFlag.NONE, rank: int | None = None) -> Argument:
    default = ... if flags is ParameterFlag.OUTPUT else _shown_default(use.parameter)
    return Argument(use, PythonParameter("", value.loader, value.hint, flags, None, rank or value.rank, default), value)


def _array(convert: Converter, use: Use) -> Argument:
    element, minimum = use.parameter.type.referent.target, 0
    if isinstance(use.role, Array) and (use.role.is_argv or use.role.is_list):
        element = constant_elements(element)
    if isinstance(use.role, Array) and not use.role.is_argv:
        minimum = use.role.minimum
    is_text = element.kind is Kind.CHAR and element.const
    return _passed(use, convert.array(element, minimum), rank=COUNTED_TEXT_RANK if is_text else None)


def _in_out(convert: Converter, use: Use) -> Argument:
    target = use.parameter.type.target
    value = convert.changed(target) if convert.facts.types.changes_in_place(target) else convert.incoming(target)
    argument, output = _passed(use, value, ParameterFlag.OUTPUT), convert.outgoing(target, Passing.TEMPORARY)
    if isinstance(use.role, OutArray):
        element = target.target
        is_copy = bool(use.cleanup) or element.const or element.bare == "char"  # any other may have to be freed
        return replace(argument, output=counted_array(convert, element, use.copied, is_copy=is_copy))
    if use.copied or use.cleanup:
        output = lone_pointer(convert, target, use.copied, use.cleanup)
    return argument if isinstance(use.role, OutEnd) else replace(argument, output=output)


def _shown_default(parameter: Parameter) -> object:
    """Its value in Python, where that is plain to see."""
    text, type_ = parameter.default, parameter.type.referent
    if parameter.default_is_empty and is_nullable(type_):
        return None
    if not text or text in _LITERALS:
        return _LITERALS.get(text, ...)
    if is_string(type_) or is_c_string(type_):
        return json.loads(text) if _PLAIN_STRING.fullmatch(text) else ...
    number = text.rstrip("FfULl")
    if type_.kind is Kind.INTEGER and re.fullmatch(r"-?\d+" if type_.signed else r"\d+", number):
        return int(number)
    return float(number) if type_.kind is Kind.REAL and _REAL.fullmatch(number) else ...
