"""Pairs each pointer with the parameters that say how many elements it has, going by their names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_byte, is_c_string
from bindsmith.infer.contract import Evidence, Length
from bindsmith.infer.geometry import find_factors, reach_of_elements
from bindsmith.infer.vocabulary import (
    INDICES,
    INPUTS,
    ROOM,
    SIZES,
    count_stem,
    is_count_of,
    is_one,
    is_out_range,
    is_plural,
    is_range,
    is_related,
    is_source,
    is_untyped_handle,
    last_word,
    letters_in,
    may_be_many,
    names_with_own_length,
)
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Parameter
from bindsmith.model.types import NUMBERS, Kind, Type


@dataclass(frozen=True)
class Arrays:
    """By the indices of a signature's parameters."""

    count_of: dict[int, int] = field(default_factory=dict)  # a pointer's count, which several pointers may share
    end_of: dict[int, int] = field(default_factory=dict)  # the pointer that ends a (begin, end) pair
    factors_of: dict[int, tuple[int, ...]] = field(default_factory=dict)  # their product is a pointer's count
    doubtful: frozenset[int] = frozenset()  # mutable pointers that may be to one number or to several
    lengths_of: dict[int, tuple[Length, ...]] = field(default_factory=dict)  # which a rule or the body gives
    evidence: dict[int, Evidence] = field(default_factory=dict)  # where it is better than names

    def __contains__(self, pointer: int) -> bool:
        return any(pointer in found for found in (self.count_of, self.end_of, self.factors_of, self.lengths_of))

    def pointers_of(self, count: int) -> list[int]:
        """The nearest first: it supplies the count when the caller leaves that out."""
        return sorted(
            (pointer for pointer, own in self.count_of.items() if own == count), key=lambda p: (abs(p - count), p)
        )


def can_be_array(facts: Facts, type_: Type) -> bool:
    if type_.kind is not Kind.POINTER or type_.target.kind in (Kind.FUNCTION, Kind.OTHER):
        return False
    element = type_.target.plain
    if element.kind is not Kind.RECORD:
        return True
    if not facts.types.is_class(element):
        return type_.target.const and not facts.types.changes_in_place(element)
    return facts.abilities.of(element).copyable and not facts.compiler.traits(element).polymorphic


def _ranges(facts: Facts, parameters: Sequence[Parameter], pointers: list[int]) -> Iterator[int]:
    for index in pointers:
        begin, end = parameters[index], parameters[index + 1] if index + 1 in pointers else None
        if end and is_range(begin, end) and not is_out_range(begin, end) and can_be_array(facts, begin.type):
            if not facts.pointers.is_list_node(begin.type.target):
                yield index


def _namesakes(parameters: Sequence[Parameter], free: list[int]) -> dict[int, int]:
    """`out_size` counts `out` wherever it stands. Not so for text or objects, whose size may be a font's."""
    integers = [(index, p) for index, p in enumerate(parameters) if p.type.kind is Kind.INTEGER]
    counts: dict[str | None, int] = {"".join(words_of(p.name)[:-1]): i for i, p in integers if last_word(p) in ROOM}
    counts |= {count_stem(p): index for index, p in integers}
    names = {index: letters_in(parameters[index]) for index in free}
    inputs, of_input = INPUTS.intersection(names.values()), [counts[stem] for stem in INPUTS if stem in counts]
    if len(inputs) == len(of_input) == 1:  # `inputSize` counts `source`
        counts |= dict.fromkeys(inputs, of_input[0])
    return {
        index: counts[name]
        for index, name in names.items()
        if name and name in counts and list(names.values()).count(name) == 1
        if (type_ := parameters[index].type).points_to(Kind.VOID, *NUMBERS)
        if is_source(parameters[index]) or not is_c_string(type_)
    }


def _left_over(parameters: Sequence[Parameter], free: list[int], count_of: dict[int, int]) -> dict[int, int]:
    """In `(src, dst, compressedSize, dstCapacity)`, the one input and the one count that have no partner."""
    inputs = [i for i in free if i not in count_of and is_c_string(parameters[i].type) and is_source(parameters[i])]
    sizes = (i for i, p in enumerate(parameters) if p.type.kind is Kind.INTEGER and last_word(p) in SIZES)
    counts = [index for index in sizes if index not in count_of.values()]
    return {inputs[0]: counts[0]} if count_of and len(inputs) == len(counts) == 1 else {}


def _neighbours(facts: Facts, parameters: Sequence[Parameter], free: list[int]) -> dict[int, int]:
    count_of = _namesakes(parameters, free)
    for step in (1, -1):
        for index in free:
            count = index + step
            if index in count_of or not 0 <= count < len(parameters) or count in count_of.values():
                continue
            pointer = parameters[index]
            if is_count_of(pointer, parameters[count], follows=step > 0) and can_be_array(facts, pointer.type):
                count_of[index] = count
    return count_of


def _sharers(
    facts: Facts, parameters: Sequence[Parameter], free: list[int], count_of: dict[int, int]
) -> dict[int, int]:
    """Pointers that have no count beside them take the nearest."""
    counts = [
        index
        for index, parameter in enumerate(parameters)
        if parameter.type.kind is Kind.INTEGER and (index in count_of.values() or count_stem(parameter) == "")
    ]
    counted = {parameters[index].type.target.plain for index in count_of}
    found = {}
    for index in free if counts else ():
        type_ = parameters[index].type
        is_number = type_.target.kind in NUMBERS and not is_c_string(type_)
        is_twin = type_.points_to(Kind.RECORD, Kind.VOID) and type_.target.plain in counted
        is_twin = is_twin and abs(index - counts[0]) <= len(free)
        is_twin = is_twin and not (index == 0 and is_untyped_handle(parameters[0], parameters[1]))
        is_list = type_.points_to(Kind.RECORD) and index + 1 in count_of and is_plural(parameters[index])
        has_own_length = (parameters[index].array_length or 0) > 0
        if (
            index not in count_of
            and not has_own_length
            and (is_number or is_twin or (is_list and can_be_array(facts, type_)))
        ):
            found[index] = min(counts, key=lambda count: (count < index, abs(count - index)))
    return found


def _are_indices(pointer: Parameter) -> bool:
    return pointer.type.points_to(Kind.INTEGER) and last_word(pointer) in INDICES


def may_be_looked_up(parameters: Sequence[Parameter], index: int, sharers: Sequence[int]) -> bool:
    """Whether the types are those of a gather or a scatter: integers to read, and an input and an output of another."""
    elements = [parameters[each].type.target for each in sharers]
    own = parameters[index].type.target.plain
    has_indices = any(each.const and each.kind is Kind.INTEGER and each.plain != own for each in elements)
    return has_indices and {each.const for each in elements if each.plain == own} == {True, False}


def may_not_share(parameters: Sequence[Parameter], index: int, count: int, sharers: Sequence[int]) -> bool:
    """Whether a count is likely that of the other arrays only, as for a table, a key, or `dst` beside `srcSize`."""
    pointer, stem = parameters[index], count_stem(parameters[count]) or ""
    inputs = [other for other in sharers if other != index and parameters[other].type.target.const]
    if is_related(stem, letters_in(pointer)) or _are_indices(pointer):
        return False
    if any(_are_indices(parameters[other]) for other in inputs):
        return True
    if min(sharers) < count < index and not (pointer.type.target.const or may_be_many(pointer)):
        return True  # as `mean` in `(values, n, mean)`
    if last_word(pointer) in names_with_own_length(pointer.type.target):
        return count != index + 1 or any(other < index for other in inputs)  # `(key, len, out)` measures the key
    names = (letters_in(parameters[other]) for other in inputs)
    return not pointer.type.target.const and any(is_related(stem, name) or {stem, name} <= INPUTS for name in names)


def find_arrays(
    facts: Facts, parameters: Sequence[Parameter], taken: frozenset[int], lone: frozenset[int] = frozenset()
) -> Arrays:
    """`taken` holds the parameters that have another role already, and `lone` those that the body never indexes."""
    pointers = [i for i, parameter in enumerate(parameters) if i not in taken and parameter.type.kind is Kind.POINTER]
    if not pointers:
        return Arrays()
    end_of = {index: index + 1 for index in _ranges(facts, parameters, pointers)}
    free = [i for i in pointers if i not in end_of and i - 1 not in end_of and count_stem(parameters[i]) is None]
    factors_of = find_factors(parameters, free)
    free = [index for index in free if index not in factors_of]
    numbers = [i for i in free if parameters[i].type.points_to(*NUMBERS) and not parameters[i].type.target.const]
    has_count = any(p.type.kind is Kind.INTEGER and count_stem(p) is not None for p in parameters)
    single = {index for index in numbers if has_count and is_one(parameters[index], parameters)}
    free = [index for index in free if index not in single]
    count_of = _neighbours(facts, parameters, free)
    count_of |= _left_over(parameters, free, count_of)
    # The size of encoded input says nothing of the `int *width` that is decoded from it.
    if count_of and all(is_byte(target := parameters[i].type.target) and target.const for i in count_of):
        decoded = (i for i in numbers if i not in count_of and parameters[i].array_length is None)
        single |= {index for index in decoded if not may_be_many(parameters[index])}
    count_of |= _sharers(facts, parameters, [index for index in free if index not in single | lone], count_of)
    plural = {index for index in numbers if index not in count_of and may_be_many(parameters[index])}
    spread = {
        index: found for index, count in count_of.items() if (found := reach_of_elements(parameters, index, count))
    }
    count_of = {index: count for index, count in count_of.items() if index not in spread}
    return Arrays(count_of, end_of, factors_of, frozenset(single | plural), dict(spread))
