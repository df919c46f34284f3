"""Turns `operator[]` into `__getitem__` and `__setitem__`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bindsmith.model.declarations import Access, Function, Parameter
from bindsmith.model.types import VOID, Kind, Type
from bindsmith.plan.arguments import is_mutable_reference
from bindsmith.plan.bindings import Candidate
from bindsmith.plan.calls import Site, plan_call
from bindsmith.plan.context import Context
from bindsmith.plan.names import words_of
from bindsmith.plan.skips import Reason, Unbindable

_INDEX = Type(Kind.INTEGER, "long long", size=8, signed=True)
_SIZES, _LENGTHS = ("size", "getsize"), ("length", "getlength")
_GEOMETRY = ("dot", "cross", "norm", "length2", "lengthsq", "length_sq")


def plan_subscript(
    context: Context, function: Function, site: Site, siblings: Sequence[Function]
) -> Iterator[Candidate]:
    if len(function.parameters) != 1:
        raise Unbindable(Reason.NO_PYTHON_OPERATOR, "it takes several indices")
    owner, index = site.owner, function.parameters[0]
    assert owner is not None
    is_position = index.type.referent.kind is Kind.INTEGER and not _is_key(context, owner, index)
    size = _size_method(siblings) if is_position else None

    def element(receiver: str, arguments: Sequence[str]) -> str:
        if not size:
            return f"{receiver}[{arguments[0]}]"
        count = f"static_cast<{owner.bare} *>(a[0].pointer)->{size.name}()"
        return f"{receiver}[static_cast<{index.type.referent.bare}>(bs::checked_index(a[1], {count}))]"

    function = replace(function, parameters=(Parameter(index.name, _INDEX) if size else index,))
    yield plan_call(context, function, "__getitem__", replace(site, spell=element))
    assign = replace(site, spell=lambda receiver, arguments: f"{element(receiver, arguments)} = {arguments[1]}")
    for type_ in _assignable_from(context, function.result):
        value = Parameter("value", type_, nullable=type_ == function.result.referent)
        setter = replace(function, parameters=(*function.parameters, value), result=VOID)
        with suppress(Unbindable):
            yield replace(plan_call(context, setter, "__setitem__", assign), declaration=None)


def _is_key(context: Context, owner: Type, index: Parameter) -> bool:
    """An integer that looks something up in a map has nothing to do with the size."""
    if index.name == "key" or any(name.name == "key_type" for name in context.compiler.members(owner).types):
        return True
    fields = [field.type for field in context.compiler.layout(owner).fields if context.containers.changed(field.type)]
    return bool(fields) and all(
        type_.template.endswith("map") and type_.type_arguments[0] == index.type.referent.plain for type_ in fields
    )


def _size_method(siblings: Sequence[Function]) -> Function | None:
    found = {
        "".join(words_of(function.name)): function
        for function in siblings
        if not function.parameters and function.result.kind is Kind.INTEGER and not function.undefined
    }
    # The length of a geometric vector is its magnitude, even in integers.
    is_geometric = any(function.name.lower().startswith(_GEOMETRY) for function in siblings)
    return next((found[name] for name in (_SIZES if is_geometric else _SIZES + _LENGTHS) if name in found), None)


def _assignable_from(context: Context, result: Type) -> Iterator[Type]:
    """The element itself, and whatever else its `operator=` takes: that is how a proxy is written to."""
    target = result.referent
    is_place = is_mutable_reference(result)
    if is_place and target.kind is not Kind.ARRAY:
        yield target
    if context.convert.is_class(target) and not target.const and (is_place or context.storage.holds_pointers(target)):
        for function in context.compiler.members(target).functions:
            if function.name == "operator=" and function.access is Access.PUBLIC and not function.deleted:
                if not function.undefined:
                    yield from (p.type for p in function.parameters if p.type.referent.plain != target)
