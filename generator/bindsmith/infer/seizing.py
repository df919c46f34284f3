"""Infers which of Python's arrays a library may take for its own, and so free or reallocate."""

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import Array, Call, Roles, Simple
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Function
from bindsmith.model.types import NUMBERS, Kind

_SEIZES = frozenset({"adopt", "alloc", "free", "own", "owned", "realloc", "steal", "take"})


def seized_addresses(call: Call, roles: Roles, ended: frozenset[int]) -> frozenset[int]:
    """The `void *` that it frees, as `ended` or its name says. Nothing tells which allocator that is for."""
    untyped = {
        i for i, use in enumerate(roles.uses) if use.role is Simple.ADDRESS and use.parameter.type.bare == "void *"
    }
    is_named = words_of(call.function.name)[-1:] in (("free",), ("realloc",)) and len(untyped) == 1
    return frozenset(untyped if is_named and "destroys" not in call.rule.model_fields_set else untyped & ended)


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
