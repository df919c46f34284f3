"""Lists what the compiler's own code for a class uses: its special members, and its virtual table."""

from collections.abc import Iterator

from bindsmith.frontend.libclang import (
    ClangType,
    Cursor,
    CursorKind,
    has_body,
    is_final,
    is_implicit,
    is_instantiated,
    kind_of,
)
from bindsmith.frontend.uses import Need, Use, initializer_of, of_class, pointee, uses_in

_CONSTRUCTING = {Need.CONSTRUCT, Need.COPY, Need.MOVE}
_ALLOCATORS = {Need.ALLOCATE: ("operator new", "operator delete"), Need.FREE: ("operator delete",)}
_IN_PLACE_OF_MOVING = {Need.MOVE: Need.COPY, Need.MOVE_ASSIGN: Need.ASSIGN}


def operation_of(method: Cursor) -> Need | None:
    """Which special member it is, if any."""
    kind = kind_of(method)
    if kind is CursorKind.DESTRUCTOR:
        return Need.DESTROY
    if kind is CursorKind.CONSTRUCTOR:
        if method.is_copy_constructor():
            return Need.COPY
        if method.is_move_constructor():
            return Need.MOVE
        return Need.CONSTRUCT if method.is_default_constructor() else None
    if method.is_copy_assignment_operator_method():
        return Need.ASSIGN
    return Need.MOVE_ASSIGN if method.is_move_assignment_operator_method() else None


def uses_of_operation(need: Need, record: Cursor) -> list[Use]:
    """The special member that the class declares for it, or what the compiler's does."""
    if need in _ALLOCATORS:
        methods = (method for member in _family(record) for method in member.type.get_methods())
        allocators = (
            method for method in methods if method.is_static_method() and method.spelling in _ALLOCATORS[need]
        )
        usual = (
            method for method in allocators if len(_parameter_types(method)) == 1 and not method.is_deleted_method()
        )
        return [Use(Need.SYMBOL, method) for method in usual]
    declared = _special_members(record)
    if own := [method for operation, method in declared if operation is need]:
        usable = [method for method in own if not method.is_deleted_method()]
        parameters = [parameter for method in usable for parameter in method.get_arguments()]
        defaults = [default for parameter in parameters for default in initializer_of(parameter)]
        return [*(Use(Need.SYMBOL, method) for method in usable), *uses_in(defaults)]
    if need in _IN_PLACE_OF_MOVING and any(operation is not Need.CONSTRUCT for operation, _ in declared):
        return [Use(_IN_PLACE_OF_MOVING[need], record)]
    return uses_of_parts(need, record)


def _special_members(record: Cursor) -> list[tuple[Need, Cursor]]:
    """Those that it declares."""
    methods = record.type.get_methods()
    candidates = (m for m in methods if kind_of(m) is not CursorKind.CXX_METHOD or m.spelling == "operator=")
    return [(operation, m) for m in candidates if (operation := operation_of(m)) and not is_implicit(m)]


def uses_of_parts(need: Need, record: Cursor, initialized: frozenset[str] = frozenset()) -> list[Use]:
    """What doing it to each base and field takes. A constructor sees to the `initialized` ones itself."""
    uses = [Use(Need.VIRTUAL_TABLE, record)] if need in _CONSTRUCTING else []
    if need is Need.DESTROY and any(method.is_virtual_method() for method in _destructors(record)):
        uses.append(Use(Need.FREE, record))  # its variant that also frees is emitted with it
    if need is Need.DESTROY and is_final(record):
        uses += _table_for_destroying(record.type)
    is_union = kind_of(record) is CursorKind.UNION_DECL
    parts = [] if is_union else [*record.type.get_bases(), *record.type.get_fields()]
    if need in _CONSTRUCTING and not record.is_abstract_record():  # the most derived class makes the virtual bases
        parts += (base for member in _family(record) for base in member.type.get_bases() if base.is_virtual_base())
    for part in parts:
        if need in _CONSTRUCTING:  # for when a later part throws
            uses += of_class(Need.DESTROY, part.type)
        if need is Need.DESTROY and kind_of(part) is CursorKind.FIELD_DECL:
            uses += _table_for_destroying(part.type)
        if _identity(part) not in initialized:
            default = initializer_of(part) if need is Need.CONSTRUCT else []
            uses += uses_in(default) if default else of_class(need, part.type)
    return uses


def _table_for_destroying(type_: ClangType) -> list[Use]:
    """An inline destructor that is called directly, and not through the virtual table, points the object at it."""
    return [use for use in of_class(Need.VIRTUAL_TABLE, type_) if all(map(has_body, _destructors(use.declaration)))]


def uses_around_body(function: Cursor) -> list[Use]:
    """What a constructor does before its body, or a destructor after it, that is not written there."""
    kind, record = kind_of(function), function.semantic_parent
    if kind is CursorKind.DESTRUCTOR:
        return uses_of_parts(Need.DESTROY, record)
    if kind is not CursorKind.CONSTRUCTOR:
        return []
    written = (child for child in function.get_children() if kind_of(child) is not CursorKind.PARM_DECL)
    initialized = {_identity(child) for child in written if kind_of(child) is not CursorKind.TYPE_REF}
    if record.get_usr() in initialized:  # it delegates
        return []
    inherited = _inherited_by(function) if is_implicit(function) else []
    initialized |= {constructor.semantic_parent.get_usr() for constructor in inherited}
    return [
        *(Use(Need.SYMBOL, constructor) for constructor in inherited),
        *uses_of_parts(Need.CONSTRUCT, record, frozenset(initialized)),
    ]


def uses_of_comparison(defaulted: Cursor) -> list[Use]:
    """It has no body until something calls it. Then it compares the parts, with their methods of its name."""
    operands = (
        use for first in list(defaulted.get_arguments())[:1] for use in of_class(Need.SYMBOL, pointee(first.type))
    )
    parts = (part for _, record in operands for part in (*record.type.get_bases(), *record.type.get_fields()))
    classes = (use.declaration for part in parts for use in of_class(Need.SYMBOL, part.type))
    methods = (method for record in classes for method in record.type.get_methods())
    return [Use(Need.SYMBOL, method) for method in methods if method.spelling == defaulted.spelling]


def key_function(record: Cursor) -> Cursor | None:
    """The file that defines this method holds the class's tables. If there is none, each module has its own."""
    virtuals = (method for method in record.type.get_methods() if method.is_virtual_method())
    candidates = (method for method in virtuals if not method.is_pure_virtual_method() and not is_instantiated(method))
    return next((method for method in candidates if not (has_body(method) or method.is_deleted_method())), None)


def uses_of_table(need: Need, record: Cursor) -> list[Use]:
    """What a module's own virtual table or type_info points to."""
    if need is Need.TYPE_INFO:
        return [use for base in record.type.get_bases() for use in of_class(need, base.type)]
    overriders: dict[tuple[object, ...], Cursor] = {}
    for method in (method for member in _family(record) for method in member.type.get_methods()):
        if method.is_virtual_method():
            overriders.setdefault(_slot(method), method)
    uses = [Use(Need.TYPE_INFO, record)] if overriders else []
    for method in overriders.values():
        if kind_of(method) is CursorKind.DESTRUCTOR:
            uses.append(Use(Need.DESTROY, record))
        elif not method.is_pure_virtual_method() and not method.is_deleted_method():
            uses.append(Use(Need.SYMBOL, method))
    return uses


def _destructors(record: Cursor) -> Iterator[Cursor]:
    return (method for method in record.type.get_methods() if kind_of(method) is CursorKind.DESTRUCTOR)


def _family(record: Cursor) -> Iterator[Cursor]:
    """The class, then its bases, the nearest first."""
    family, seen = [record], {record.hash}
    for member in family:
        yield member
        for base in (named.type.get_canonical().get_declaration() for named in member.type.get_bases()):
            if base.hash not in seen:
                seen.add(base.hash)
                family.append(base)


def _slot(method: Cursor) -> tuple[object, ...]:
    """The same for a method and for one that overrides it."""
    if kind_of(method) is CursorKind.DESTRUCTOR:
        return ()
    return method.spelling, method.is_const_method(), *_parameter_types(method)


def _parameter_types(function: Cursor) -> list[int]:
    return [type_.data[0] for type_ in function.type.get_canonical().argument_types()]


def _inherited_by(constructor: Cursor) -> list[Cursor]:
    """The base's constructor that `using Base::Base` has brought in."""
    bases = (base.type.get_canonical() for base in constructor.semantic_parent.type.get_bases())
    candidates = (method for base in bases for method in base.get_methods() if method.spelling == constructor.spelling)
    return [method for method in candidates if _parameter_types(method) == _parameter_types(constructor)]


def _identity(part: Cursor) -> str:
    """A field's name or a base's USR, whether from the class or from a constructor's list of initializers."""
    if kind_of(part) in (CursorKind.FIELD_DECL, CursorKind.MEMBER_REF):
        return str(part.spelling)
    return next((str(use.declaration.get_usr()) for use in of_class(Need.CONSTRUCT, part.type)), "")
