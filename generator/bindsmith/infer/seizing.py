"""Infers which of Python's arrays a library may take for its own, and so free or reallocate."""

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import Array, Roles
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Function
from bindsmith.model.types import NUMBERS, Kind

_SEIZES = frozenset({"adopt", "alloc", "free", "own", "owned", "realloc", "steal", "take"})


def seized_arrays(facts: Facts, function: Function, roles: Roles, by_rule: frozenset[int]) -> frozenset[int]:
    """A wrong guess costs only a little time."""
    arrays = {
        index
        for index, use in enumerate(roles.uses)
        if isinstance(use.role, Array) and not use.output_only and use.parameter.type.points_to(Kind.VOID, *NUMBERS)
    }
    mutable = {index for index in arrays if not roles.uses[index].parameter.type.target.const}
    if not mutable or not _SEIZES.isdisjoint(words_of(function.name)):
        return frozenset(mutable | arrays & by_rule)
    body = facts.compiler.body(function)
    return frozenset(arrays & by_rule | mutable & {index for index, _ in (body.may_delete if body else ())})
