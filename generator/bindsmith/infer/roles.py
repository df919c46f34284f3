"""Gives each parameter of a function its role, and the result its own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import Form, is_byte, is_c_string, is_mutable_reference, is_nullable
from bindsmith.facts.shapes import CountedPointer
from bindsmith.infer import counts, vocabulary
from bindsmith.infer.c_conventions import out_pointers, receivers, with_c_conventions
from bindsmith.infer.contract import (
    BY_BODY,
    BY_NAME,
    BY_RULE,
    Array,
    Call,
    Count,
    End,
    Evidence,
    OutArray,
    OutEnd,
    Result,
    Returns,
    Role,
    Roles,
    Simple,
    Source,
    Use,
)
from bindsmith.infer.function_pointers import callback_uses
from bindsmith.infer.handles import untyped_handles
from bindsmith.infer.lengths import extents_of, measure_arrays, product_of
from bindsmith.infer.outputs import as_made_output, through_proxy, with_last_arrays_returned
from bindsmith.infer.ownership import gives_new_object, why_it_owns_parts
from bindsmith.infer.results import result_of
from bindsmith.infer.rows import with_row_lengths
from bindsmith.infer.rules import Rules
from bindsmith.model import declarations
from bindsmith.model.declarations import Direction, Parameter
from bindsmith.model.lengths import Bound, Certainty, Extent, Polynomial
from bindsmith.model.types import NUMBERS, Kind, Type

_BY_DEFAULT = Evidence(Source.TYPE, "its default")
_BY_NULLABLE = Evidence(Source.ATTRIBUTE, "`_Nullable`")
_BY_NEIGHBOURS = Evidence(Source.NAME, "the parameters' names")


def readings(facts: Facts, rules: Rules, call: Call) -> list[Roles]:
    """One, and more where a lone pointer may be to an array or to one number, or a matrix may be left out."""
    parameters, rule = call.function.parameters, call.rule
    handles = untyped_handles(facts, rules, call.function)
    callbacks = callback_uses(parameters, handles)
    given_up = rules.parameters(call.function, (*rule.destroys, *rule.takes))
    given_up -= {index for index, each in enumerate(parameters) if each.type.points_to(*NUMBERS)}  # still arrays
    extents = extents_of(facts, call)
    taken = frozenset(callbacks) | given_up | out_pointers(facts, rules, call, extents) | receivers(facts, call)
    taken |= handles
    arrays = measure_arrays(facts, rules, call, extents, taken)
    outputs = rules.parameters(call.function, rule.outputs)
    measuring = set(re.findall(r"\w+", " ".join(rule.lengths.values())))
    bounds = (length for found in arrays.lengths_of.values() for length in found if isinstance(length, Bound))
    factors = {argument for bound in bounds for argument in bound.arguments}
    nullable = rules.parameters(call.function, rule.nullable)
    as_arrays, as_ones = [], []
    for index, parameter in enumerate(parameters):
        use = callbacks.get(index) or _paired(parameters, index, arrays) or _alone(facts, parameter)
        if why := _why_nullable(facts, use.parameter, by_rule=index in nullable):
            use = replace(use, nullable=why)
        elif index in nullable and _has_default_value(facts, use):
            use = replace(use, nullable=BY_RULE)
        use = through_proxy(facts, use)
        given = (facts, call, index, parameter.type.target) if use.role is Simple.IN_OUT else None
        if given and (gives_new_object(*given) or why_it_owns_parts(*given)):
            use = replace(use, comes_out_new=True)
        if index in nullable:
            rules.note(call.function, "nullable", use.nullable is not None)
        if (index in factors or parameter.name in measuring) and not parameter.default:  # a length needs its value
            use = replace(use, parameter=replace(use.parameter, has_default=False))
        extent = extents.get(index, Extent())
        both = _both_ways(facts, call, use, extent, index in arrays.doubtful)
        as_array, as_one = (_with_room(each, extent, _may_mislead(each, parameters, arrays)) for each in both)
        if index in outputs or (parameter.proxy and parameter.proxy.direction is Direction.OUT):
            output = as_made_output(facts, as_one, BY_RULE) or _as_output(as_one, BY_RULE)
            rules.note(call.function, "outputs", output is not None)
            as_array, as_one = (output, output) if output else (as_array, as_one)
        as_arrays.append(as_array)
        as_ones.append(as_one)
    as_ones = _without_counts_of_outputs(as_ones)
    as_arrays, result = _without_counts_of_outputs(as_arrays), result_of(facts, rules, call)
    found = [as_arrays] if as_arrays == as_ones else [as_arrays, as_ones]
    found += with_last_arrays_returned(facts, call, as_ones)
    found = [with_row_lengths(rules, call, uses) for uses in found]
    return with_c_conventions(facts, rules, call, [_with_returned_arrays(call, uses, result) for uses in found])


def _both_ways(facts: Facts, call: Call, use: Use, extent: Extent, is_doubtful: bool) -> tuple[Use, Use]:
    """With a buffer, and without one."""
    parameter, role = use.parameter, use.role
    if isinstance(role, Array) and use.evidence is BY_BODY and call.function.role is not declarations.Role.CONSTRUCTOR:
        sizes = [length.length.constant or 0 for length in role.lengths if isinstance(length, Bound)]
        if not (sizes and all(sizes) and extent.is_only_indexed) or role.is_measured or parameter.has_default:
            return use, use
        whole = replace(use, role=Array(lengths=(Bound(Polynomial.of(max(sizes))),)))
        return use, _as_output(whole, BY_BODY) or use
    if role not in (Simple.READ, Simple.IN_OUT) or not parameter.type.points_to(*NUMBERS):
        return use, use
    one = replace(use, needs_room=not extent.is_single)
    if is_doubtful:
        return replace(use, role=Array(1, or_one=True), evidence=BY_NAME), one
    if _may_be_array(facts, call, parameter.type.target) or (
        one.needs_room and not vocabulary.is_named_as_count(parameter)
    ):
        return replace(use, role=Array(1, or_one=True)), one
    return one, one


def _may_mislead(use: Use, parameters: Sequence[Parameter], arrays: counts.Arrays) -> bool:
    """Whether a length that rests on names may be of larger things than its elements: pixels, frames, or the input."""
    role, element = use.role, use.parameter.type.inner
    if not (isinstance(role, Array) and element and use.evidence.source is Source.NAME):
        return False
    is_of_bytes = element.kind is Kind.VOID or is_byte(element)
    if role.count is None:
        is_table = use.is_doubted and len(role.lengths) == 1  # which the data may index anywhere
        return not element.const or is_table or (is_byte(element) and bool(role.factors or role.lengths))
    count, sharers = parameters[role.count], arrays.pointers_of(role.count)
    if is_of_bytes and len(sharers) == 1 and vocabulary.is_named_as_size(count):
        return False
    # A copy would slow the commonest calls down, so an input gets one only where there is some sign.
    is_converted = any(not parameters[sharer].type.target.const for sharer in sharers)
    return is_converted or vocabulary.may_count_groups(use.parameter, count)


def _with_room(use: Use, extent: Extent, may_mislead: bool) -> Use:
    """An array of unknown length gets room to spare. A lone `bool *` is a flag that Python may set meanwhile."""
    role, type_ = use.role, use.parameter.type
    if not isinstance(role, Array) or use.evidence is BY_RULE or use.output_only or role.end is not None:
        return use
    is_plain = type_.points_to(Kind.VOID, *NUMBERS) and not (is_c_string(type_) or type_.points_to(Kind.BOOL))
    has_length = role.is_measured or role.lengths or (use.parameter.array_length or 0) > 0
    may_go_further = extent.is_indexed or not has_length or (may_mislead and not extent.is_single)
    doubtful = (b for b in extent.bounds if b.certainty is not Certainty.ALWAYS and b.length.constant is not None)
    is_checked = extent.is_only_indexed and all(bound in role.lengths for bound in doubtful)
    return replace(use, needs_room=is_plain and may_go_further and not is_checked)


def _as_output(use: Use, why: Evidence) -> Use | None:
    """None unless Python can leave it out: an array must be of numbers, and have one length."""
    role, type_ = use.role, use.parameter.type
    use = replace(use, parameter=replace(use.parameter, has_default=False), nullable=None, output_only=why)
    if not isinstance(role, Array):
        return use if role is Simple.IN_OUT else None
    factors = role.factors if role.count is None else (role.count,)
    lengths = role.lengths or (Bound(product_of(*factors) if factors else Polynomial.of(role.minimum)),)
    is_known = len(lengths) == 1 and (role.lengths or factors or use.parameter.array_length == role.minimum)
    is_counted_once = not (role.lengths and factors)
    if not (is_known and is_counted_once and type_.points_to(Kind.VOID, *NUMBERS)) or type_.target.const:
        return None
    return replace(use, role=Array(lengths=lengths), needs_room=False)


def _without_counts_of_outputs(uses: list[Use]) -> list[Use]:
    """An array that Python does not pass cannot imply its count."""
    found = []
    for use in uses:
        if isinstance(use.role, Count):
            passed = tuple(array for array in use.role.arrays if not uses[array].output_only)
            alone = Simple.IN_OUT if vocabulary.is_out_integer(use.parameter.type) else Simple.VALUE
            use = replace(use, role=Count(passed) if passed else alone)
        found.append(use)
    return found


def has_null_default(parameter: Parameter) -> bool:
    return parameter.default_is_empty and is_nullable(parameter.type.referent)


def _has_default_value(facts: Facts, use: Use) -> bool:
    """Whether None could stand for a small object that is made without arguments."""
    type_ = use.parameter.type.referent.plain
    if use.role not in (Simple.VALUE, Simple.READ) or not facts.types.is_class(type_):
        return False
    return facts.copies.is_small_value(type_) and facts.abilities.of(type_).default_constructible


def _why_nullable(facts: Facts, parameter: Parameter, *, by_rule: bool) -> Evidence | None:
    why = BY_RULE if by_rule else _BY_NULLABLE if parameter.nullable else None
    why = why or (_BY_DEFAULT if parameter.default_is_empty else None)
    if not why or parameter.nonnull:
        return None
    type_ = parameter.type.referent
    return why if is_nullable(type_) or isinstance(facts.types.container(type_), CountedPointer) else None


def _paired(parameters: Sequence[Parameter], index: int, arrays: counts.Arrays) -> Use | None:
    parameter = parameters[index]
    if index in arrays:
        count = arrays.count_of.get(index)
        role = Array(
            minimum=max(parameter.array_length or 0, int(arrays.lengths_of.get(index) == ())),
            count=count,
            end=arrays.end_of.get(index),
            factors=arrays.factors_of.get(index, ()),
            is_argv=count is not None and vocabulary.is_argv(parameter, parameters[count]),
            lengths=arrays.lengths_of.get(index, ()),
        )
        return Use(
            replace(parameter, has_default=has_null_default(parameter)),
            role,
            arrays.evidence.get(index, _BY_NEIGHBOURS),
        )
    if index - 1 in arrays.end_of:
        return Use(parameter, End(index - 1), BY_NAME)
    if pointers := arrays.pointers_of(index):
        return Use(
            replace(parameter, has_default=False), Count(tuple(pointers)), arrays.evidence.get(pointers[0], BY_NAME)
        )
    return None


def _alone(facts: Facts, parameter: Parameter) -> Use:
    type_ = parameter.type
    target = type_.referent
    if type_.is_reference and target.kind is Kind.POINTER and not is_mutable_reference(type_):
        # It is the pointer that a callee would store, as `push(const T &)` does where T is one.
        if is_c_string(target) or facts.types.is_class(target.target):
            return _alone(facts, replace(parameter, type=target.plain))
    if type_.kind is Kind.POINTER:
        return Use(parameter, _of_pointer(facts, type_, parameter.array_length))
    if target.kind is Kind.ARRAY:
        return Use(parameter, Array(max(target.size, 0)))
    is_stream = type_.is_reference and facts.types.form(target) is Form.STREAM  # which has no copy to consume
    is_in_place = type_.kind is Kind.LVALUE_REFERENCE or is_stream
    return Use(parameter, _of_one(facts, target) if is_in_place else Simple.VALUE)


def _of_pointer(facts: Facts, pointer: Type, declared_length: int | None) -> Role:
    target = pointer.target
    if declared_length is not None and not (is_c_string(pointer) and declared_length < 0):
        return Array(max(declared_length, 0))
    if target.kind in (Kind.VOID, Kind.OTHER) or is_c_string(pointer):
        return Simple.ADDRESS
    if is_byte(target) or target.kind is Kind.WIDE_CHAR:
        return Array(0 if target.const else 1)
    if target.kind is Kind.ARRAY or (target.const and target.kind is Kind.POINTER):
        return Array(1)
    return _of_one(facts, target)


def _of_one(facts: Facts, target: Type) -> Simple:
    if target.const:
        return Simple.READ
    is_in_place = facts.types.form(target) in (Form.OBJECT, Form.CASTER, Form.STREAM) or facts.types.numeric(target)
    return Simple.CHANGED if is_in_place else Simple.IN_OUT


def _may_be_array(facts: Facts, call: Call, number: Type) -> bool:
    """A pointer to numbers that is only read may be, and so may one that is stored: a buffer shows later writes."""
    if number.const or call.function.role is declarations.Role.CONSTRUCTOR:  # which cannot return an out-parameter
        return True
    return bool(call.owner and not call.function.const and facts.pointers.places_for(call.owner, number))


def _with_returned_arrays(call: Call, uses: list[Use], result: Result) -> Roles:
    """A constant array that comes back with its length, as the result or in an out-parameter."""
    lengths = {index for index, use in enumerate(uses) if use.role is Simple.IN_OUT}
    for index, (use, following) in enumerate(pairwise(tuple(uses)) if lengths else ()):
        pointer, is_out = use.parameter, following.role is Simple.IN_OUT
        if index not in lengths or not (is_out or isinstance(following.role, Count)):
            continue
        if is_out and vocabulary.is_out_range(pointer, following.parameter):
            uses[index + 1] = replace(following, role=OutEnd(index), evidence=BY_NAME)
        elif not vocabulary.is_returned_length(pointer.type.target, pointer.name, following.parameter):
            continue
        uses[index] = replace(use, role=OutArray(index + 1), evidence=_BY_NEIGHBOURS)
        lengths.discard(index + 1)
    function = call.function
    found = [i for i in lengths if vocabulary.is_returned_length(function.result, function.name, uses[i].parameter)]
    if not found and result.role is Returns.CONVERTED:
        parameters = function.parameters
        found = [i for i in lengths if vocabulary.is_length_of_text(function.result, parameters[i], parameters)]
    if len(found) == 1 and not result.expression:
        result = Result(Returns.ARRAY, function.result, BY_NAME, length=found[0])
    return Roles(tuple(uses), result)
