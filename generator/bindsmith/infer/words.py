"""Splits a name into its words."""

import re
from functools import cache

WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@cache
def words_of(name: str) -> tuple[str, ...]:
    """In lower case, whether the name is in camel case or has underscores."""
    return tuple(re.findall(r"[a-z]+", WORD_BREAK.sub("_", name).lower()))


def letters_of(name: str) -> str:
    """The same for `getSize` and `get_size`."""
    return "".join(words_of(name))
