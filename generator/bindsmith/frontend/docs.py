"""Gathers a declaration's documentation, with the comments on its parameters or enumerators."""

import re
from collections.abc import Iterable
from pathlib import Path
from textwrap import indent

from bindsmith.frontend.comments import clean
from bindsmith.frontend.libclang import (
    FUNCTIONS,
    Cursor,
    CursorKind,
    enumerators_of,
    file_of,
    kind_of,
    memo_of,
    path_of,
)

# What may follow a declaration on its line: punctuation, and comments that point back at it, as `///<` does.
_TRAILING = re.compile(rb"(?:[ \t,;){]|const|noexcept|override|= 0)*(//[/!]<.*(?:\s*//[/!]<.*)*|/\*[*!]<(?s:.*?)\*/)")
_POINTS_BACK = re.compile(rb"/[/*][/*!]<")


def documentation(cursor: Cursor) -> str:
    kind, own = kind_of(cursor), cursor.raw_comment or ""
    if kind is CursorKind.ENUM_DECL:
        return _joined(own, [(child.spelling, child.raw_comment or "") for child in enumerators_of(cursor)])
    if kind not in FUNCTIONS or not (text := _text_with_trailing_comments(cursor)):
        return clean(own)
    # Clang attaches no trailing comment to a function or to a parameter.
    parameters = [(parameter.spelling, _comment_after(parameter, text)) for parameter in cursor.get_arguments()]
    if cursor.extent.end.line == cursor.location.line and (trailing := _comment_after(cursor, text)):
        return _joined(own or trailing, [(name, comment) for name, comment in parameters if comment != trailing])
    return _joined(own, parameters)


def text_around(cursor: Cursor) -> bytes:
    """Its whole file."""
    texts: dict[int, bytes] = memo_of(cursor, "texts")
    if (handle := file_of(cursor)) not in texts:
        path = Path(path_of(handle))
        texts[handle] = path.read_bytes() if path.is_file() else b""
    return texts[handle]


def comment_before(cursor: Cursor) -> str:
    """C headers often describe a family of functions in one plain comment, which starts a line."""
    text, end = text_around(cursor), cursor.extent.start.offset
    block, line = text.rfind(b"\n/*", 0, end), text.rfind(b"\n//", 0, end)
    if block > line:
        return text[block : text.find(b"*/", block)].decode(errors="replace")
    return text[text.rfind(b"\n\n", 0, line) + 1 : end].decode(errors="replace") if line >= 0 else ""


def _joined(own: str, parts: Iterable[tuple[str, str]]) -> str:
    texts = ((name, indent(clean(comment), "    ").lstrip()) for name, comment in parts)
    lines = "\n".join(f"{name}: {text}" for name, text in texts if name and text)
    return f"{clean(own)}\n\n{lines}".strip()


def _comment_after(cursor: Cursor, text: bytes) -> str:
    found = _TRAILING.match(text, cursor.extent.end.offset)
    return found[1].decode(errors="replace") if found else ""


def _text_with_trailing_comments(cursor: Cursor) -> bytes:
    """That of the cursor's file; empty if it has no such comment, as most have not."""
    texts: dict[int, bytes] = memo_of(cursor, "commented")
    if (handle := file_of(cursor)) not in texts:
        path = Path(path_of(handle))
        text = path.read_bytes() if path.is_file() else b""
        texts[handle] = text if _POINTS_BACK.search(text) else b""
    return texts[handle]
