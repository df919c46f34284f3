"""Infers which results name a value that a later call overwrites. Bodies decide, and names where none is in sight."""

from bindsmith.facts.copies import Weight
from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import BY_HIDDEN_STATE, Call, Evidence, Source
from bindsmith.infer.words import words_of
from bindsmith.model.bodies import Change, Slot
from bindsmith.model.declarations import Access, Function, Role
from bindsmith.model.types import Kind, Type

_MOVES_ON = frozenset(words_of("advance fetch forward increment next prev previous read scan seek step"))
_MOMENTARY = frozenset(words_of("current last latest peek"))
_VALUES = frozenset(words_of("element entry get item key record row token value"))
_EMPTIES = frozenset(words_of("clear close reset"))
_BY_OWN_BODY = Evidence(Source.BODY, "the body, which overwrites what it returns")
_BY_VARIABLE = Evidence(Source.BODY, "the body, which returns a small variable")
_BY_FIELD = Evidence(Source.TYPE, "a field of the same type")


def why_it_is_overwritten(facts: Facts, call: Call) -> Evidence | None:
    """Of a `const T &` or a `const T *`. If each step of a loop gave a view of one object, all would show the last."""
    function, target = call.function, call.function.result.target.plain
    if facts.types.numeric(target):  # NumPy's users expect a view, but not of what is only the call's scratch space
        return _BY_OWN_BODY if (scratch := facts.compiler.slot(function)) and scratch.is_refilled else None
    if target == call.owner or not facts.compiler.layout(target).complete or facts.passings.may_run_on(target):
        return None
    slot, is_polymorphic = facts.compiler.slot(function), facts.compiler.traits(target).polymorphic
    if slot and slot.is_element and not slot.is_refilled:  # the other elements are not its earlier values
        slot = None
    if is_polymorphic and (slot is None or function.virtual or not slot.is_exact):  # a copy might be sliced
        return None
    why = _by_bodies(facts, call, slot) if slot else None
    if not (why or is_polymorphic or (slot and _is_all_in_sight(facts, call, slot))):
        why = _by_declarations(facts, call, target)
    return why if why and facts.abilities.is_copyable(target) else None


def _by_bodies(facts: Facts, call: Call, slot: Slot) -> Evidence | None:
    """A heavy value is copied only where it changes step by step, since a loop may ask for it again and again."""
    if slot.is_refilled:
        return _BY_OWN_BODY
    if slot.is_private:
        return None
    is_light = facts.copies.weight(call.function.result.target) is not Weight.ANY
    if call.owner is None:
        return _BY_VARIABLE if is_light else None
    for method in _changers(facts, call.owner):
        if method != call.function and (changes := facts.compiler.writes(method).to(slot.paths)):
            needs_no_input = not method.parameters and _EMPTIES.isdisjoint(words_of(method.name))
            if is_light or needs_no_input or moves_on(method) or Change.ADVANCES in changes:
                return Evidence(Source.BODY, f"the body of `{method.name}`, which overwrites it")
    return None


def _is_all_in_sight(facts: Facts, call: Call, slot: Slot) -> bool:
    if call.function.virtual or not (slot.is_private or call.owner):
        return False
    methods = _changers(facts, call.owner) if call.owner and not slot.is_private else []
    return all(not method.virtual and facts.compiler.writes(method).are_all_seen for method in methods)


def _changers(facts: Facts, owner: Type) -> list[Function]:
    """The methods that Python can call to change an object, apart from assigning another to it."""
    methods = (each for each in facts.classes.public_functions(owner) if each.role in (Role.METHOD, Role.STATIC))
    return [each for each in methods if not each.const and each.name != "operator="]


def _by_declarations(facts: Facts, call: Call, target: Type) -> Evidence | None:
    function, owner = call.function, call.owner
    is_pointer = function.result.kind is Kind.POINTER
    if (is_pointer or function.role is not Role.METHOD) and not is_mere_value(facts, function, target):
        return None
    if owner and not function.parameters and facts.copies.weight(target) is not Weight.ANY and _changers(facts, owner):
        if target in (field.type for field in facts.compiler.layout(owner).fields):
            return _BY_FIELD
    if owner and not (function.const and function.parameters) and _may_hide(facts, owner, target):
        return BY_HIDDEN_STATE
    if is_momentary(function):
        return Evidence(Source.NAME, "the function's name")
    if function.parameters or function.role is not Role.METHOD or not owner:  # it looks something up
        return None
    step = next(filter(moves_on, facts.classes.functions_with_bases(owner)), None)
    return Evidence(Source.NAME, f"the method `{step.name}`, which makes the class a cursor") if step else None


def _may_hide(facts: Facts, owner: Type, target: Type) -> bool:
    """Whether a pimpl may have a field of that type, which is so light that a needless copy costs little."""
    is_light = facts.types.is_class(target) and facts.copies.weight(target) is not Weight.ANY
    has_pimpl = facts.pointers.has_hidden_state(owner) and not facts.compiler.traits(owner).abstract
    return is_light and has_pimpl and bool(_changers(facts, owner))


def is_mere_value(facts: Facts, function: Function, target: Type) -> bool:
    """Otherwise it may be a node, which is known by its address, as in `next(const Node *)`."""
    pointers = (parameter.type for parameter in function.parameters if parameter.type.kind is Kind.POINTER)
    if not facts.types.is_class(target) or any(pointer.target.plain == target for pointer in pointers):
        return False
    is_light = facts.copies.weight(target) is not Weight.ANY
    return bool(facts.types.subobjects(target)) and (is_light or facts.abilities.of(target).plain_data)


def is_momentary(function: Function) -> bool:
    """Whether its name says that the result holds for one step."""
    return moves_on(function) or not _MOMENTARY.isdisjoint(words_of(function.name))


def is_cursors_value(getter: Function) -> bool:
    """By its name, in a class that moves on."""
    words = words_of(getter.name)
    return is_momentary(getter) or (not getter.parameters and bool(words) and _VALUES.issuperset(words))


def moves_on(function: Function) -> bool:
    if function.role is Role.CONSTRUCTOR or function.const or function.access is not Access.PUBLIC:
        return False
    return function.name in ("operator++", "operator--") or not _MOVES_ON.isdisjoint(words_of(function.name)[:2])
