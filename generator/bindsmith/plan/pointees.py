"""A class with `operator->` has the members of the class that it points to."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bindsmith.facts.facts import Facts
from bindsmith.model.types import Type
from bindsmith.plan import hints
from bindsmith.plan.bindings import Class, Field, Function, Members, Plan, Property
from bindsmith.plan.bodies import CallBody, PythonParameter
from bindsmith.plan.containers.protocols import RangeTable
from bindsmith.plan.flags import OverloadFlag
from bindsmith.plan.values.conversions import Builtin

_MOST_OVERLOADS = 16
# The special methods that are forwarded: each group whole, to a class that has none of it.
_OF_ITEMS = frozenset({"__getitem__", "__setitem__", "__delitem__", "__contains__", "__iter__", "__len__"})
_SPECIALS = (frozenset({"__call__"}), _OF_ITEMS)


def pointee_of(facts: Facts, members: Members) -> Type | None:
    """The runtime reaches it through the method `access`."""
    for overload in (
        each for function in members.functions if function.name == "access" for each in function.overloads
    ):
        if isinstance(overload.body, CallBody) and overload.body.declared.name == "operator->":
            return next(filter(facts.types.is_class, overload.binds), None)
    return None


def with_forwarded_members(plan: Plan) -> Iterator[Class]:
    """For the stubs; the runtime adds them itself."""
    classes = {each.type: each for each in plan.classes}
    for bound in plan.classes:
        family = list(_family(classes, bound.type)) if bound.pointee else []
        taken = {member.name for each in family for member in _members(each)}
        gives_proxy = any(target.pointee for target in _targets(classes, bound))
        taken |= _OF_ITEMS if gives_proxy or any(each.protocol for each in family) else set()
        special = {name for group in _SPECIALS if group.isdisjoint(taken) for name in group}
        for target in _targets(classes, bound):
            names = {member.name for member in _members(target)}
            new = {name for name in names if not name.startswith("_") or name in special} - taken
            taken |= new
            if special >= _OF_ITEMS and isinstance(target.protocol, RangeTable) and not bound.protocol:
                bound = replace(bound, protocol=target.protocol)
            members = Members(
                bound.members.constructors,
                (*bound.members.functions, *(_abridged(each) for each in target.members.functions if each.name in new)),
                (*bound.members.properties, *(each for each in target.members.properties if each.name in new)),
            )
            bound = replace(
                bound, members=members, fields=(*bound.fields, *(f for f in target.fields if f.name in new))
            )
        yield bound


def _abridged(function: Function) -> Function:
    """A template may have an overload for every class, and each class a holder that would repeat them all."""
    if len(function.overloads) <= _MOST_OVERLOADS:
        return function
    anything = PythonParameter("args", Builtin.PYTHON_OBJECT, hints.OBJECT)
    one = replace(function.overloads[0], parameters=(anything,), result_hint=hints.ANY, flags=OverloadFlag.VARIADIC)
    return replace(function, overloads=(one,))


def _members(bound: Class) -> tuple[Field | Function | Property, ...]:
    return *bound.fields, *bound.members.functions, *bound.members.properties


def _family(classes: Mapping[Type, Class], type_: Type) -> Iterator[Class]:
    if found := classes.get(type_):
        yield found
        for base, _ in found.bases:
            yield from _family(classes, base)


def _targets(classes: Mapping[Type, Class], bound: Class) -> Iterator[Class]:
    """`operator->` is applied again to a class that it gives."""
    seen, pointee = {bound.type}, bound.pointee
    while pointee and pointee in classes and pointee not in seen:
        seen.add(pointee)
        yield from _family(classes, pointee)
        pointee = classes[pointee].pointee
