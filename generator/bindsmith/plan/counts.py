"""Finds, by their names, the parameters that say how many elements a pointer has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bindsmith.model.declarations import Parameter
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.names import words_of

_COUNTS = frozenset({"n", "count", "cnt", "size", "sz", "len", "length", "num", "nbytes", "nmemb", "nitems", "argc"})
_BEGINNINGS, _ENDINGS = frozenset({"begin", "first", "start"}), frozenset({"end", "last"})
_STEM = 3  # letters that `vertices` and `vertexCount` must share


@dataclass(frozen=True)
class Runs:
    """By the indices of a signature's parameters."""

    count_of: dict[int, int]  # a pointer's count, which several pointers may share
    end_of: dict[int, int]  # the pointer that ends a (begin, end) pair

    def pointers_of(self, count: int) -> list[int]:
        """The nearest first: it supplies the count when the caller leaves that out."""
        return sorted(
            (pointer for pointer, own in self.count_of.items() if own == count), key=lambda p: (abs(p - count), p)
        )


def _count_stem(parameter: Parameter) -> str | None:
    """What the name says that it counts: empty for a bare `n`, None if it is no count."""
    words, type_ = words_of(parameter.name), parameter.type
    through_pointer = (type_.kind is Kind.POINTER or type_.kind is Kind.LVALUE_REFERENCE) and not type_.target.const
    if (
        not words
        or (type_.target if through_pointer else type_.referent).kind is not Kind.INTEGER
        or parameter.array_length is not None
    ):
        return None
    if words[-1] in _COUNTS:
        return "".join(words[:-1])
    if words[0] in ("n", "num"):
        return "".join(words[1:])
    glued = re.fullmatch(r"(\w{3,})(?:len|size|count)", words[-1])
    return glued[1] if glued else None


def _can_be_run(context: Context, type_: Type) -> bool:
    if type_.kind is not Kind.POINTER or type_.target.kind in (Kind.FUNCTION, Kind.OTHER):
        return False
    element = type_.target.plain
    if element.kind is not Kind.RECORD:
        return True
    if not context.convert.is_class(element):
        return type_.target.const and not context.containers.changed(element)
    return context.abilities.of(element).copyable and not context.compiler.traits(element).polymorphic


def _counts(pointer: Parameter, count: Parameter, *, follows: bool) -> bool:
    stem = _count_stem(count)
    if stem is None:
        return False
    target, name = pointer.type.target, "".join(words_of(pointer.name))
    if count.type.referent.kind is not Kind.INTEGER or (count.type.is_reference and not count.type.target.const):
        return follows and (target.kind in NUMBERS or target.kind is Kind.VOID) and not target.const
    related = bool(stem) and (stem[:_STEM] in name or name[:_STEM] in stem) and bool(name)
    if target.kind is Kind.RECORD:
        return (
            related
            or name.endswith("s")
            or (follows and (not stem or name in ("data", "array", "buffer", "list", "out")))
        )
    if target.kind is Kind.CHAR and target.const:
        # `set_font(const char *name, int pointSize)` has no count.
        return related or (
            follows
            and (
                not stem
                or stem in ("bytes", "byte", "chars", "char")
                or words_of(count.name)[-1].endswith(("len", "length"))
            )
        )
    return follows or target.kind is not Kind.VOID or related


def find_runs(context: Context, parameters: Sequence[Parameter], taken: frozenset[int] = frozenset()) -> Runs:
    """`taken` holds the parameters that have another role already."""
    pointers = [i for i, parameter in enumerate(parameters) if i not in taken and parameter.type.kind is Kind.POINTER]
    if not pointers or len(parameters) < 2:
        return Runs({}, {})
    end_of = {
        index: index + 1
        for index in pointers
        if index + 1 in pointers
        and parameters[index].type == parameters[index + 1].type
        and _BEGINNINGS.intersection(words_of(parameters[index].name))
        and _ENDINGS.intersection(words_of(parameters[index + 1].name))
        and _can_be_run(context, parameters[index].type)
        and not context.storage.is_list_node(parameters[index].type.target)
    }
    free = [i for i in pointers if i not in end_of and i - 1 not in end_of and _count_stem(parameters[i]) is None]
    count_of: dict[int, int] = {}
    for step in (1, -1):
        for index in free:
            count = index + step
            if index not in count_of and 0 <= count < len(parameters) and count not in count_of.values():
                if _counts(parameters[index], parameters[count], follows=step > 0) and _can_be_run(
                    context, parameters[index].type
                ):
                    count_of[index] = count
    by_value = [
        i
        for i, p in enumerate(parameters)
        if p.type.kind is Kind.INTEGER and (i in count_of.values() or _count_stem(p) == "")
    ]
    for index in free if by_value else ():
        target = parameters[index].type.target
        is_number = target.kind in NUMBERS and not (target.kind in (Kind.CHAR, Kind.WIDE_CHAR) and target.const)
        is_twin = any(parameters[other].type.target.plain == target.plain for other in count_of) and abs(
            index - by_value[0]
        ) <= len(free)
        if index not in count_of and (is_number or (is_twin and target.kind in (Kind.RECORD, Kind.VOID))):
            count_of[index] = min(by_value, key=lambda count: (count < index, abs(count - index)))
    return Runs(count_of, end_of)
