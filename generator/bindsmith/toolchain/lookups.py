"""Where a compiler may have looked for headers.

A compiler reports the files that it read, and not the places where it found nothing. Yet a new file in one of those
hides a header or changes a `__has_include`, so they must be watched as well.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from bindsmith.cache import Signature, Watched, signature, watch
from bindsmith.resources import shipped
from bindsmith.toolchain.pasted_names import files_that_paste, folders_within_reach

NAME = rb'(<[^<>\n]+>|"[^"\n]+")'
# In a condition, any macro may stand for __has_include.
DIRECTIVE = re.compile(rb"#[ \t]*(include|import|embed|if\b|elif\b|define)((?:[^\n\\]+|\\\r?\n?)*)")
NAMES_BY_DIRECTIVE = {
    **dict.fromkeys((b"include", b"import", b"embed"), re.compile(NAME)),
    **dict.fromkeys((b"if", b"elif"), re.compile(rb"[(,][\s\\]*" + NAME + rb"[\s\\]*[),]")),
    b"define": re.compile(rb"(?:^\s*\w+[\s\\]+|include\w*\s*\([\s\\]*)" + NAME),
}
# A macro that is just a string names a header only if the string looks like one.
PLAIN_TEXT = re.compile(rb'"(?!.*\.(h\w*|inc|inl|[it]pp|def)")', re.IGNORECASE)
# The folders of the C++ library and of Python gain a header only in an upgrade, which changes the files that were read.
UPGRADED_AS_A_WHOLE = re.compile(r"/include/(([^/]+/)?c\+\+/(v1|\d[\d.]*)|python3\.\d+)/")


class Lookups:
    """The order of the folders does not matter: a name is looked for in them all, as `#include_next` may."""

    def __init__(self, folders: Iterable[Path], options: Iterable[str] = ()) -> None:
        """`options` are the compiler's, where a -D may name a header."""
        prefixes = dict.fromkeys(os.path.join(folder, "") for folder in folders)
        ours = os.path.join(shipped("runtime"), "")
        self._folders = [
            path for path in prefixes if not UPGRADED_AS_A_WHOLE.search(path) and not path.startswith(ours)
        ]
        defines = (f"#define {word[2:].replace('=', ' ', 1)}\n" for word in options if word.startswith("-D"))
        self._defines = os.fsencode("".join(defines))
        self._defined = _names_in(self._defines)
        self._listing = cache(_listing)
        self._places_on_path = cache(self._search_path)

    def behind(self, read: Iterable[str | Path]) -> set[str]:
        """The files, present or not, that decide what the preprocessor finds when it reads these."""
        places: set[str] = set()
        names: set[str] = set()  # those that are looked for on the search path
        files = watch(read)
        for file, state in files.items():
            names.update(file.removeprefix(folder) for folder in self._folders if file.startswith(folder))
            beside = os.path.join(os.path.dirname(file), "")
            for written in _names_in_file(file, state) | self._defined:
                name = written[1:-1]
                if written.startswith('"'):
                    places.update(self._place(beside, name))
                if written.startswith("<") or not os.path.isfile(beside + name):
                    names.add(name)
        return places.union(*map(self._places_on_path, names), self._for_pasted_names(files))

    def _for_pasted_names(self, read: Watched) -> Iterable[str]:
        """Where the name is not known, whole folders are watched: one changes when it gains or loses a file."""
        files = {file: state for file, state in read.items() if not UPGRADED_AS_A_WHOLE.search(file)}
        if not (pasting := files_that_paste(files, self._defines)):
            return ()
        beside = {os.path.dirname(file) for file in pasting if file}
        return folders_within_reach([*self._folders, *sorted(beside)], files, self._defines)

    def reachable(self, headers: Iterable[Path]) -> list[str]:
        """The headers and all that they may include, whatever the conditions."""
        files = list(map(str, headers))
        seen = set(files)
        for file in files:
            beside = os.path.join(os.path.dirname(file), "")
            for name in _names_in_file(file, signature(file)):
                nearby = self._place(beside, name[1:-1]) if name.startswith('"') else ()
                for place in (*nearby, *self._places_on_path(name[1:-1])):
                    if place not in seen and (path := os.path.normpath(place)) not in seen and os.path.isfile(path):
                        files.append(path)
                        seen.add(path)
                    seen.add(place)
        return files

    def _search_path(self, name: str) -> list[str]:
        return [place for folder in self._folders for place in self._place(folder, name)]

    def _place(self, folder: str, name: str) -> Iterator[str]:
        """The file, or else the first part of its path that is missing. A folder of that name is passed over."""
        path = "/" if name.startswith("/") else folder
        for part in filter(None, name.split("/")):
            if part not in self._listing(path):
                yield path + part
                return
            path += part + "/"
        if not os.path.isdir(path):
            yield path.removesuffix("/")


def _listing(folder: str) -> set[str]:
    try:
        return {".", "..", *os.listdir(folder)}
    except OSError:
        return set()


@cache
def _names_in_file(path: str, state: Signature) -> frozenset[str]:
    return _names_in(Path(path).read_bytes() if state else b"")


def _names_in(source: bytes) -> frozenset[str]:
    """With their quotes or angle brackets. Comments and skipped branches count too, which errs on the safe side."""
    names = set()
    for directive, rest in DIRECTIVE.findall(source):
        for name in NAMES_BY_DIRECTIVE[directive].findall(rest) if b"<" in rest or b'"' in rest else ():
            if directive == b"define" and PLAIN_TEXT.match(name):
                continue
            names.add(name)
            if directive == b"define" or b"_next" in rest:  # then the search does not start beside this file
                names.add(b"<%s>" % name[1:-1])
    return frozenset(os.fsdecode(name) for name in names if b"\0" not in name)
