"""Reads which member or static variable a body returns, and which ones it changes. Objects are not told apart."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce

from bindsmith.frontend.bodies.changes import CHANGERS, INDIRECT, changed_by
from bindsmith.frontend.bodies.regions import is_standard
from bindsmith.frontend.libclang import (
    FUNCTIONS,
    ClangType,
    Cursor,
    CursorKind,
    descendants,
    initializer,
    is_instantiated,
    kind_of,
    lib,
    pattern_of,
    referenced,
)
from bindsmith.frontend.syntax import (
    ADDRESS_OF,
    ARRAYS,
    CASTS,
    DEREFERENCE,
    RECORD,
    REFERENCES,
    children,
    is_null,
    is_statement,
    operands,
    receiver_and_arguments,
    type_of,
    unary_operator,
    unwrapped,
)
from bindsmith.model.bodies import Change, Destructor, Path, Slot, Writes

_C = CursorKind
_USES = frozenset({_C.MEMBER_REF_EXPR, _C.CXX_THIS_EXPR, _C.CALL_EXPR, _C.CXX_DELETE_EXPR})
_HOLDERS_OF_ONE = ("optional", "variant", "unique_ptr")
_DEEPEST_CALL = 4


class SlotReader:
    def __init__(self, definition_of: Callable[[Cursor], Cursor | None]) -> None:
        self._definition_of = definition_of
        self._writes: dict[tuple[str, int], Writes] = {}

    def slot(self, function: Cursor, depth: int = 0) -> Slot | None:
        """None unless that is all that it returns, but for null."""
        if depth > _DEEPEST_CALL or (definition := self._definition(function)) is None:
            return None
        try:
            return self._slot_of(definition, depth)
        except RecursionError:  # such as a long chain of `else if`
            return None

    def _slot_of(self, definition: Cursor, depth: int) -> Slot | None:
        body, found = children(definition)[-1], []
        for value, earlier in _returns(body, []):
            if kind_of(value) is _C.CALL_EXPR and not is_standard(referenced(value)):  # another getter
                slot = self.slot(referenced(value), depth + 1)
            else:
                slot = _named_slot(value, type_of(definition).get_result().get_pointee())
            if slot is None:
                return None
            # With no parameters, a write under some other condition is taken to fill a cache.
            may_refill = [body] if lib.clang_Cursor_getNumArguments(definition) > 0 else earlier
            is_refilled = slot.is_refilled or any(self._writes_in(part, 0).to(slot.paths) for part in may_refill)
            found.append(slot._replace(is_refilled=is_refilled))
        return reduce(_either, found) if found else None

    def writes(self, function: Cursor, depth: int = 0) -> Writes:
        if (key := (function.get_usr(), depth)) not in self._writes:
            definition = self._definition(function) if depth <= _DEEPEST_CALL else None
            self._writes[key] = Writes()
            with suppress(RecursionError):
                self._writes[key] = Writes() if definition is None else self._writes_in(definition, depth)
        return self._writes[key]

    def destructor(self, record: ClangType) -> Destructor:
        method = next((each for each in record.get_methods() if kind_of(each) is _C.DESTRUCTOR), None)
        if method is None or (definition := self._definition(method)) is None:
            return Destructor.UNSEEN
        if not descendants(definition, _USES):
            return Destructor.IDLE
        if (writes := self.writes(method)).deletes:
            return Destructor.DELETES
        return Destructor.DELETES_NOTHING if writes.are_all_seen else Destructor.UNSEEN

    def _definition(self, function: Cursor) -> Cursor | None:
        """A template's own text serves for all its instantiations, and costs no parse."""
        if kind_of(function) not in FUNCTIONS:
            return None
        return self._definition_of(pattern_of(function) if is_instantiated(function) else function)

    def _writes_in(self, code: Cursor, depth: int) -> Writes:
        changes, are_all_seen = set[tuple[Path, Change]](), True
        deletes = bool(descendants(code, frozenset({_C.CXX_DELETE_EXPR})))
        for expression in descendants(code, CHANGERS):
            changes |= {(path, how) for target, how in changed_by(expression) if (path := _path(target))}
            if kind_of(expression) is _C.CALL_EXPR and _may_change_members(callee := referenced(expression)):
                inner = self.writes(callee, depth + 1)
                changes, deletes = changes | inner.changes, deletes or inner.deletes
                are_all_seen = are_all_seen and inner.are_all_seen and not callee.is_virtual_method()
        return Writes(frozenset(changes), are_all_seen, deletes)


def _either(one: Slot, other: Slot) -> Slot:
    return Slot(
        one.paths | other.paths,
        one.is_refilled or other.is_refilled,
        one.is_private and other.is_private,
        one.is_exact and other.is_exact,
        one.field if one.paths == other.paths else "",
        one.is_element or other.is_element,
    )


def _may_change_members(callee: Cursor) -> bool:
    if kind_of(callee) not in FUNCTIONS:
        return True
    return not (kind_of(callee) is _C.CONSTRUCTOR or is_standard(callee) or callee.is_default_method())


def _returns(statement: Cursor, earlier: list[Cursor]) -> Iterator[tuple[Cursor, list[Cursor]]]:
    """Each value but null, with the code that always runs on the way to it."""
    if kind_of(statement) is _C.RETURN_STMT:
        yield from ((choice, [*earlier, value]) for value in operands(statement) for choice in _choices(value))
        return
    for part in children(statement):
        if is_statement(part):
            yield from _returns(part, earlier)
        if kind_of(part) in (_C.IF_STMT, _C.WHILE_STMT, _C.SWITCH_STMT):
            earlier = [*earlier, children(part)[0]]
        elif kind_of(statement) is _C.COMPOUND_STMT or not is_statement(part):
            earlier = [*earlier, part]


def _choices(value: Cursor) -> Iterator[Cursor]:
    assigned = (target for target, how in changed_by(unwrapped(value)) if how is not Change.OTHER)
    value = unwrapped(next(assigned, value))  # `return current = next;`
    if kind_of(value) is _C.CONDITIONAL_OPERATOR:
        for choice in operands(value)[1:]:
            yield from _choices(choice)
    elif not is_null(value):
        yield value


def _named_slot(value: Cursor, wanted: ClangType) -> Slot | None:
    """What a raw pointer or a container leads to is no slot: it is an object with a place of its own."""
    if unary_operator(value) == ADDRESS_OF:
        value = unwrapped(operands(value)[0])
    value, is_exact = _bound_to(value), True
    if kind_of(value) is _C.CALL_EXPR and is_standard(referenced(value)):
        receivers, arguments = receiver_and_arguments(value)
        holder = _bound_to(unwrapped([*receivers, *arguments, value][0]))
        if (name := type_of(holder).get_declaration().spelling) not in _HOLDERS_OF_ONE:
            return None
        value, is_exact = holder, name != "unique_ptr"
    elif type_of(value).get_declaration() != wanted.get_declaration():  # a pointer, or of a derived class
        return None
    elif kind_of(value) is _C.ARRAY_SUBSCRIPT_EXPR:
        value = unwrapped(operands(value)[0])
    if kind_of(value) not in (_C.MEMBER_REF_EXPR, _C.DECL_REF_EXPR):
        return None
    declaration, path = referenced(value), _path(value)
    type_ = type_of(declaration)
    if kind_of(declaration) not in (_C.FIELD_DECL, _C.VAR_DECL) or type_._kind_id not in (RECORD, *ARRAYS) or not path:
        return None
    is_private = kind_of(declaration.semantic_parent) in FUNCTIONS or type_.is_const_qualified()
    is_field = len(path) == 1 and kind_of(declaration) is _C.FIELD_DECL
    field = declaration.spelling if is_field and type_.get_declaration() == wanted.get_declaration() else ""
    return Slot(frozenset({path}), False, is_private, is_exact, field, is_element=type_._kind_id in ARRAYS)


def _bound_to(value: Cursor) -> Cursor:
    """Looks through a local reference."""
    declaration = referenced(value)
    is_variable = kind_of(value) is _C.DECL_REF_EXPR and kind_of(declaration) is _C.VAR_DECL
    target = initializer(declaration) if is_variable and type_of(declaration)._kind_id in REFERENCES else None
    return value if target is None else _bound_to(unwrapped(target))


def _path(expression: Cursor) -> Path:
    """Empty unless it is in a member or a static variable. An element counts as a part of its container."""
    expression = unwrapped(expression)
    kind, inner = kind_of(expression), operands(expression)
    if kind in (_C.MEMBER_REF_EXPR, _C.DECL_REF_EXPR):
        declaration = referenced(expression)
        if kind_of(declaration) is _C.VAR_DECL and lib.clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1:
            value = initializer(declaration) if type_of(declaration)._kind_id in INDIRECT else None
            return () if value is None else _path(value)
        outer = _path(inner[0]) if inner else ()
        return (*outer, declaration.get_usr()) if kind_of(declaration) in (_C.FIELD_DECL, _C.VAR_DECL) else outer
    if kind is _C.CALL_EXPR:
        receivers, arguments = receiver_and_arguments(expression)
        inner = receivers or (arguments if is_standard(referenced(expression)) else [])  # such as `std::move`
    elif kind not in (*CASTS, _C.ARRAY_SUBSCRIPT_EXPR) and unary_operator(expression) not in (ADDRESS_OF, DEREFERENCE):
        return ()
    return _path(inner[0]) if inner else ()
