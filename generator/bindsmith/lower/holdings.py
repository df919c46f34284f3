"""What shows the runtime the callables, shares and pointers in an object."""

from bindsmith.facts.holdings import LOOPS, PYTHON_ENDS, End, Held, Inventory, Step
from bindsmith.facts.pointing import PointingMembers, is_narrow_text
from bindsmith.lower import fragments as cpp
from bindsmith.lower.code import Lower
from bindsmith.lower.fragments import Fragment
from bindsmith.model.types import Type

_HEADER, _STAND_INS = cpp.include("bindsmith/holdings.hpp"), cpp.include("bindsmith/pimpls.hpp")
_MEMBERS = {Step.EACH: "", Step.KEYS: ".first", Step.VALUES: ".second", Step.FIRST: ".first", Step.SECOND: ".second"}


def holdings_row(lower: Lower, type_: Type, size: int, inventory: Inventory) -> Fragment:
    wanted = PYTHON_ENDS if inventory.holds_python else frozenset({End.POINTER, End.VIEW})
    statements = [
        f"if (sizeof({type_.bare}) != {size}) return false;  // the offsets are for another compiler",
        f"auto *self = static_cast<const {type_.bare} *>(object);",
    ]
    for layer in inventory.layers:
        if held := layer.only(wanted):
            statements += _walk(held, f"static_cast<const {held.type.bare} *>(self)", 0)
    parameters = "const void *object, bs::Inspector &inspect"
    header = _STAND_INS if any(layer.has_stand_ins for layer in inventory.layers) else _HEADER
    walk = cpp.function(lower.name("walk", type_), "bool", parameters, [*statements, "return true;"], [header])
    if inventory.holds_python:
        return cpp.row(lower.name("holdings", type_), "const bs::Holdings", [walk.name], [walk])
    classes = [*(f"&typeid({each.bare})" for each in inventory.listed), "nullptr"]
    listed = cpp.rows(lower.name("listed", type_), "const ::std::type_info *const", classes, [])
    members = [walk.name, listed.name, cpp.boolean(inventory.is_in_sight)]
    return cpp.row(lower.name("holdings", type_), "const bs::Holdings", members, [walk, listed])


def digest_function(lower: Lower, contents: Held) -> Fragment:
    statements = ["bs::Digest inspect;", *_walk(contents, "object", 0), "return inspect.value;"]
    return cpp.function(lower.name("digest", contents.type), "bs::Size", "const void *object", statements, [_HEADER])


def pointing_rows(lower: Lower, type_: Type, members: PointingMembers) -> Fragment:
    rows = [
        f"{{{offset}, bs::PointingMember::{cpp.word(kind)}{f', {size}' if size else ''}}}"
        for offset, kind, size in members
    ]
    return cpp.rows(lower.name("pointing", type_), "const bs::PointingMember", [*rows, "{}"], [])


def _spelling(held: Held) -> str:
    if not (like := held.stand_in):
        return held.type.bare
    if like.template == "unique_ptr":
        return "const char *"
    return f"bs::Like<{like.entry_size}, {like.entry_align}>::{like.template}"


def _walk(held: Held, address: str, depth: int) -> list[str]:
    """A field is reached by its offset, since it may be private."""
    statements, value, each = [], f"bs::value_at<{_spelling(held)}>({address})", f"each{depth}"
    if held.end is End.POINTER and is_narrow_text(held.type):
        return [f"inspect.text({address});"]
    if held.end:
        return [f"inspect.{cpp.word(held.end)}({value if held.end in (End.OBJECT, End.ELEMENTS) else address});"]
    for step, offset, part in held.parts:
        if step is Step.FIELD:
            statements += _walk(part, f"bs::field_at({address}, {offset})" if offset else address, depth)
        elif step is Step.LOCKED:
            statements += cpp.block("if (inspect.ignores_locks)", _walk(part, address, depth))
        elif step is Step.TARGET:
            statements += cpp.block(f"if (auto &{each} = {value})", _walk(part, _address(f"*{each}"), depth + 1))
        elif step in LOOPS:
            inner = _walk(part, _address(each + _MEMBERS[step]), depth + 1)
            statements += cpp.block(f"for (auto &{each} : {value})", inner)
        else:
            statements += _walk(part, _address(value + _MEMBERS[step]), depth)
    return statements


def _address(value: str) -> str:
    return f"__builtin_addressof({value})"
