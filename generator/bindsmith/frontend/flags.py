"""Turns the compiler's command line into one that makes libclang read the same code."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from bindsmith.cache import remembered
from bindsmith.frontend.libclang import REQUIREMENT, cindex, errors_of
from bindsmith.frontend.predefined import identities, write_wrappers
from bindsmith.frontend.retouching import retouch
from bindsmith.output import Host
from bindsmith.preset.project import Project
from bindsmith.resources import shipped
from bindsmith.toolchain.flags import forced_files, grouped, include_flags

PATH_MARK = "/bindsmith-path/"  # what the parser's __FILE__ starts with
_OWN = (
    *("-w", "-ferror-limit=0", "-ftemplate-backtrace-limit=0", f"-fmacro-prefix-map=/={PATH_MARK}"),
    *("-fparse-all-comments", "-fretain-comments-from-system-headers", "-fspell-checking-limit=0"),
    "-fshow-overloads=best",  # many questions fail, and nothing reads their candidates
    # Errors to clang that g++ lets pass.
    *("-Wno-register", "-Wno-dynamic-exception-spec", "-Wno-invalid-offsetof", "-Wno-c++11-narrowing-const-reference"),
    *("-Wno-missing-template-arg-list-after-template-kw", "-Wno-invalid-constexpr"),
    "-Wno-reserved-user-defined-literal",
)
# The options that can change what code means, and those among them that only add a macro, or read or write files.
_OF_THE_LANGUAGE = ("--target=", "-D", "-U", "-std=", "-f", "-m", "-Wno-", "-Wp,-D", "-Wp,-U", "-Xclang", "-pthread")
_OF_THE_BUILD = (
    *("-fopenmp", "-fplugin", "-fpass-plugin", "-fmodule", "-fprofile", "-flto", "-ftime-", "-fsave-", "-fdump-"),
    *("-ffile-prefix-map", "-fmacro-prefix-map", "-fdiagnostics-", "-fmax-errors", "-ferror-limit", "-mllvm"),
)


class CommandLines:
    def __init__(self, project: Project, host: Host, *, is_c: bool = False) -> None:
        words = (f"--target={host.view.target}", *project.recipe.compile_flags, *host.flags)
        options = grouped(words)
        language = [o for o in options if o[0].startswith(_OF_THE_LANGUAGE) and not o[0].startswith(_OF_THE_BUILD)]
        accepted = remembered("options", (REQUIREMENT, language), lambda: (_accepted(language), [__file__]))
        self.wrappers = write_wrappers(host.view, accepted)
        if is_c:
            accepted = [word for word in accepted if not word.startswith("-std=")]
        files = _words(forced_files(words))
        search = _search_flags(project, host, self.wrappers)
        # The one that is truest to the compiler comes first.
        self.choices = [[*_OWN, *accepted, *identity, *files, *search] for identity in identities(self.wrappers)]
        self.retouch = partial(retouch, include_dirs=project.recipe.include_dirs, view=host.view)


def _accepted(options: Sequence[tuple[str, ...]]) -> list[str]:
    """Without those that only the compiler knows. The macros that they define still reach the headers."""
    if _parses(_words(options)):
        return _words(options)
    kept: list[str] = []
    for option in options:
        if _parses([*kept, *option]):
            kept += option
    return kept


def _parses(flags: Sequence[str]) -> bool:
    try:
        return not errors_of(cindex.Index.create().parse("empty.cpp", ["-w", *flags], [("empty.cpp", "")]))
    except cindex.TranslationUnitLoadError:
        return False


def _search_flags(project: Project, host: Host, wrappers: Path) -> list[str]:
    """The compiler's include path, with its builtin folder swapped for clang's."""
    system = list(host.view.system_dirs)
    after_cpp = max((system.index(folder) + 1 for folder in host.view.cpp_library_dirs), default=0)
    system.insert(after_cpp, Path(cindex.Config.resource_dir, "include"))
    return [
        *include_flags(project.recipe.include_dirs, project.recipe.include_options),
        f"-I{shipped('runtime') / 'include'}",
        "-nostdinc",
        *_words(("-isystem", str(folder)) for folder in (wrappers, *system, host.python_include_dir)),
    ]


def _words(options: Iterable[Sequence[str]]) -> list[str]:
    return [word for option in options for word in option]
