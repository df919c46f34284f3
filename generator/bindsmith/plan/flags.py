"""The flags of the runtime's rows. Each has the name that it has in the runtime's headers, which explain it."""

from collections.abc import Mapping
from enum import Flag, auto
from typing import TypeVar

Flags = TypeVar("Flags", bound=Flag)


def chosen(conditions: Mapping[Flags, object]) -> Flags:
    """Those whose conditions hold."""
    return type(next(iter(conditions)))(sum(flag.value for flag, holds in conditions.items() if holds))


class ParameterFlag(Flag):
    NONE = 0
    CHANGES = auto()
    CONSUMED = auto()
    DESTROYED = auto()
    HANDED_OVER = auto()
    HAS_DEFAULT = auto()
    KEEPER = auto()
    KEPT = auto()
    LENDS = auto()
    NEEDED = auto()
    NULLABLE = auto()
    OUTPUT = auto()
    SHARES_LINKS = auto()
    PRESUMED = auto()
    ADDRESSED = auto()
    ADDRESSED_RECEIVER = auto()
    LOCATED = auto()
    BUFFER = auto()
    OTHER_KEEPER = auto()
    KEPT_BY_OTHERS = auto()
    LINKS_TO_OTHERS = auto()
    KEPT_BY_RESULT = auto()
    LINKS_TO_RESULT = auto()
    KEPT_FOR_GOOD = auto()
    KEEPS_NEW_OBJECT = auto()
    KEPT_LATEST = auto()
    LATEST_BY_OTHERS = auto()
    KEPT_BEYOND = auto()
    LENDS_TO_SHARE = auto()
    MAY_BE_DELETED = auto()
    KEPT_BY_EXCEPTION = auto()
    GUESSED_FOR_OTHERS = auto()
    COUNTED_BYTES = auto()


OPTIONAL = ParameterFlag.HAS_DEFAULT | ParameterFlag.OUTPUT


class OverloadFlag(Flag):
    NONE = 0
    HOLDS_GIL = auto()
    IMPLICIT = auto()
    INTERRUPTS = auto()
    IS_DIRECT = auto()
    IS_NEARLY_DIRECT = auto()
    IS_DEDUCED = auto()
    IS_LOOP = auto()
    IS_VIRTUAL = auto()
    LETS_GO = auto()
    MAY_ALLOCATE = auto()
    MAY_WAIT = auto()
    AWAITS_CALLERS = auto()
    NO_GAPS = auto()
    RELEASES_GIL = auto()
    RETURNS_PART = auto()
    TAKES_TUPLE = auto()
    TAKES_ALL = auto()
    VARIADIC = auto()


class FunctionFlag(Flag):
    IS_OPERATOR = auto()
    IS_STATIC = auto()
    STATIC_OR_METHOD = auto()


class PropertyFlag(Flag):
    NONE = 0
    CONSTANT = auto()
    IS_STATIC = auto()
    SHOWN = auto()


class ClassFlag(Flag):
    ABSTRACT = auto()
    ASSIGNABLE = auto()
    COPIES_MAY_SHARE = auto()
    COPIES_SHARE = auto()
    COPYABLE = auto()
    DESTRUCTOR_MAY_DELETE = auto()
    FINAL = auto()
    HAS_DEQUE = auto()
    HIDES_STATE = auto()
    HOLDS_POINTERS = auto()
    IS_HANDLE = auto()
    INDESTRUCTIBLE = auto()
    IS_ARRAY = auto()
    MAY_DELETE_ITSELF = auto()
    OWN_ALLOCATION = auto()
    SHOWS_POINTERS = auto()
    WRAPS_POINTER = auto()
    PLAIN_BYTES = auto()
    PLAIN_DATA = auto()
    POLYMORPHIC = auto()
    TRIVIAL = auto()
    RELEASES_GIL_TO_DESTROY = auto()
    HOLDS_GIL_TO_DESTROY = auto()
    UNNAMED = auto()
    UNPACKS = auto()
    VIRTUAL_DESTRUCTOR = auto()


class CollectionFlag(Flag):
    NONE = 0
    HOLDS = auto()
    PACKED = auto()
    BORROWS = auto()
    WRITABLE = auto()
    LONE = auto()
    UNCOPYABLE = auto()
    CHANGES = auto()
    ANY_ITERABLE = auto()
    RAW_POINTER = auto()


class CompositeFlag(Flag):
    HOLDS = auto()
    CHANGES = auto()


class ElementFlag(Flag):
    TRIVIAL = auto()
    HOLDS = auto()
    CONSUMES = auto()


class ContainerFlag(Flag):
    VIEW = auto()
    TUPLE = auto()
    MULTIPLE = auto()
    CONTIGUOUS = auto()
    CONSTANT = auto()
    FIXED = auto()
    UNSIZED = auto()


class ArrayTypeFlag(Flag):
    VIEW = auto()
    CONSTANT = auto()
    SHARED = auto()
    VECTORS = auto()
    LONE = auto()
    OVERLAYS = auto()


class ArrayParameterFlag(Flag):
    NONE = 0
    READS = auto()
    CHANGES = auto()
    UNCOPIED = auto()
    LASTING = auto()
    RETURNED = auto()
