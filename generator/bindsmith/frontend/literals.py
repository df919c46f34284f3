"""String and character literals, as clang prints them."""

import re

from bindsmith.frontend.libclang import Cursor, CursorKind, initializer, kind_of
from bindsmith.frontend.syntax import unwrapped

STRING = r'"(?:\\.|[^"\\])*"'
LITERAL = rf"{STRING}|'(?:\\.|[^'\\])+'"
_CHARACTER = re.compile(r"\\[0-7]{3}|\\.|.")


def without_literals(code: str) -> str:
    return re.sub(LITERAL, "", code)


def text_length(constant: Cursor) -> int | None:
    """That of the string which initializes it, if a NUL within would make it seem shorter."""
    value = None if (given := initializer(constant)) is None else unwrapped(given)
    if value is None or kind_of(value) is not CursorKind.STRING_LITERAL or not value.spelling.startswith(('"', "u8")):
        return None
    characters = _CHARACTER.findall(value.spelling.partition('"')[2][:-1])
    return len(characters) if r"\000" in characters else None
