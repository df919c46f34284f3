"""Parses the library's headers, with `extern "C"` and C's keywords around those that turn out to need them."""

import re
from collections.abc import Callable

from bindsmith.errors import UserError
from bindsmith.frontend.headers import Headers, read_code
from bindsmith.frontend.libclang import CursorKind, kind_of
from bindsmith.frontend.linkage import Linkage
from bindsmith.frontend.namespaces import library_cursors
from bindsmith.frontend.parser import Parser
from bindsmith.frontend.watchdog import StalledError
from bindsmith.output import Host
from bindsmith.preset.project import Project

_CPP_ONLY = re.compile(r"^[ \t]*(?:namespace\s|template\s*<|class\s|using\s)|\w::\w", re.MULTILINE)
_CPP_AWARE = re.compile(r"\b__cplusplus\b")
_ONLY_CLANG_TAKES_IN_CPP = re.compile(r"\b_(?:Alignas|Alignof|Noreturn|Static_assert|Thread_local)\b")


class Library:
    def __init__(self, project: Project, host: Host, prelude: str, source_symbols: frozenset[str]) -> None:
        self.prelude = prelude
        self.parser = Parser(project, host, prelude)
        self.headers = Headers(project, host, self.parser.inclusions)
        self.cursors = list(library_cursors(self.parser.root.cursor, self.headers))
        self.linkage = Linkage(self.headers, self.cursors, host.library_symbols, source_symbols)


def load_library(
    project: Project, host: Host, render_prelude: Callable[[frozenset[str]], str], source_symbols: frozenset[str]
) -> Library:
    """`render_prelude` is given the headers that are C."""

    def load(c_headers: frozenset[str]) -> Library:
        return Library(project, host, render_prelude(c_headers), source_symbols)

    try:
        library = load(frozenset())
        return load(c_headers) if (c_headers := _c_headers(library)) else library
    except StalledError:
        raise
    except UserError as as_cpp:  # a C header may use `restrict`, or call a parameter `new`
        headers = zip(project.includes, project.header_paths, strict=True)
        if not (c_headers := frozenset(name for name, path in headers if _could_be_c(name, [read_code(path)]))):
            raise
        try:
            return load(c_headers)
        except UserError:
            raise as_cpp from None


def _could_be_c(name: str, texts: list[str]) -> bool:
    return name.endswith(".h") and not any(map(_CPP_ONLY.search, texts))


def _c_headers(library: Library) -> frozenset[str]:
    """Those that parse as C++ show themselves by C's keywords, or by functions that only have plain names defined."""
    headers, linkage = library.headers, library.linkage
    texts = {name: list(map(headers.text, paths)) for name, paths in headers.reached.items()}
    if not (candidates := frozenset(name for name in texts if _could_be_c(name, texts[name]))):
        return candidates
    code = "".join(text for name in candidates for text in texts[name])
    if _ONLY_CLANG_TAKES_IN_CPP.search(code) and not _CPP_AWARE.search(code):
        return candidates
    functions = [cursor for cursor in library.cursors if kind_of(cursor) is CursorKind.FUNCTION_DECL]
    plain = sum(map(linkage.lacks_c_linkage, functions))
    bodiless = (f for f in functions if f.get_definition() is None and f.mangled_name != f.spelling)
    mangled = sum(not linkage.missing(function) for function in bodiless)
    return candidates if plain > mangled else frozenset()
