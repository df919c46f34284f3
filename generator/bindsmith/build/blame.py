"""Finds the declarations that a piece of generated code is there for."""

from collections import defaultdict
from collections.abc import Iterable

from bindsmith.output import Output, Passage, Symbol

NAMESPACE = "bindsmith_generated"


class Unit:
    def __init__(self, name: str, output: Output) -> None:
        self._passages = output.passages.get(name, ())
        self._symbols = {symbol.declaration: symbol for symbol in output.symbols if not symbol.reason}
        self._users: defaultdict[str, list[Passage]] = defaultdict(list)
        for passage in self._passages:
            for need in passage.needs:
                self._users[need].append(passage)

    def declarations_at(self, line: int) -> set[Symbol]:
        return self._declarations(passage for passage in self._passages if line in passage.lines)

    def declarations_behind(self, name: str) -> set[Symbol]:
        return self._declarations(passage for passage in self._passages if name in passage.names)

    def _declarations(self, passages: Iterable[Passage]) -> set[Symbol]:
        """Shared code has no declaration of its own, and is there for those that use it."""
        found: set[Symbol] = set()
        waiting, seen = list(passages), set[Passage]()
        while waiting:
            if symbol := self._symbols.get((passage := waiting.pop()).declaration):
                found.add(symbol)
            elif passage not in seen:
                seen.add(passage)
                waiting += [user for name in passage.names for user in self._users[name]]
        return found


def skip_entries(symbols: Iterable[Symbol]) -> list[str]:
    """Skipping a class skips its members."""
    classes = tuple(f"{symbol.name}::" for symbol in symbols if symbol.kind == "class")
    return sorted({symbol.declaration for symbol in symbols if not symbol.name.startswith(classes)})
