"""Hides from the parser the bodies of templates that could never be instantiated.

Clang rejects such a body at once, and g++ before 14 only if something uses it. Without its body the function counts as
undefined, so whatever would use it is left out.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from bindsmith.frontend.libclang import FUNCTIONS, Cursor, CursorKind, Error, Unit, cindex, is_generic, kind_of
from bindsmith.frontend.syntax import children

_CALLABLES = FUNCTIONS | {CursorKind.FUNCTION_TEMPLATE}
_INITIALIZERS = re.compile(rb"\)[\w\s]*(:)(?!:)")


def without_broken_bodies(unit: Unit, errors: Sequence[Error], texts: Mapping[str, bytes]) -> dict[str, bytes] | None:
    """`texts` with the headers that must change, each at its old length. None if some error lies elsewhere."""
    changed, functions = dict(texts), [_template_around(unit, error) for error in errors]
    if any(function is None for function in functions):
        return None
    for function in {function.hash: function for function in filter(None, functions)}.values():
        path, start, end = function.location.file.name, function.extent.start.offset, function.extent.end.offset
        text, body = changed.get(path) or Path(path).read_bytes(), children(function)[-1].extent.start.offset
        if function.lexical_parent == function.semantic_parent:  # it is its own declaration, which must stay
            initializers = _INITIALIZERS.search(text, start, body)
            start = initializers.start(1) if initializers else body
        changed[path] = text[:start] + b";" + re.sub(rb"[^\n]", b" ", text[start + 1 : end]) + text[end:]
    return changed


def _template_around(unit: Unit, error: Error) -> Cursor | None:
    if not error.file or any(text.startswith("in instantiation") for text, *_ in error.notes):
        return None
    place = cindex.SourceLocation.from_offset(unit, unit.get_file(error.file), error.offset)
    scope = cindex.Cursor.from_location(unit, place)
    while scope is not None and kind_of(scope) not in _CALLABLES:
        scope = scope.semantic_parent
    is_template = scope is not None and (is_generic(scope) or kind_of(scope) is CursorKind.FUNCTION_TEMPLATE)
    return scope if is_template and kind_of(children(scope)[-1]) is CursorKind.COMPOUND_STMT else None
