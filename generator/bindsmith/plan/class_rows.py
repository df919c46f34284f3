"""What the runtime is told about a class as a whole: its flags, its lifecycle, its bases, and how it is thrown."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from bindsmith.facts.abilities import Action
from bindsmith.facts.copies import Shares
from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import FUNCTION
from bindsmith.facts.holdings import Inventory
from bindsmith.facts.pointing import Points
from bindsmith.infer.contract import Contract, Gil
from bindsmith.infer.endings import may_delete_itself
from bindsmith.infer.exceptions import builtin_exception, message_method
from bindsmith.infer.handles import handles_of
from bindsmith.infer.rules import Rules
from bindsmith.infer.threads import gil_of_destructor, owns_thread
from bindsmith.model.declarations import Access
from bindsmith.model.types import Kind, Type
from bindsmith.plan.bindings import Class, Lifecycle, Throwable
from bindsmith.plan.bodies import Trampoline
from bindsmith.plan.flags import ClassFlag, chosen


def opaque(facts: Facts, type_: Type) -> Class:
    """Python can point to one, and never copies or destroys it."""
    return Class(type_, "", ClassFlag.INDESTRUCTIBLE, facts.compiler.layout(type_).complete, has_type_info=False)


def describe(facts: Facts, rules: Rules, type_: Type, trampoline: Trampoline | None, *, is_unnamed: bool) -> Class:
    """A class without its members and bases."""
    name = facts.compiler.name_of(type_)
    doc = "" if is_unnamed else name.doc
    is_handle = rules.names_frees and handles_of(facts, rules).is_freed(type_)
    if not facts.compiler.layout(type_).complete:
        found = opaque(facts, type_)
        return replace(found, doc=doc, flags=found.flags | chosen({ClassFlag.IS_HANDLE: is_handle}))
    traits, able = facts.compiler.traits(type_), facts.abilities.of(type_)
    gil = gil_of_destructor(facts, type_, rules.of(name).release_gil)
    has_thread = gil is Gil.RELEASED or owns_thread(facts, type_)
    can_be_owned = able.destructible or able.counted
    shares = facts.copies.shares(type_) if able.copyable and facts.types.is_class(type_) else Shares.NOTHING
    pointing = facts.pointing.members(type_)
    flags = {
        ClassFlag.IS_HANDLE: is_handle,
        ClassFlag.TRIVIAL: able.trivial,
        ClassFlag.COPYABLE: able.copyable,
        ClassFlag.COPIES_MAY_SHARE: shares is Shares.IN_FIELDS,
        ClassFlag.COPIES_SHARE: shares is Shares.IN_ELEMENTS,
        ClassFlag.ASSIGNABLE: able.assignable,
        ClassFlag.INDESTRUCTIBLE: not (can_be_owned or trampoline),
        ClassFlag.POLYMORPHIC: traits.polymorphic and traits.has_type_info,
        ClassFlag.VIRTUAL_DESTRUCTOR: traits.virtual_destructor,
        ClassFlag.HOLDS_POINTERS: facts.pointers.holds_pointers(type_) or type_.template == FUNCTION,  # in its captures
        ClassFlag.HIDES_STATE: facts.pointers.has_hidden_state(type_),
        ClassFlag.DESTRUCTOR_MAY_DELETE: facts.pointers.may_delete_children(type_),
        ClassFlag.HAS_DEQUE: any(member.kind is Points.DEQUE for member in pointing),
        ClassFlag.SHOWS_POINTERS: facts.pointing.shows_all(type_, lambda part: bool(facts.pointers.places(part))),
        ClassFlag.PLAIN_DATA: able.plain_data,
        ClassFlag.PLAIN_BYTES: facts.types.declared.is_plain(type_),
        ClassFlag.MAY_DELETE_ITSELF: may_delete_itself(facts, type_),
        ClassFlag.FINAL: traits.final,
        ClassFlag.ABSTRACT: traits.abstract or (trampoline and not can_be_owned),
        ClassFlag.UNNAMED: is_unnamed,
        ClassFlag.UNPACKS: rules.of(name).unpacks,
        ClassFlag.IS_ARRAY: facts.classes.array_base(type_) or facts.types.declared.has_array(type_),
        ClassFlag.RELEASES_GIL_TO_DESTROY: gil is Gil.RELEASED,
        ClassFlag.HOLDS_GIL_TO_DESTROY: gil is Gil.HELD,
        ClassFlag.OWN_ALLOCATION: able.own_allocation,
        ClassFlag.WRAPS_POINTER: traits.trivially_destructible and _starts_with_private_pointer(facts, type_),
    }
    builtin = builtin_exception(facts, rules, type_) if traits.has_type_info else ""
    family = facts.types.ancestors(type_, public=True)
    return Class(
        type_,
        doc,
        chosen(flags),
        has_type_info=traits.has_type_info,
        lifecycle=_lifecycle(facts, type_, trampoline),
        trampoline=trampoline,
        shares_itself=sum(base.template == "std::enable_shared_from_this" for base in family) == 1,
        throwable=Throwable(builtin, message_method(facts, rules, type_), able.copyable) if builtin else None,
        holdings=_holdings(facts, rules, type_) if can_be_owned and not has_thread else None,
        pointing=pointing,
        size=facts.compiler.layout(type_).size,
    )


def _starts_with_private_pointer(facts: Facts, type_: Type, *, is_private: bool = False) -> bool:
    """Its methods then follow that pointer. A structure with a public one is still of use when that dangles."""
    if type_.kind is not Kind.RECORD:
        return is_private and (type_.is_reference or type_.kind is Kind.POINTER)
    layouts = [layout for each in facts.types.ancestors(type_) if (layout := facts.compiler.layout(each)).fields]
    if not layouts or facts.compiler.traits(type_).polymorphic or len(facts.compiler.layout(type_).bases) > 1:
        return False
    first = layouts[-1].fields[0]
    return _starts_with_private_pointer(facts, first.type, is_private=is_private or first.access is not Access.PUBLIC)


def _holdings(facts: Facts, rules: Rules, type_: Type) -> Inventory | None:
    """What a rule says that a class keeps may be somewhere that its fields do not show."""
    found = facts.holdings.inventory(type_)
    if found and found.listed:
        methods = (each for base in facts.types.ancestors(type_) for each in facts.compiler.members(base).functions)
        if any(rule.keeps or rule.stores for rule in map(rules.of, methods)):
            found = replace(found, listed=())
    return found if found and (found.listed or found.hides_pointers or found.holds_python) else None


def _lifecycle(facts: Facts, type_: Type, trampoline: Trampoline | None) -> Lifecycle:
    traits, able = facts.compiler.traits(type_), facts.abilities.of(type_)
    needed = {
        Action.DESTRUCT: able.destructible and not traits.trivially_destructible,
        Action.COPY: able.copyable,
        Action.MOVE: able.movable and (not able.copyable or facts.types.container(type_)),
        Action.ASSIGN: able.assignable,
    }
    actions = [action for action, is_needed in needed.items() if is_needed and not able.trivial]
    if Action.DESTRUCT not in actions and may_delete_itself(facts, type_):  # or its end would skip the check for that
        actions.insert(0, Action.DESTRUCT)
    deletes_trampoline = bool(trampoline) and not (traits.virtual_destructor and able.deletable)
    if able.deletable and (traits.virtual_destructor or able.own_allocation or deletes_trampoline):
        actions.append(Action.DELETE)
    return Lifecycle(tuple(actions), deletes_trampoline, able.counted)


def with_contents(facts: Facts, classes: Iterable[Class], contracts: Collection[Contract]) -> Iterator[Class]:
    """An origin slows a result down, so a trivially copyable one has it only where some function is seen to want it."""
    copied = {contract.roles.result.type.plain for contract in contracts if contract.roles.result.is_snapshot}
    # The digest also shows whether a step has overwritten one.
    copied |= {each.type for contract in contracts for each in contract.vacates if each.is_hidden}
    addressed = {type_ for contract in contracts for _, type_ in contract.addressed}
    for found in classes:
        is_wanted = found.type in copied and (
            ClassFlag.TRIVIAL not in found.flags or not addressed.isdisjoint(facts.types.ancestors(found.type))
        )
        yield replace(found, contents=facts.contents.of(found.type)) if is_wanted else found


def bound_bases(facts: Facts, rules: Rules, type_: Type, bound: Collection[Type]) -> tuple[tuple[Type, bool], ...]:
    """The nearest bound ancestors that a cast can reach without ambiguity."""
    if not facts.types.is_class(type_):
        return ()
    compiler, is_exception = facts.compiler, bool(builtin_exception(facts, rules, type_))

    def nearest(derived: Type) -> Iterator[Type]:
        for base in compiler.layout(derived).bases:
            if base.access is Access.PUBLIC:
                yield from [base.type] if base.type in bound else nearest(base.type)

    def has_way_down(base: Type) -> bool:
        return compiler.traits(base).polymorphic and all(compiler.traits(each).has_type_info for each in (type_, base))

    found = [base for base in dict.fromkeys(nearest(type_)) if facts.classes.is_unambiguous_base(type_, base)]
    found = [base for base in found if bool(builtin_exception(facts, rules, base)) == is_exception]
    # Python's method resolution order cannot list a class before one that derives from it.
    further = {ancestor for base in found for ancestor in facts.types.ancestors(base, public=True)[1:]}
    return tuple((base, has_way_down(base)) for base in found if base not in further)


def can_be_restored(facts: Facts, bound: Class) -> bool:
    """Unless its bytes can be copied, a pickle is restored field by field."""
    writable = sum(not field.readonly for field in bound.fields)
    writable += sum(bool(found.set and found.set.receiver) for found in bound.members.properties)
    is_bytes = bool(bound.flags & (ClassFlag.TRIVIAL | ClassFlag.PLAIN_BYTES))
    return is_bytes or writable >= len(facts.compiler.layout(bound.type).fields)
