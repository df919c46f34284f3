"""Settles how long each array must be: a rule beats the body, and the body beats the names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import mul

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_byte, is_c_string
from bindsmith.infer.contract import BY_BODY, BY_RULE, Call
from bindsmith.infer.counts import Arrays, can_be_array, find_arrays, may_be_looked_up, may_not_share
from bindsmith.infer.geometry import is_one_of_the_sides, is_smaller_than_image, reach_of_rows
from bindsmith.infer.rules import Rules, names_in_rules
from bindsmith.infer.vocabulary import is_argv, is_named_as_maximum, is_out_integer, is_out_pointer
from bindsmith.infer.words import words_of
from bindsmith.model.bodies import RESULT
from bindsmith.model.declarations import Function, Parameter
from bindsmith.model.lengths import Argument, Bound, Certainty, Extent, Polynomial
from bindsmith.model.types import NUMBERS, Kind

_TRANSFERS = frozenset({"read", "recv", "send", "write"})


def measure_arrays(facts: Facts, rules: Rules, call: Call, extents: dict[int, Extent], taken: frozenset[int]) -> Arrays:
    """`taken` holds the parameters that have another role already."""
    function, parameters = call.function, call.function.parameters
    ruled = rules.by_place(function, call.rule.lengths)
    for index in ruled.keys() - {RESULT}:
        rules.note(function, "lengths", index >= 0 and can_be_array(facts, parameters[index].type))
    ruled = {i: text.strip() for i, text in ruled.items() if i >= 0 and can_be_array(facts, parameters[i].type)}
    ruled = {index: text for index, text in ruled.items() if not measures_output(function, index, text)}
    no_counts = rules.parameters(function, call.rule.not_counts)
    extents = {index: extent for index, extent in extents.items() if index not in {*taken, *ruled}}
    terminated = {i for i, extent in extents.items() if extent.goes_alone and is_c_string(parameters[i].type)}
    named = [
        replace(each, name="") if i in no_counts else each for i, each in enumerate(_with_sizes(function, extents))
    ]
    lone = frozenset(index for index, extent in extents.items() if extent.is_single and extent.is_used)
    arrays = find_arrays(facts, named, taken | terminated | ruled.keys(), lone)
    if no_counts:
        rules.note(function, "not_counts", any(parameters[i].type.referent.kind is Kind.INTEGER for i in no_counts))
    integers = {
        name: index for name, index in names_in_rules(function).items() if parameters[index].type.kind is Kind.INTEGER
    }
    counts = {index for index, parameter in enumerate(parameters) if parameter.type.kind is Kind.INTEGER} - no_counts
    for index, text in ruled.items():
        arrays.evidence[index] = BY_RULE
        if text in integers:
            arrays.count_of[index] = integers[text]
        else:
            arrays.lengths_of[index] = (text,)
    _doubt_shared_counts(arrays, parameters, extents)
    _doubt_images(arrays, named, extents)
    for index, extent in extents.items():
        if index not in arrays.end_of and index - 1 not in arrays.end_of:
            if (extent.bounds or extent.is_indexed) and can_be_array(facts, parameters[index].type):
                bounds = (b for b in extent.bounds if b.length.leaves.isdisjoint(map(Argument, no_counts)))
                _apply(arrays, index, parameters, replace(extent, bounds=tuple(bounds)), counts)
    for index, count in arrays.count_of.items():
        if index not in ruled and _may_end_early(function, index, count, extents.get(index, Extent())):
            arrays.lengths_of[index] = (*arrays.lengths_of.get(index, ()), _doubted(count))
    return arrays


def _with_sizes(function: Function, extents: dict[int, Extent]) -> Iterator[Parameter]:
    """Where a header names no parameters, an integer after a buffer is its size: a wide one, or any of a transfer."""
    transfers = any(word.removeprefix("f") in _TRANSFERS for word in words_of(function.name))
    for index, each in enumerate(function.parameters):
        before = function.parameters[index - 1] if index and index - 1 not in extents else None
        is_buffer = before and not before.name and before.type.points_to(Kind.VOID, *NUMBERS)
        is_buffer = before and is_buffer and (before.type.target.kind is Kind.VOID or is_byte(before.type.target))
        is_wide = each.type.size == 8 and not each.type.signed and not (before and is_c_string(before.type))
        is_size = each.type.kind is Kind.INTEGER and not each.name and (is_wide or (transfers and index > 1))
        yield replace(each, name="size") if is_buffer and is_size else each


def measures_output(function: Function, index: int, length: str) -> bool:
    """Whether a rule's length is that of the array which an out-pointer gives, and is itself an out-parameter."""
    measure, pointer = names_in_rules(function).get(length.strip()), function.parameters[index].type
    return measure is not None and is_out_integer(function.parameters[measure].type) and is_out_pointer(pointer)


def _doubted(*factors: int) -> Bound:
    return Bound(product_of(*factors), floors=tuple(map(product_of, factors)), certainty=Certainty.DOUBTED)


def _doubt_images(arrays: Arrays, parameters: Sequence[Parameter], extents: dict[int, Extent]) -> None:
    """A plane of chroma has fewer than width times height elements, and rows with a stride take more."""
    for index, sides in list(arrays.factors_of.items()):
        if not parameters[index].type.points_to(*NUMBERS) or extents.get(index, Extent()).bounds:
            continue
        rows = reach_of_rows(parameters, index, sides)
        if len(arrays.factors_of.keys() | arrays.lengths_of.keys()) > 1 and is_smaller_than_image(parameters[index]):
            del arrays.factors_of[index]
            whole = _doubted(*sides)
            arrays.lengths_of[index] = (replace(rows, floors=(*rows.floors, *whole.floors)) if rows else whole,)
        elif rows:
            arrays.lengths_of[index] = (rows,)


def _doubt_shared_counts(arrays: Arrays, parameters: Sequence[Parameter], extents: dict[int, Extent]) -> None:
    """The count of a histogram's input is not that of its bins."""
    for index, count in list(arrays.count_of.items()):
        pointer, sharers, extent = parameters[index], arrays.pointers_of(count), extents.get(index, Extent())
        if not (len(sharers) > 1 and pointer.type.points_to(*NUMBERS)) or index in arrays.evidence:
            continue
        if extent.is_table:
            del arrays.count_of[index]
        elif may_not_share(parameters, index, count, sharers) and not extent.bounds:
            del arrays.count_of[index]
            arrays.lengths_of[index] = (_doubted(count),)
        elif not extent.bounds and (
            may_be_looked_up(parameters, index, sharers) or is_one_of_the_sides(parameters, count)
        ):  # only a count that is given may differ
            arrays.lengths_of[index] = (_doubted(count),)


def _may_end_early(function: Function, index: int, count: int, extent: Extent) -> bool:
    """Whether a count is only the most that is read of a text."""
    pointer, maximum = function.parameters[index], function.parameters[count]
    if not is_c_string(pointer.type) or maximum.type.kind is not Kind.INTEGER:
        return False
    reaches = {bound.certainty for bound in extent.bounds if Argument(count) in bound.length.leaves}
    return reaches == {Certainty.UNLESS_THE_DATA_ENDS} if reaches else is_named_as_maximum(function.name, maximum)


def extents_of(facts: Facts, call: Call) -> dict[int, Extent]:
    has_pointer = any(parameter.type.kind is Kind.POINTER for parameter in call.function.parameters)
    is_container = call.owner and facts.types.container(call.owner)
    return dict(facts.compiler.extents(call.function)) if has_pointer and not is_container else {}


def product_of(*arguments: int) -> Polynomial:
    return reduce(mul, (Polynomial.of(Argument(index)) for index in arguments), Polynomial.of(1))


def _apply(arrays: Arrays, index: int, parameters: Sequence[Parameter], extent: Extent, counts: set[int]) -> None:
    """`counts` are the parameters that may be one."""
    pointer, count = parameters[index], arrays.count_of.get(index)
    if count is not None and is_argv(pointer, parameters[count]):  # its copy has the null at `argv[argc]`
        return
    bounds = [bound for bound in extent.bounds if _is_trusted(bound, pointer, extent, arrays, index)]
    if count is not None and (
        any(_exceeds(bound.length, count) for bound in bounds) or _goes_by_others(arrays, extent, bounds, count)
    ):
        del arrays.count_of[index]
    if arrays.lengths_of.get(index) and any(bound.length.leaves for bound in bounds):  # what the names gave
        del arrays.lengths_of[index]
    plain = [each for each in counts if any(bound.length == product_of(each) for bound in bounds)]
    if index not in arrays and len(plain) == 1 and not any(_exceeds(bound.length, *plain) for bound in bounds):
        arrays.count_of[index] = plain[0]
    factors = [arrays.count_of[index]] if index in arrays.count_of else arrays.factors_of.get(index, ())
    others = tuple(bound for bound in bounds if not _is_implied(bound, factors))
    is_walked = extent.is_indexed and index not in arrays and pointer.type.points_to(*NUMBERS)
    is_walked = is_walked and not is_c_string(pointer.type)
    if len(others) < len(bounds) or (bounds and index not in arrays) or is_walked:
        arrays.evidence[index] = BY_BODY
    if others or is_walked:
        arrays.lengths_of[index] = (*arrays.lengths_of.get(index, ()), *others)


def _goes_by_others(arrays: Arrays, extent: Extent, trusted: Sequence[Bound], count: int) -> bool:
    """Whether the body is understood, and the count that the names gave is not what says how far it goes."""
    leaves = {leaf for bound in trusted for leaf in bound.length.leaves}
    if not (leaves and extent.is_only_indexed and len(trusted) == len(extent.bounds)):
        return False
    is_of_another = len(arrays.pointers_of(count)) > 1 and all(each.length != product_of(count) for each in trusted)
    return is_of_another or Argument(count) not in leaves


def _is_trusted(bound: Bound, pointer: Parameter, extent: Extent, arrays: Arrays, index: int) -> bool:
    """A bound that the body may not reach would refuse sound calls, so it serves only where names say less."""
    constant = bound.length.constant
    if constant is not None and constant <= max(pointer.array_length or 0, 1):
        return False
    if is_c_string(pointer.type):  # which may end at its NUL
        return bound.certainty is Certainty.ALWAYS and (constant is None or extent.is_only_indexed)
    if bound.certainty is Certainty.ALWAYS:
        return True
    if index not in arrays:  # zeros after a few numbers serve a body that may stop at the data
        return constant is None or not (pointer.type.target.const and pointer.type.points_to(*NUMBERS))
    plain = (term for term in bound.length.terms if term[0] and not any(factor.operands for factor in term[0]))
    is_multiple = any(len(product) > 1 or coefficient > 1 for product, coefficient in plain)
    return is_multiple or (constant is None and bound.certainty is Certainty.UNLESS_THE_DATA_ENDS)


def _is_implied(bound: Bound, factors: Sequence[int]) -> bool:
    """By the check of the count, or of the product."""
    return bool(factors) and bound.length == product_of(*factors) and set(bound.floors) <= set(map(product_of, factors))


def _exceeds(length: Polynomial, count: int) -> bool:
    """Whether the count is of something larger than one element, as in `3 * count`, or does not start at the first."""
    is_a_term = any(Argument(count) in product and coefficient > 0 for product, coefficient in length.terms)
    return is_a_term and not (product_of(count) - length).is_never_negative
