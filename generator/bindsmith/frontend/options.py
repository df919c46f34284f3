"""Reads how the constants that may go before a `...` are written."""

import re
from collections.abc import Iterator

from bindsmith.frontend.docs import text_around
from bindsmith.frontend.libclang import Cursor, TypeKind, enumerators_of, line_of
from bindsmith.frontend.syntax import type_of
from bindsmith.model.variadics import Constant

_COMMENT = re.compile(r"/[/*][/*!]?<?(.*?)(?:\*/|$)", re.MULTILINE)
_MACRO = re.compile(
    r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+\(?([1-9]\d*|0|0x[\da-fA-F]+)\b\)?[ \t]*(/[/*].*)", re.MULTILINE
)


def constants_before_rest(function: Cursor) -> Iterator[Constant]:
    """The enumerators of the last parameter's enum, or else the numbers that its header defines with a comment."""
    last = type_of(list(function.get_arguments())[-1])
    if last.kind is not TypeKind.ENUM:
        for name, number, comment in _MACRO.findall(text_around(function).decode(errors="replace")):
            yield Constant(name, int(number, 0), (), _comment_in(comment))
        return
    enumerators = enumerators_of(last.get_declaration())
    names = {each.spelling for each in enumerators}
    lines = text_around(last.get_declaration()).decode(errors="replace").split("\n")
    for each in enumerators:
        line = "".join(lines[line_of(each) - 1 : line_of(each)])
        words = re.findall(r"[A-Za-z_]\w*", _COMMENT.sub("", line))
        if names.intersection(words) == {each.spelling}:  # else the line is not its alone
            made_of = tuple(word for word in words if word != each.spelling and word.isupper())
            yield Constant(each.spelling, each.enum_value, made_of, _comment_in(line))


def _comment_in(line: str) -> str:
    return found[1].strip() if (found := _COMMENT.search(line)) else ""
