"""What refers to what in object files that have a section for each function and variable."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bindsmith.platform.libraries import NEEDS_BINUTILS
from bindsmith.tools import ask

SECTION = re.compile(r"^\s*\[\s*(\d+)\] (\S+)", re.MULTILINE)
SYMBOL = re.compile(r"^\s*\d+: \w+ +\w+ (\w+) +(\w+) +(\w+) .*?(\w+) (\S+)$", re.MULTILINE)
MEMBER_SYMBOL = re.compile(r"\[([^\[]+)\]: (\S+) ([UTDBR]) ", re.MULTILINE)  # undefined, or defined and not weak
RELOCATIONS = re.compile(r"^Relocation section '\.rela?(\S+)'.*\n((?:.+\n)*)", re.MULTILINE)
TARGET = re.compile(r"^\w+ +\w+ R_\w+ +\w+ +(\S+)", re.MULTILINE)
NOT_CODE = (".eh_frame", ".debug", ".sframe")  # these refer to every function
HANDLERS = ".gcc_except_table"
NAMES_AT_ONCE = 200  # within the length of a command line

Section = tuple[Path, str]


def demangled(symbols: Sequence[str]) -> list[str]:
    batches = (symbols[start : start + NAMES_AT_ONCE] for start in range(0, len(symbols), NAMES_AT_ONCE))
    return [name for batch in batches for name in ask(["c++filt", *batch], fix=NEEDS_BINUTILS).splitlines()]


def member_of(namespace: str, symbol: str) -> str | None:
    """The first name in the namespace that a symbol mentions, as a thunk does its own, or a vtable its class's."""
    if symbol.startswith("_GLOBAL__"):  # a unit's initialiser, named after whatever the unit defines first
        return None
    found = re.search(rf"{len(namespace)}{namespace}L?(\d+)", symbol)
    return symbol[found.end() : found.end() + int(found[1])] if found else None


def undefined_in_log(log: str, symbols: Sequence[str]) -> list[str]:
    """Those of the symbols that a linker complains of, by either form of their names."""
    lines = "".join(f"{line}\n" for line in log.splitlines() if re.search("undefined |isn't defined", line))
    return [
        symbol
        for symbol, name in zip(symbols, demangled(symbols), strict=True)
        if any(f"`{form}'" in lines or f": {form}\n" in lines for form in (symbol, name))
    ]


class References:
    def __init__(self, objects: Iterable[Path], archives: Iterable[Path]) -> None:
        self.undefined: set[str] = set()
        self._symbols: defaultdict[Section, list[str]] = defaultdict(list)
        self._always_kept: set[Section] = set()
        # By a section, or by the name of a global symbol.
        self._users: defaultdict[Section | str, set[Section]] = defaultdict(set)
        for file in objects:
            self._read(file)
        for file in archives:
            self._read_archive(file)

    def users(self, symbols: Iterable[str], namespace: str) -> Iterator[tuple[Path, str | None]]:
        """Follows the uses of the symbols back to members of the namespace, and gives each with its object file.

        None stands for code that the linker keeps in any case: an exported function, or a variable's initialiser.
        """
        waiting = [user for symbol in symbols for user in self._users[symbol]]
        seen = set(waiting)
        while waiting:
            section = waiting.pop()
            file, symbols = section[0], self._symbols[section]
            if members := set(filter(None, (member_of(namespace, symbol) for symbol in symbols))):
                yield from ((file, member) for member in members)
            elif section in self._always_kept or section[1].startswith(".init_array"):
                yield file, None
            else:
                further = self._users[section].union(*(self._users[symbol] for symbol in symbols)) - seen
                seen |= further
                waiting += further

    def _read(self, file: Path) -> None:
        listing = ask(["readelf", "--wide", "--sections", "--symbols", "--relocs", file], fix=NEEDS_BINUTILS)
        sections = dict(SECTION.findall(listing))
        local = {name: name for name in sections.values()}
        for kind, binding, visibility, index, name in SYMBOL.findall(listing):
            if index == "UND":
                self.undefined.add(name)
            elif index in sections and kind != "SECTION":
                self._symbols[file, sections[index]].append(name)
                if binding == "LOCAL":
                    local[name] = sections[index]
                elif binding == "GLOBAL" and visibility == "DEFAULT":
                    self._always_kept.add((file, sections[index]))
        for section, rows in RELOCATIONS.findall(listing):
            if not section.startswith(NOT_CODE):
                user = file, section.replace(HANDLERS, ".text")  # what a function catches counts as its own use
                for target in TARGET.findall(rows):
                    self._users[(file, local[target]) if target in local else target].add(user)

    def _read_archive(self, file: Path) -> None:
        """The linker takes a member whole or not at all, so each counts as one section."""
        listing = ask(["nm", "--print-file-name", "--portability", file], fix=NEEDS_BINUTILS)
        for member, name, kind in MEMBER_SYMBOL.findall(listing):
            if kind == "U":
                self.undefined.add(name)
                self._users[name].add((file, member))
            else:
                self._symbols[file, member].append(name)
