"""Where a declaration stands, and what stands beside it."""

from bindsmith.frontend.libclang import ALIASES, RECORDS, Cursor, CursorKind, TypeKind, kind_of, lib, memo_of

_DECLARATORS = {CursorKind.FIELD_DECL, CursorKind.VAR_DECL}


def scope_of(cursor: Cursor) -> tuple[str, ...]:
    """The namespaces and classes around a declaration, by their bare names."""
    parent = cursor.semantic_parent
    if parent is None or kind_of(parent) is CursorKind.TRANSLATION_UNIT:
        return ()
    known: dict[int, tuple[str, ...]] = memo_of(cursor, "scopes")
    if (key := parent.data[0]) not in known:
        known[key] = scope_of(parent) if is_transparent(parent) else (*scope_of(parent), bare_name(parent))
    return known[key]


def bare_name(scope: Cursor) -> str:
    """Clang would call an unnamed class by a path and a line."""
    return "(unnamed)" if kind_of(scope) in RECORDS and scope.is_anonymous() else str(scope.spelling)


def is_transparent(scope: Cursor) -> bool:
    """Whether its names belong to the scope around it."""
    kind = kind_of(scope)
    if kind is CursorKind.NAMESPACE:
        return not scope.spelling or bool(lib.clang_Cursor_isInlineNamespace(scope))
    return kind is CursorKind.LINKAGE_SPEC or (kind in RECORDS and scope.is_anonymous_record_decl())


def declarator_of(tag: Cursor) -> tuple[Cursor, int] | None:
    """The first field or variable of an unnamed class or enum, and how many `[0]` lead from it to one."""
    for sibling in tag.lexical_parent.get_children():
        if kind_of(sibling) in _DECLARATORS | ALIASES:
            type_, depth = sibling.type.get_canonical(), 0
            while type_.kind in (TypeKind.CONSTANTARRAY, TypeKind.POINTER):
                type_, depth = type_.get_pointee() if type_.kind is TypeKind.POINTER else type_.element_type, depth + 1
            if type_.get_declaration() == tag:
                return sibling, depth
    return None


def is_hidden_by_member(tag: Cursor) -> bool:
    """As in `enum Mode { ... } Mode;`."""
    parent, name = tag.semantic_parent, tag.spelling
    members = parent.get_children() if kind_of(parent) in RECORDS else ()
    return any(
        kind_of(member) in {*_DECLARATORS, CursorKind.CXX_METHOD} and member.spelling == name for member in members
    )
