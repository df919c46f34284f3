"""Plans a trampoline: the C++ subclass through which a Python subclass overrides virtual functions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bindsmith.model.declarations import Access, Function, Role
from bindsmith.model.types import Type
from bindsmith.plan.callbacks import CALLBACKS, Callback, plan_callback
from bindsmith.plan.context import Context
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.hierarchy import ancestors, copies_or_moves, derives
from bindsmith.plan.operators import method_name
from bindsmith.plan.skips import Unbindable


@dataclass(frozen=True)
class Override:
    function: Function
    name: str  # in Python
    callback: Callback | None  # None where Python cannot take the arguments of a pure virtual
    parameters: str
    fallback: str  # calls the C++ implementation; empty for a pure virtual
    store: str


@dataclass(frozen=True)
class Trampoline:
    fragment: Fragment
    overrides: tuple[Override, ...]


@dataclass(frozen=True)
class _Virtual:
    function: Function
    owner: Type
    reachable: bool  # a qualified call can name it
    primary: bool  # its slot is in the first virtual table


def plan_trampolines(context: Context, types: Sequence[Type]) -> dict[Type, Trampoline]:
    """Each overrides all that it can: an override that does not compile is left out alone."""
    wanted = {}
    for type_ in filter(partial(_can_be_subclassed, context), types):
        with context.registry.asked_by(context.registry.distance(type_)):
            virtuals = _final_overriders(context, type_)
            if not any(virtual.function.undefined for virtual in virtuals):
                wanted[type_] = [
                    found for index, virtual in enumerate(virtuals) if (found := _override(context, virtual, index))
                ]
    tried = {
        type_: _trampoline(context, type_, overrides, "")
        for type_, overrides in wanted.items()
        if overrides or context.compiler.traits(type_).abstract
    }
    failed = context.probe([[trampoline.fragment] for trampoline in tried.values()])
    chosen = {type_: trampoline for type_, trampoline in tried.items() if trampoline.fragment not in failed}
    for type_ in (type_ for type_ in tried if type_ not in chosen):
        alone = [_trampoline(context, type_, [found], found.store, whole=False).fragment for found in wanted[type_]]
        failed = context.probe([alone])
        working = [
            found if fragment not in failed else replace(found, callback=None)
            for found, fragment in zip(wanted[type_], alone, strict=True)
        ]
        rest = _trampoline(
            context, type_, [found for found in working if found.callback or not found.fallback], "partial"
        )
        if rest.overrides and not context.probe([[rest.fragment]]):
            chosen[type_] = rest
    return chosen


def needs_virtual_base_arguments(context: Context, type_: Type) -> bool:
    """The most derived class constructs a virtual base, and a trampoline would not know with what."""
    compiler = context.compiler
    for base in (base for owner in ancestors(compiler, type_) for base in compiler.layout(owner).bases if base.virtual):
        declared = [f for f in compiler.members(base.type).functions if f.role is Role.CONSTRUCTOR]
        if declared and not any(not f.deleted and all(p.has_default for p in f.parameters) for f in declared):
            return True
    return False


def _can_be_subclassed(context: Context, type_: Type) -> bool:
    compiler = context.compiler
    traits = compiler.traits(type_)
    if not (traits.polymorphic and traits.has_type_info and traits.has_virtual_table) or traits.final:
        return False
    if needs_virtual_base_arguments(context, type_):
        return False
    rule = context.rules.of(compiler.name_of(type_))
    declared = [f for f in compiler.members(type_).functions if f.role is Role.CONSTRUCTOR]
    usable = [
        f for f in declared if not (f.deleted or f.undefined or f.access is Access.PRIVATE or copies_or_moves(f, type_))
    ]
    # A protected constructor with arguments, in a concrete class, is the library's own way to make one.
    is_open = not declared or any(f.access is Access.PUBLIC or not f.parameters or traits.abstract for f in usable)
    return (is_open or compiler.members(type_).inherits_constructors) and rule.overridable and not rule.abstract


def _trampoline(
    context: Context, type_: Type, overrides: list[Override], label: str, *, whole: bool = True
) -> Trampoline:
    needs = [CALLBACKS, *(need for override in overrides if override.callback for need in override.callback.needs)]
    values = {"base": type_.bare, "comment": type_.display, "overrides": overrides, "whole": whole}
    name = context.identifiers.of(f"Python {label}", type_)
    return Trampoline(Fragment(name, "cpp/trampoline.cpp.j2", values, tuple(dict.fromkeys(needs))), tuple(overrides))


def _virtuals(context: Context, type_: Type, *, reachable: bool, primary: bool) -> Iterator[_Virtual]:
    for function in context.compiler.members(type_).functions:
        if function.virtual and not function.deleted:
            yield _Virtual(function, type_, reachable and function.access is not Access.PRIVATE, primary)
    bases = [base for base in context.compiler.layout(type_).bases if context.compiler.traits(base.type).polymorphic]
    for index, base in enumerate(bases):
        is_first = primary and index == 0 and not base.virtual
        yield from _virtuals(
            context, base.type, reachable=reachable and base.access is not Access.PRIVATE, primary=is_first
        )


def _final_overriders(context: Context, type_: Type) -> list[_Virtual]:
    found: dict[tuple[str, str, str], _Virtual] = {}
    for virtual in _virtuals(context, type_, reachable=True, primary=True):
        key = virtual.function.name, virtual.function.parameter_list, virtual.function.qualifiers
        if key not in found or (
            virtual.owner != found[key].owner and derives(context.compiler, virtual.owner, found[key].owner)
        ):
            found[key] = virtual
    return list(found.values())


def _override(context: Context, virtual: _Virtual, index: int) -> Override | None:
    function, store = virtual.function, f"result{index}"
    wanted = context.rules.of(function).overridable and not context.rules.is_skipped(function)
    if (
        function.final
        or function.variadic
        or not (function.pure or (wanted and (virtual.reachable or virtual.primary)))
    ):
        return None
    types = [parameter.type.spelling for parameter in function.parameters]
    try:
        callback = plan_callback(context, function.parameters, function.result, store=store)
        name = method_name(context, function)
    except Unbindable:
        return Override(function, function.name, None, ", ".join(types), "", store) if function.pure else None
    if function.pure:
        fallback = ""
    elif virtual.reachable:
        receiver = f"static_cast<{'const ' * function.const}Self &&>(*this)." * (function.ref_qualifier == "&&")
        fallback = f"{receiver or 'this->'}{virtual.owner.bare}::{function.callee}({callback.forwarded})"
    else:
        result = function.result.spelling
        member = f"static_cast<{result} (Self::*)({', '.join(types)}){function.qualifiers}>(&Self::{function.callee})"
        plain = f"{result}({', '.join(['const void *', *types])})"
        fallback = f"bs::original<{plain}>(*this, {member})({', '.join(filter(None, ['this', callback.forwarded]))})"
    return Override(function, name, callback, callback.parameters, fallback, store)
