"""The names that the Itanium C++ ABI gives to a class's tables."""

import re
from collections.abc import Iterator
from enum import Enum

_MEMBER = re.compile(r"_ZN[rVK]*[RO]?(.*)")


class Table(Enum):
    VIRTUAL = "_ZTV"
    TYPE_INFO = "_ZTI"


def table_symbols(table: Table, method_symbol: str, method_name: str) -> Iterator[str]:
    """What the table of a method's class may be called. Only the right one of these can be the name of a table.

    The method's symbol starts with the class's name, which ends before the method's own or before a code in letters.
    """
    nested = found[1] if (found := _MEMBER.match(method_symbol)) else ""
    for end in re.finditer(rf"(?={len(method_name.encode())}{re.escape(method_name)}|\D)", nested):
        owner = nested[: end.start()]
        yield f"{table.value}{owner}"
        yield f"{table.value}N{owner}E"
