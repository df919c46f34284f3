"""What the runtime is told about a class as a whole: its flags, its lifecycle, its bases, and how it is thrown."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from bindsmith.model.declarations import Access
from bindsmith.model.types import Type
from bindsmith.plan.bindings import Class, Reference
from bindsmith.plan.callables import FUNCTION
from bindsmith.plan.context import Context
from bindsmith.plan.exceptions import builtin_exception, throwable
from bindsmith.plan.fragments import ARGUMENTS
from bindsmith.plan.hierarchy import ancestors
from bindsmith.plan.overrides import Trampoline
from bindsmith.plan.smart_pointers import SHARED_HEADER
from bindsmith.plan.threads import owns_thread


def describe(context: Context, reference: Reference, trampoline: Trampoline | None) -> Class:
    """A class without its members and bases."""
    type_, compiler = reference.type, context.compiler
    name = compiler.name_of(type_)
    doc = name.doc if not reference.unnamed else ""
    if not compiler.layout(type_).complete:
        return Class(reference, doc, frozenset({"indestructible"}), complete=False, has_type_info=False)
    traits, abilities = compiler.traits(type_), context.abilities.of(type_)
    unlocks = context.rules.of(name).release_gil
    flags = {
        "trivial": abilities.trivial,
        "copyable": abilities.copyable,
        "assignable": abilities.assignable,
        "indestructible": not (abilities.destructible or abilities.counted or trampoline),
        "polymorphic": traits.polymorphic and traits.has_type_info,
        "virtual_destructor": traits.virtual_destructor,
        "holds_pointers": context.storage.holds_pointers(type_) or type_.template == FUNCTION,  # in its captures
        "plain_data": abilities.plain_data,
        "final": traits.final,
        "abstract": traits.abstract or bool(trampoline and not abilities.destructible and not abilities.counted),
        "unnamed": reference.unnamed,
        "unlock_to_destroy": owns_thread(context, type_) if unlocks is None else unlocks,
        "own_allocation": abilities.own_allocation,
    }
    family = list(ancestors(compiler, type_, public=True))
    shares_itself = len({base for base in family if base.template == "std::enable_shared_from_this"}) == 1
    needs = [SHARED_HEADER] * shares_itself + ([trampoline.fragment] if trampoline else [])
    described = Class(
        reference,
        doc,
        frozenset(flag for flag, on in flags.items() if on),
        has_type_info=traits.has_type_info,
        lifecycle=tuple(_lifecycle(context, type_, trampoline)),
        trampoline=trampoline.fragment.name if trampoline else "",
        shares_itself=shares_itself,
        needs=(*needs, *[ARGUMENTS] * bool(trampoline)),
    )
    if (builtin := builtin_exception(context, type_)) and traits.has_type_info:
        row = throwable(context, type_, builtin)
        return replace(described, throwable=row, builtin_exception=builtin, needs=(*described.needs, row))
    return described


def _lifecycle(context: Context, type_: Type, trampoline: Trampoline | None) -> Iterator[tuple[str, str]]:
    traits, abilities, bare = context.compiler.traits(type_), context.abilities.of(type_), type_.bare
    if not abilities.trivial:
        present = {
            "destruct": abilities.destructible and not traits.trivially_destructible,
            "copy": abilities.copyable,
            "move": abilities.movable and (not abilities.copyable or context.containers.kind_of(type_) is not None),
            "assign": abilities.assignable,
        }
        yield from ((member, f"bs::{member}<{bare}>") for member, on in present.items() if on)
    if trampoline and not (traits.virtual_destructor and abilities.deletable):
        yield (
            "destroy",
            f"bs::destroy_either<{bare}, {trampoline.fragment.name}, {str(abilities.deletable).lower()}>",
        )
    elif abilities.deletable and (traits.virtual_destructor or abilities.own_allocation):
        yield "destroy", f"bs::destroy<{bare}>"
    if abilities.counted:
        for member, expression in (("retain", abilities.counted.retain), ("release", abilities.counted.release)):
            yield member, f"[](void *object) {{ auto *self = static_cast<{bare} *>(object); {expression}; }}"


def bound_bases(
    context: Context, type_: Type, bound: Callable[[Type], Reference | None]
) -> tuple[tuple[Reference, bool], ...]:
    """The nearest bound ancestors that a cast can reach without ambiguity."""
    compiler = context.compiler

    def nearest(derived: Type) -> Iterator[Reference]:
        for base in compiler.layout(derived).bases:
            if base.access is Access.PUBLIC:
                yield from [found] if (found := bound(base.type)) else nearest(base.type)

    def subobjects(derived: Type, path: tuple[Type, ...]) -> Iterator[tuple[Type, ...]]:
        for base in compiler.layout(derived).bases:
            own = (base.type,) if base.virtual else (*path, base.type)
            yield own
            yield from subobjects(base.type, own)

    paths = set(subobjects(type_, (type_,)))
    is_exception = bool(builtin_exception(context, type_))
    found = [base for base in dict.fromkeys(nearest(type_)) if sum(path[-1] == base.type for path in paths) == 1]
    found = [base for base in found if bool(builtin_exception(context, base.type)) == is_exception]
    # Python's method resolution order cannot list a class before one that derives from it.
    found = [
        base
        for base in found
        if not any(other != base and base.type in ancestors(compiler, other.type, public=True) for other in found)
    ]
    has_rtti = compiler.traits(type_).has_type_info
    return tuple(
        (base, has_rtti and compiler.traits(base.type).polymorphic and compiler.traits(base.type).has_type_info)
        for base in found
    )
