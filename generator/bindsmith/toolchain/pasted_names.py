"""Finds a `__has_include` whose header no directive names, because macros put the name together."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from bindsmith.cache import Signature

_BUILTINS = frozenset({b"__has_include", b"__has_include_next"})
_DIRECTIVE = re.compile(rb"#[ \t]*(?:define[ \t]+(\w+)(?:\(([^)]*)\))?|if\b|elif\b)((?:[^\n\\]+|\\\r?\n?)*)")
_CALL = re.compile(rb"\b(\w+)(?=[\s\\]*\([\s\\]*([^)]*?)[\s\\]*\))")
_NAME = re.compile(rb'<[^<>]+>|"[^"]+"')
_LIKE_A_MACRO = re.compile(rb"\b[A-Z_][A-Z\d_]+\b")
_WORD, _LETTERS = re.compile(rb"\w+"), re.compile(rb"[A-Za-z]+")


def files_that_paste(files: Mapping[str, Signature], defines: bytes) -> list[str]:
    """`defines` stands for the command line's macros, and is listed as an empty path."""
    askers = _BUILTINS
    while True:
        found = {file: _scan_file(file, state, askers) for file, state in files.items()} | {"": _scan(defines, askers)}
        if (more := askers.union(*(wrappers for wrappers, _ in found.values()))) == askers:
            return [file for file, (_, pastes) in found.items() if pastes]
        askers = more


def folders_within_reach(roots: Sequence[str], files: Mapping[str, Signature], defines: bytes) -> Iterator[str]:
    """The roots, and below them the folders whose names could be made of the words in the files' directives."""
    words = _words(defines).union(*(_words_in_file(file, state) for file, state in files.items()))

    def can_be_made(letters: bytes) -> bool:
        return letters in words or any({letters[:cut], letters[cut:]} <= words for cut in range(len(letters)))

    waiting, seen = list(roots), set()
    while waiting:
        folder = waiting.pop()
        yield folder.rstrip("/") or "/"
        if (real := os.path.realpath(folder)) not in seen:
            seen.add(real)
            _, names, _ = next(os.walk(folder), ("", [], []))
            possible = (name for name in names if all(map(can_be_made, _LETTERS.findall(os.fsencode(name)))))
            waiting += (os.path.join(folder, name) for name in possible if not name.startswith("."))


@cache
def _scan_file(path: str, state: Signature, askers: frozenset[bytes]) -> tuple[set[bytes], bool]:
    return _scan(Path(path).read_bytes() if state else b"", askers)


def _scan(source: bytes, askers: frozenset[bytes]) -> tuple[set[bytes], bool]:
    """The macros that only pass a name on to one of the askers, and whether any asker gets a name that is not plain."""
    wrappers, pastes = set(), False
    for macro, listed, rest in _DIRECTIVE.findall(source) if any(asker in source for asker in askers) else ():
        parameters = {*_WORD.findall(listed), b"__VA_ARGS__"}
        if rest.strip() in askers:
            wrappers.add(macro)
        for asker, operand in _CALL.findall(rest) if any(asker in rest for asker in askers) else ():
            if asker not in askers:
                continue
            if operand in parameters:
                wrappers.add(macro)
            elif not _NAME.fullmatch(operand):
                pastes = True
            elif operand.startswith(b"<") and (macro or asker not in _BUILTINS):  # then its words are expanded
                pastes |= bool(parameters.intersection(_WORD.findall(operand)) or _LIKE_A_MACRO.search(operand))
    return wrappers - {b""}, pastes


@cache
def _words_in_file(path: str, state: Signature) -> frozenset[bytes]:
    return _words(Path(path).read_bytes() if state else b"")


def _words(source: bytes) -> frozenset[bytes]:
    return frozenset(word for *_, rest in _DIRECTIVE.findall(source) for word in _LETTERS.findall(rest))
