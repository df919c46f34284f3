"""Settles how long each array must be: a rule beats the body, and the body beats the names."""

from dataclasses import replace

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_c_string
from bindsmith.infer.contract import BY_BODY, BY_RULE, Call, Length
from bindsmith.infer.counts import Arrays, can_be_array, find_arrays
from bindsmith.infer.rules import Rules
from bindsmith.model.bodies import RESULT, Extent, Polynomial
from bindsmith.model.declarations import Parameter
from bindsmith.model.types import NUMBERS, Kind


def measure_arrays(facts: Facts, rules: Rules, call: Call, extents: dict[int, Extent], taken: frozenset[int]) -> Arrays:
    """`taken` holds the parameters that have another role already."""
    function, parameters = call.function, call.function.parameters
    ruled = {index: text for name, text in call.rule.lengths.items() for index in rules.places(function, [name])}
    for index in ruled.keys() - {RESULT}:
        rules.note(function, "lengths", index >= 0 and can_be_array(facts, parameters[index].type))
    ruled = {i: text.strip() for i, text in ruled.items() if i >= 0 and can_be_array(facts, parameters[i].type)}
    no_counts = rules.parameters(function, call.rule.not_counts)
    extents = {index: extent for index, extent in extents.items() if index not in {*taken, *ruled}}
    terminated = {i for i, extent in extents.items() if extent.goes_alone and is_c_string(parameters[i].type)}
    named = [replace(parameter, name="") if i in no_counts else parameter for i, parameter in enumerate(parameters)]
    arrays = find_arrays(facts, named, taken | terminated | ruled.keys())
    if no_counts:
        rules.note(function, "not_counts", any(parameters[i].type.referent.kind is Kind.INTEGER for i in no_counts))
    integers = {p.name: index for index, p in enumerate(parameters) if p.type.kind is Kind.INTEGER}
    for index, text in ruled.items():
        arrays.evidence[index] = BY_RULE
        if text in integers:
            arrays.count_of[index] = integers[text]
        else:
            arrays.lengths_of[index] = (text,)
    for index, extent in extents.items():
        if index not in arrays.end_of and index - 1 not in arrays.end_of:
            if (extent.bounds or extent.is_indexed) and can_be_array(facts, parameters[index].type):
                _apply(arrays, index, parameters[index], extent, no_counts)
    return arrays


def extents_of(facts: Facts, call: Call) -> dict[int, Extent]:
    """The body is read only for a pointer to numbers, or for any pointer beside an integer."""
    types = [parameter.type for parameter in call.function.parameters]
    has_integer = any(type_.kind is Kind.INTEGER for type_ in types)
    kinds = (Kind.VOID, Kind.RECORD, Kind.POINTER, *NUMBERS) if has_integer else NUMBERS
    wanted = any(type_.points_to(*kinds) and (has_integer or not is_c_string(type_)) for type_ in types)
    return (
        dict(facts.compiler.extents(call.function))
        if wanted and not (call.owner and facts.types.container(call.owner))
        else {}
    )


def product_of(*factors: int) -> Polynomial:
    return ((factors, 1),)


def _apply(arrays: Arrays, index: int, pointer: Parameter, extent: Extent, no_counts: frozenset[int]) -> None:
    # Text may end at its NUL, and a condition may compare an index with the count, so those need certain bounds.
    is_text, count = is_c_string(pointer.type), arrays.count_of.get(index)
    bounds = [b.length for b in extent.bounds if b.is_certain or not (is_text or index in arrays)]
    most = max((_constant(length) for length in bounds if not factors_in(length)), default=0)
    lengths = [
        length
        for length in dict.fromkeys(bounds)
        if no_counts.isdisjoint(factors_in(length))
        if factors_in(length) or (_constant(length) == most > max(pointer.array_length or 0, 1) and not is_text)
    ]
    if count is not None and any(_exceeds(length, count) for length in lengths):
        del arrays.count_of[index]
    elif index not in arrays and len(lengths) == 1 and len(terms := lengths[0]) == 1:
        if len(factors := terms[0][0]) == 1 and terms[0][1] == 1:
            arrays.count_of[index] = factors[0]
    implied = product_of(*([arrays.count_of[index]] if index in arrays.count_of else arrays.factors_of.get(index, ())))
    is_walked = extent.is_indexed and index not in arrays and pointer.type.points_to(*NUMBERS) and not is_text
    if (implied in lengths and index in arrays) or (lengths and index not in arrays) or is_walked:
        arrays.evidence[index] = BY_BODY
    if (others := tuple(length for length in lengths if length != implied)) or is_walked:
        arrays.lengths_of[index] = others


def factors_in(length: Length) -> set[int]:
    """The parameters of a length that the body gives."""
    return set() if isinstance(length, str) else {factor for term, _ in length for factor in term}


def _constant(length: Polynomial) -> int:
    return dict(length).get((), 0)


def _exceeds(length: Polynomial, count: int) -> bool:
    """Whether the count is of something larger than one element, as in `3 * count`."""
    terms = [(term, coefficient) for term, coefficient in length if count in term and coefficient > 0]
    return bool(terms) and (terms != [((count,), 1)] or _constant(length) > 0)
