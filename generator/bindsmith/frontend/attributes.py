"""Reads the attributes that libclang shows only in a printed declaration."""

import re
from collections.abc import Container

from bindsmith.frontend.libclang import Cursor, cindex, memo_of, printed

_ATTRIBUTE = re.compile(r'(?:__attribute__\(\(|\[\[(?:\w+::)?)(\w+)(?:\("?([^")]*))?')


def _parsed(declaration: str) -> dict[str, str]:
    """Each with its argument."""
    return dict(_ATTRIBUTE.findall(declaration))


def attributes_of(cursor: Cursor) -> dict[str, str]:
    known: dict[int, dict[str, str]] = memo_of(cursor, "attributes")
    if (key := cursor.data[0]) not in known:
        known[key] = _parsed(printed(cursor)) if cursor.has_attrs() else {}
    return known[key]


def is_unavailable(cursor: Cursor) -> bool:
    """Libclang says the same of a deleted function."""
    return cursor.availability is cindex.AvailabilityKind.NOT_AVAILABLE and "unavailable" in attributes_of(cursor)


def is_weak(cursor: Cursor) -> bool:
    return not attributes_of(cursor).keys().isdisjoint(("weak", "weakref"))


def printf_format(function: str, first_index: int) -> int | None:
    """The parameter's index. The attribute counts from `first_index`."""
    found = re.search(r"\bformat\(\w*printf\w*, (\d+),", function)
    return int(found[1]) - first_index if found else None


def has_sentinel(function: str) -> bool:
    return bool(function) and "sentinel" in _parsed(function)


def why_uncallable(function: str, predefined: Container[str]) -> str:
    """A compiler objects to these only when it generates code, which no probe does."""
    attributes = _parsed(function)
    if "error" in attributes:
        return f"an attribute makes each call of it an error: {attributes['error']}"
    if "always_inline" in attributes and "target" in attributes:
        for feature in attributes["target"].replace(" ", "").split(","):
            if f"__{feature.upper().replace('.', '_')}__" not in predefined:
                return f"it is always inlined, and only into code that is compiled for {feature}"
    return ""
