"""Shows the library's headers the compiler's predefined macros, and the standard headers the parser's own.

The standard headers choose between builtins by such macros, and libclang has only clang's builtins. So each is reached
through a wrapper of its name, which swaps the macros, reads the real header, and swaps them back.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bindsmith.cache import changed, entry_folder, locked, overwrite, recall, store, watch
from bindsmith.frontend import intrinsics
from bindsmith.frontend.libclang import REQUIREMENT, CursorKind, cindex, kind_of
from bindsmith.output import CompilerView
from bindsmith.preset.headers import C_LIBRARY_HEADERS

_IN_STANDARD_HEADER = "BINDSMITH_IN_STANDARD_HEADER"
_AS_COMPILER, _AS_CLANG = "bindsmith_as_compiler.h", "bindsmith_as_clang.h"
_ENTER, _LEAVE = "bindsmith_enter_standard.h", "bindsmith_leave_standard.h"
_FEATURE = "__cpp_"
_CPP_ONLY = re.compile(r"__(?:cpp_|cplusplus|GXX_|GNUG__|STDCPP_|EXCEPTIONS)")
_TYPES_THAT_CLANG_LACKS = re.compile(r"__STDCPP_B?FLOAT\d+_T__|__SIZEOF_FLOAT80__")
_WRAPPER = """\
#if defined({inside}) || defined({read})
#include_next <{name}>
#else
#define {read}
#include <{enter}>
#include_next <{name}>
#include <{leave}>
#endif
"""

Macros = Mapping[str, str]  # by name, what follows #define


def identities(wrappers: Path) -> list[list[str]]:
    """The flags that make the parser pass for the compiler; for it and clang at once; and for itself.

    The later ones are for headers that offer g++ an extension which clang lacks.
    """
    as_compiler = ["-include", str(wrappers / _AS_COMPILER)]
    return [as_compiler, [*as_compiler, "-include", str(wrappers / _AS_CLANG)], [f"-D{_IN_STANDARD_HEADER}"]]


def write_wrappers(view: CompilerView, flags: Sequence[str]) -> Path:
    """The folder to search ahead of the system's."""
    sources = watch([*view.cpp_library_dirs, view.builtin_dir, __file__, intrinsics.__file__])
    folder = entry_folder("wrappers", (REQUIREMENT, view, flags, sources))
    with locked(folder):
        if not (written := recall(folder / "record")) or changed(written):
            files = _switches(view.macros, _own_macros(flags)) | _wrappers(view)
            for name, text in files.items():
                overwrite(folder / name, text.encode(errors="surrogateescape"))
            store(folder / "record", watch(folder / name for name in files))
    return folder


def _own_macros(flags: Sequence[str]) -> Macros:
    recorded = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    unit = cindex.Index.create().parse("empty.cpp", ["-w", "-nostdinc", *flags], [("empty.cpp", "")], recorded)
    macros = {}
    for cursor in unit.cursor.get_children():
        if kind_of(cursor) is CursorKind.MACRO_DEFINITION:
            name, *rest = cursor.get_tokens()
            takes_arguments = rest and rest[0].extent.start == name.extent.end
            body = " ".join(token.spelling for token in rest)
            macros[name.spelling] = name.spelling + body if takes_arguments else f"{name.spelling} {body}"
    return macros


def _switches(compilers: Macros, own: Macros) -> dict[str, str]:
    """The files that change from one set of macros to the other."""
    shown = {name: text for name, text in compilers.items() if not _TYPES_THAT_CLANG_LACKS.fullmatch(name)}
    # The standard library must offer no more than it will to the compiler. Features are dated, so they sort as text.
    standard = {name: text for name, text in own.items() if not name.startswith(_FEATURE)}
    standard |= {name: min(own[name], shown[name]) for name in own.keys() & shown.keys() if name.startswith(_FEATURE)}
    swapped = [*_differences(shown, standard), _IN_STANDARD_HEADER]
    standard[_IN_STANDARD_HEADER] = _IN_STANDARD_HEADER
    return {
        _AS_COMPILER: _redefined(_differences(own, shown), shown),
        _AS_CLANG: _redefined((name for name in own if name.startswith("__clang")), own),
        _ENTER: "".join(f'#pragma push_macro("{name}")\n' for name in swapped) + _redefined(swapped, standard),
        _LEAVE: "".join(f'#pragma pop_macro("{name}")\n' for name in swapped),
    }


def _differences(one: Macros, other: Macros) -> list[str]:
    names = sorted(one.keys() | other.keys())
    return [name for name in names if one.get(name, "").replace(" ", "") != other.get(name, "").replace(" ", "")]


def _redefined(names: Iterable[str], macros: Macros) -> str:
    lines = []
    for name in names:
        change = f"#undef {name}\n#define {macros[name]}\n" if name in macros else f"#undef {name}\n"
        lines.append(f"#ifdef __cplusplus\n{change}#endif\n" if _CPP_ONLY.match(name) else change)
    return "".join(lines)


def _wrappers(view: CompilerView) -> dict[str, str]:
    builtin = _headers_in(Path(cindex.Config.resource_dir, "include"), "*")
    names = {
        *builtin,
        *(name for folder in view.cpp_library_dirs for name in _headers_in(folder, "*", "experimental/*")),
    }
    c_library = (*C_LIBRARY_HEADERS, "sys/cdefs.h", "bits/floatn.h")
    names |= {name for name in c_library if any((folder / name).is_file() for folder in view.system_dirs)}
    wrappers = {
        name: _WRAPPER.format(
            name=name, read=f"BINDSMITH_READ_{number}", inside=_IN_STANDARD_HEADER, enter=_ENTER, leave=_LEAVE
        )
        for number, name in enumerate(sorted(names))
    }
    # The compiler's folder cannot be searched, or clang's stdint.h and the like would go on to their namesakes in it.
    for name in _headers_in(view.builtin_dir, "**/*.h") - names:
        wrappers[name] = f'#include "{view.builtin_dir / name}"\n'
    if "__aarch64__" in view.macros and "__clang__" not in view.macros:
        wrappers.update(intrinsics.arm_intrinsics(view.builtin_dir))
    return wrappers


def _headers_in(folder: Path, *patterns: str) -> set[str]:
    return {str(path.relative_to(folder)) for pattern in patterns for path in folder.glob(pattern) if path.is_file()}
