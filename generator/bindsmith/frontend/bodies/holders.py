"""The integers that a body reads from its receiver, and from the objects that it gets by reference."""

from bindsmith.frontend.bodies.symbolic import Symbol, start_of
from bindsmith.frontend.libclang import METHODS, ClangType, Cursor, CursorKind, TypeKind, is_public, kind_of
from bindsmith.frontend.syntax import RECORD, element_size, is_whole, type_of
from bindsmith.frontend.types import TypeReader
from bindsmith.model.bodies import THIS
from bindsmith.model.lengths import Member, Polynomial
from bindsmith.model.types import Kind, Type

_SIZED = {f"std::{name}" for name in ("vector", "array", "deque", "list", "set", "map", "basic_string", "span")}


class Holders:
    def __init__(self, function: Cursor, types: TypeReader) -> None:
        self._types = types
        self._classes = {
            index: type_.get_pointee()
            for index, type_ in enumerate(map(type_of, function.get_arguments()))
            if type_.kind is TypeKind.LVALUEREFERENCE and type_.get_pointee()._kind_id == RECORD
        }
        if kind_of(function) in METHODS - {CursorKind.CONSTRUCTOR} and not function.is_static_method():
            self._classes[THIS] = type_of(function.semantic_parent)
        self._changed: list[tuple[int, range | None]] = []
        self._beginnings: dict[Polynomial, Polynomial] = {}

    def __contains__(self, parameter: int) -> bool:
        return parameter in self._classes

    def member(self, address: Polynomial, expression: Cursor) -> Polynomial | None:
        """The value of an integer there, or the size of a standard container."""
        found = start_of(address)
        if not found or found[0] not in self or (offset := found[1].constant) is None:
            return None
        holder, type_ = self._types.read(self._classes[found[0]]).plain, self._types.read(expression.type).plain
        type_ = type_.target if type_.kind is Kind.ENUM else type_
        if not (is_whole(type_of(expression)) or type_.template in _SIZED) or not all(
            map(self._can_name, (holder, type_))
        ):
            return None
        name = expression.spelling if kind_of(expression) is CursorKind.MEMBER_REF_EXPR else ""
        return Polynomial.of(Member(found[0], holder, offset, type_, name))

    def of_container(self, address: Polynomial, container: Cursor, method: Cursor) -> Polynomial | None:
        """Its size, or iterators that lie so far apart."""
        name = method.spelling
        if name not in ("size", "length", "begin", "cbegin", "data", "end", "cend"):
            return None
        if (size := self.member(address, container)) is None or name in ("size", "length"):
            return size
        beginning = self._beginnings.setdefault(address, Polynomial.of(Symbol()))
        step = element_size(type_of(method).get_result()) or 1
        return beginning + size * step if name in ("end", "cend") else beginning

    def change(self, address: Polynomial, size: int | None) -> None:
        """Without a size, anything in the holder may change."""
        if (found := start_of(address)) and found[0] in self:
            offset = found[1].constant
            self._changed.append((found[0], None if offset is None or size is None else range(offset, offset + size)))

    def stays(self, member: Member) -> bool:
        """Whether it has, throughout the body, the value that it had before the call."""
        return not any(holder == member.holder and (at is None or member.offset in at) for holder, at in self._changed)

    def _can_name(self, type_: Type) -> bool:
        tags = (part for part in type_.parts() if part.tag and not part.tag.is_standard)
        is_readable = all(part.kind is not Kind.OTHER for part in type_.parts())
        return is_readable and all(is_public(self._types.declaration(part.plain)) for part in tags)


def field_offset(field: Cursor) -> Polynomial | None:
    bits = field.get_field_offsetof()
    return (
        None
        if bits < 0 or field.is_bitfield() or type_of(field).kind is TypeKind.LVALUEREFERENCE
        else Polynomial.of(bits // 8)
    )


def base_offset(derived: ClangType, base: Cursor) -> Polynomial | None:
    """None for a virtual base."""
    record = derived.get_declaration()
    if record.canonical == base.canonical:
        return Polynomial()
    for specifier in derived.get_bases() if derived._kind_id == RECORD else ():
        if not specifier.is_virtual_base() and (inner := base_offset(type_of(specifier), base)):
            return inner + int(specifier.get_base_offsetof(record)) // 8
    return None
