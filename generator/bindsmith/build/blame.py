"""Finds the declarations that a piece of generated code binds, by the comment that stands above each binding."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from bindsmith.output import Output, Symbol

NAMESPACE = "bindsmith_generated"
# The name that a line at the top level of a shard defines: a thunk, a class, or else a table or a function.
DEFINITION = re.compile(
    r"BINDSMITH_\w+\((\w+)|(?:template ?<.*> )?struct (\w+)|(?!extern|static_assert)\w.*?(\w+)[\[{(]"
)
ATTRIBUTE = re.compile(r"^(alignas|decltype)\(.*?\) ")
OVERLOAD_ROW = re.compile(r"\{(\w+), ")  # starts with its thunk
WORD = re.compile(r"\w+")


@dataclass
class _Binding:
    """The lines from a declaration's comment to the next empty one, or a line of shared code and what it encloses."""

    symbol: Symbol | None
    defined: set[str] = field(default_factory=set)


class Unit:
    def __init__(self, name: str, output: Output) -> None:
        self._by_line: list[_Binding] = []
        self._by_name: dict[str, _Binding] = {}
        self._mentions: defaultdict[str, list[_Binding]] = defaultdict(list)
        comments = {f"// {symbol.declaration}": symbol for symbol in output.symbols if not symbol.reason}
        thunks: dict[str, _Binding] = {}
        binding, lines = _Binding(None), output.files.get(name, "").split("\n")
        for previous, line in zip(["", *lines], lines, strict=False):
            starts = line[:1].isalpha() or line.startswith("//")
            if line in comments or (starts and not (binding.symbol and previous)):
                binding = _Binding(comments.get(line))
            if found := DEFINITION.match(ATTRIBUTE.sub("", line)):
                defined = "".join(found.groups(""))
                binding.defined.add(defined)
                self._by_name[defined] = binding
                if line.startswith("BINDSMITH_THUNK") and binding.symbol:
                    thunks[defined] = binding
            row = OVERLOAD_ROW.search(line)
            self._by_line.append(owner := thunks.get(row[1], binding) if row else binding)
            for word in WORD.findall(line):
                self._mentions[word].append(owner)

    def declarations_at(self, line: int) -> set[Symbol]:
        return self._declarations(self._by_line[line - 1 : line])

    def declarations_behind(self, name: str) -> set[Symbol]:
        return self._declarations([self._by_name[name]] if name in self._by_name else self._mentions[name])

    def _declarations(self, bindings: Iterable[_Binding]) -> set[Symbol]:
        """Shared code has no declaration of its own, and is there for those that use it."""
        found: set[Symbol] = set()
        waiting, seen = list(bindings), set[str]()
        while waiting:
            binding = waiting.pop()
            if binding.symbol:
                found.add(binding.symbol)
                continue
            waiting += [user for name in binding.defined - seen for user in self._mentions[name]]
            seen |= binding.defined
        return found


def skip_entries(symbols: Iterable[Symbol]) -> list[str]:
    """Skipping a class skips its members."""
    classes = tuple(f"{symbol.name}::" for symbol in symbols if symbol.kind == "class")
    return sorted({symbol.declaration for symbol in symbols if not symbol.name.startswith(classes)})
