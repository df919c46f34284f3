"""Recognises a method that gives up a raw pointer: it returns and clears a field that the destructor deletes."""

from collections.abc import Callable

from bindsmith.frontend.libclang import Cursor, CursorKind, descendants, initializer, kind_of, referenced
from bindsmith.frontend.regions import is_standard
from bindsmith.frontend.syntax import children, is_null, operands, type_of, unwrapped

_C = CursorKind


def releases_field(method: Cursor, definition_of: Callable[[Cursor], Cursor | None]) -> bool:
    """Of `T *old = p; p = nullptr; return old;` and of `return std::exchange(p, nullptr);`, with nothing else."""
    if kind_of(method) is not _C.CXX_METHOD or (field := _field_given_up(children(children(method)[-1]))) is None:
        return False
    methods = type_of(method.semantic_parent).get_methods()
    destructors = (definition_of(each) for each in methods if kind_of(each) is _C.DESTRUCTOR)
    is_whole = type_of(field) == type_of(method).get_result()
    return is_whole and any(each is not None and _deletes(children(each)[-1], field) for each in destructors)


def _field_given_up(statements: list[Cursor]) -> Cursor | None:
    kinds = [kind_of(statement) for statement in statements]
    if kinds[-1:] != [_C.RETURN_STMT] or not (values := operands(statements[-1])):
        return None
    value = unwrapped(values[0])
    if len(statements) == 1 and kind_of(value) is _C.CALL_EXPR and value.spelling == "exchange":
        return _cleared(list(value.get_arguments())) if is_standard(referenced(value)) else None
    if kinds[:-1] != [_C.DECL_STMT, _C.BINARY_OPERATOR] or statements[1].spelling != "=":
        return None
    variable, field = children(statements[0])[0], _cleared(operands(statements[1]))
    if field is None or kind_of(value) is not _C.DECL_REF_EXPR or referenced(value) != variable:
        return None
    return field if (saved := initializer(variable)) is not None and _is_field(saved, field) else None


def _cleared(sides: list[Cursor]) -> Cursor | None:
    field = referenced(unwrapped(sides[0]))
    return field if kind_of(field) is _C.FIELD_DECL and _is_field(sides[0], field) and is_null(sides[1]) else None


def _is_field(expression: Cursor, field: Cursor) -> bool:
    """Of this object."""
    member = unwrapped(expression)
    is_own = all(kind_of(unwrapped(base)) is _C.CXX_THIS_EXPR for base in operands(member))
    return kind_of(member) is _C.MEMBER_REF_EXPR and is_own and referenced(member).get_usr() == field.get_usr()


def _deletes(statement: Cursor, field: Cursor) -> bool:
    """Whenever the field is not null."""
    parts = children(statement)
    if kind_of(statement) is _C.CXX_DELETE_EXPR:
        is_array = "[" in (token.spelling for token in list(statement.get_tokens())[:3])
        return not is_array and _is_field(parts[0], field)
    if kind_of(statement) is _C.IF_STMT:
        return _is_field(parts[0], field) and _deletes(parts[1], field)
    is_block = kind_of(statement) is _C.COMPOUND_STMT and not descendants(statement, frozenset({_C.RETURN_STMT}))
    return is_block and any(_deletes(part, field) for part in parts)
