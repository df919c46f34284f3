"""Decides what a call keeps alive: the flags of its receiver and arguments."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan import strings
from bindsmith.plan.arguments import Argument
from bindsmith.plan.bindings import Slot
from bindsmith.plan.context import Context
from bindsmith.plan.names import words_of
from bindsmith.plan.results import Result
from bindsmith.plan.signatures import RECEIVER, indices
from bindsmith.plan.storage import Pointee
from bindsmith.preset.schema import Rule

_CALLS_AT_ONCE = frozenset(
    {"apply", "each", "enumerate", "exec", "foreach", "iterate", "query", "search", "sort", "traverse", "visit", "walk"}
)
_CALLS_LATER = frozenset({"add", "async", "begin", "create", "init", "later", "new", "on", "register", "set", "start"})
_INSTALLS = frozenset({"install", "register", "set"})


@dataclass(frozen=True)
class Lifetimes:
    receiver_flags: frozenset[str]
    arguments: list[Argument]
    sentences: tuple[str, ...]


def link_number(field: str) -> int:
    return zlib.crc32(field.encode()) >> 2 or 1  # the runtime has its own from 2**30


def plan_lifetimes(
    context: Context, function: Function, owner: Type | None, arguments: Sequence[Argument], result: Result, rule: Rule
) -> Lifetimes:
    """`owner` is the class of a method, a constructor or a static function."""
    destroyed, taken = indices(context, function, rule.destroys), indices(context, function, rule.takes)
    borrows = result.borrows or any(argument.output and argument.output.borrows for argument in arguments)
    keeps = None if rule.keeps is None else indices(context, function, rule.keeps)
    places = [_places(context, function, owner, argument) for argument in arguments]
    in_first = [] if any(places) or keeps is not None else _places_in_first(context, function, arguments)
    places = in_first or places
    all_places = [place for found in places for place in found]
    planned = []
    for index, argument in enumerate(arguments):
        if argument.slot is None:
            planned.append(argument)
            continue
        flags, link = set(_given_up(index, destroyed, taken)), 0
        if not flags:
            is_bound = argument.parameter.lifetimebound
            is_stored = bool(places[index]) or _may_hide(context, function, owner, argument)
            is_stored = is_stored or (is_bound and function.role is Role.CONSTRUCTOR)
            if is_stored if keeps is None else index in keeps:
                flags.add("kept")
                link = _replaceable(context, places[index], all_places)
            if owner and argument.borrows and _stores_what_it_holds(context, function, owner, argument):
                flags.add("shares_links")
            if borrows and (is_bound or _lends(context, argument, result)):
                flags.add("lends")
            if in_first and index == 0:
                flags.add("keeper")
        argument = replace(argument, slot=replace(argument.slot, flags=argument.slot.flags | flags, link=link))
        planned.append(_retained(argument) if argument.is_temporary and flags & {"kept", "lends"} else argument)
    receiver = _given_up(RECEIVER, destroyed, taken) or frozenset(["lends"] * borrows)
    slots = [argument.slot for argument in planned if argument.slot]
    if function.role in (Role.METHOD, Role.CONVERSION):
        slots.insert(0, Slot("self", "", "", receiver))
    return Lifetimes(receiver, planned, _sentences(slots, function, result, rule))


def _given_up(index: int, destroyed: frozenset[int], taken: frozenset[int]) -> frozenset[str]:
    return frozenset(["destroyed"] if index in destroyed else ["handed_over"] if index in taken else [])


def _places_in_first(context: Context, function: Function, arguments: Sequence[Argument]) -> list[list[Pointee]]:
    """In C's style, `attach(Holder *, Item *)`, the first argument is the receiver. Empty if it can store nothing."""
    if function.role not in (Role.FUNCTION, Role.STATIC) or not arguments:
        return []
    first, *others = arguments
    holder = first.pointee
    if not (holder and first.slot and "changes" in first.slot.flags and context.convert.is_class(holder)):
        return []
    if first.slot.optional or "nullable" in first.slot.flags:
        return []
    found = [
        context.storage.places_for(holder, other.pointee, constructing=False)
        if other.pointee and (context.convert.is_class(other.pointee) or strings.is_c_string(other.parameter.type))
        else []
        for other in others
    ]
    return [[], *found] if any(found) else []


def _targets(context: Context, argument: Argument) -> list[Type]:
    """What a field would point to, to store this argument."""
    type_ = argument.parameter.type.referent
    targets = [argument.pointee] if argument.pointee else []
    if strings.is_text_view(type_) or (argument.pointee and strings.owns_text(argument.pointee)):
        targets.append((argument.pointee or type_).type_arguments[0].with_const(True))
    if type_.kind is Kind.RECORD and context.containers.is_view(type_.plain):
        targets += [element.with_const(True) for element in context.containers.held_types(type_.plain) or ()]
    elif argument.borrows and not context.convert.is_class(type_) and type_.kind is Kind.RECORD:
        targets += [pointee.type for pointee in context.storage.pointees(type_.plain)]  # a container of pointers
    return targets


def _places(context: Context, function: Function, owner: Type | None, argument: Argument) -> list[Pointee]:
    if owner is None or argument.slot is None:
        return []
    holders = [owner]
    if function.role is Role.STATIC:
        holders = [variable.type for variable in context.compiler.members(owner).variables]
    constructing = function.role is Role.CONSTRUCTOR
    return [
        place
        for holder in holders
        for target in _targets(context, argument)
        if not (
            constructing and target.plain == owner and argument.parameter.type.is_reference and target.const
        )  # a copy
        for place in context.storage.places_for(holder, target, constructing=constructing)
        if place.mutable or not function.const
    ]


def _may_hide(context: Context, function: Function, owner: Type | None, argument: Argument) -> bool:
    type_ = argument.parameter.type
    if argument.is_c_callback:
        # Nothing says when the library is done with it, unless the name says that it is by the end of the call.
        words = set(words_of(function.name))
        return not words & _CALLS_AT_ONCE or bool(words & _CALLS_LATER)
    if not (type_.points_to(Kind.RECORD) and context.convert.is_class(type_.target)):
        return False
    if owner is None or function.role is Role.STATIC:
        # `set_logger(Logger *)` has only the library's own state to put it in.
        is_hidden = len(function.parameters) == 1 and not _INSTALLS.isdisjoint(words_of(function.name)[:2])
    else:
        is_hidden = not function.const and context.storage.is_hidden(owner)
    return is_hidden and context.compiler.traits(type_.target).polymorphic


def _replaceable(context: Context, places: list[Pointee], all_places: list[Pointee]) -> int:
    """The link's number, if one field alone can hold this argument, and holds one thing at a time."""
    if (
        len(places) != 1
        or places[0].many
        or all_places.count(places[0]) > 1
        or context.storage.is_list_node(places[0].type)
    ):
        return 0
    return link_number(places[0].field)


def _stores_what_it_holds(context: Context, function: Function, owner: Type, argument: Argument) -> bool:
    held = argument.pointee or argument.parameter.type.referent
    if function.const or function.role is Role.STATIC or not context.convert.is_class(held):
        return False
    constructing = function.role is Role.CONSTRUCTOR
    pointees = context.storage.pointees(held.plain)
    return any(
        context.storage.places_for(owner, pointee.type, constructing=constructing)
        for pointee in pointees
        if not pointee.owned
    )


def _lends(context: Context, argument: Argument, result: Result) -> bool:
    """Objects always do. Text, buffers and temporaries do only to a result that can point to them."""
    held = argument.pointee or argument.parameter.type.referent
    if (
        held.kind is Kind.RECORD
        and not strings.is_text_view(held)
        and (argument.borrows or (argument.pointee and not argument.is_temporary))
    ):
        return True
    if result.by_value is None:
        return bool(
            argument.pointee
            and not argument.is_temporary
            and not strings.is_c_string(argument.parameter.type)
            and not argument.output
        )
    return any(
        context.storage.places_for(result.by_value, target, constructing=True) for target in _targets(context, argument)
    )


def _retained(argument: Argument) -> Argument:
    """Moves a temporary to the heap, where a link can keep it."""
    assert argument.pointee is not None
    target = argument.pointee.bare
    if argument.output:
        declaration, _, value = argument.setup[0].removesuffix(";").partition(" @ = ")
        return replace(
            argument, setup=(f"{declaration} &@ = bs::retained<{target}>($, call, {value});", *argument.setup[1:])
        )
    if argument.parameter.type.kind is Kind.POINTER:
        copy = f"&bs::retained<{target}>($, call, *{argument.expression})"
        return replace(
            argument, expression=f"static_cast<{argument.parameter.type.bare}>(bs::is_none($) ? nullptr : {copy})"
        )
    copy = f"bs::retained<{target}>($, call, {argument.expression})"
    return replace(argument, expression=f"static_cast<{argument.parameter.type.bare}>({copy})")


def _sentences(slots: list[Slot], function: Function, result: Result, rule: Rule) -> tuple[str, ...]:
    keeper = {Role.CONSTRUCTOR: "The new object", Role.METHOD: "The receiver"}.get(function.role, "The module")
    keeper = next((f"`{slot.name}`" for slot in slots if "keeper" in slot.flags), keeper)
    sentences = []
    if lenders := [f"`{slot.name}`" for slot in slots if "lends" in slot.flags]:
        sentences.append(f"The result keeps the owner of {' and '.join(lenders)} alive.")
    elif result.borrows:
        sentences.append("The result is borrowed, and keeps nothing alive.")
    if rule.returns == "owned" or (result.by_value and not result.borrows):
        sentences.append("Python owns the result.")
    for slot in slots:
        phrases = {
            "kept": f"{keeper} keeps `{slot.name}` alive{', until another takes its place' * bool(slot.link)}.",
            "shares_links": f"{keeper} keeps alive what `{slot.name}` keeps.",
            "destroyed": f"The call destroys `{slot.name}`.",
            "handed_over": f"C++ owns `{slot.name}` after the call.",
        }
        sentences += [phrase for flag, phrase in phrases.items() if flag in slot.flags]
    return tuple(sentences)
