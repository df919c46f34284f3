"""Parses the headers once into a cached precompiled header; every later question is a small unit on top of it."""

import ctypes
import os
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bindsmith.cache import Watched, changed, digest, entry_folder, locked, recall, store, untouched_since, watch
from bindsmith.errors import UserError
from bindsmith.frontend.libclang import REQUIREMENT, Unit, cindex
from bindsmith.output import Host
from bindsmith.preset.headers import shadows
from bindsmith.preset.project import Project
from bindsmith.resources import shipped

QUESTION_FILE = "bindsmith_question.cpp"
_PRECOMPILED_BYTES_PER_BYTE = 6  # of the headers, at most
_FOR_SERIALIZATION, _KEEP_GOING = 0x10, 0x200
_FLAGS = (
    *("-w", "-ferror-limit=0", "-ftemplate-backtrace-limit=0"),
    *("-fparse-all-comments", "-fretain-comments-from-system-headers", "-fspell-checking-limit=0"),
    # Errors to clang that g++ lets pass.
    *("-Wno-register", "-Wno-dynamic-exception-spec", "-Wno-invalid-offsetof", "-Wno-c++11-narrowing-const-reference"),
    *(
        "-Wno-missing-template-arg-list-after-template-kw",
        "-Wno-invalid-constexpr",
        "-Wno-reserved-user-defined-literal",
    ),
)


@dataclass(frozen=True)
class Error:
    text: str
    file: str
    line: int
    notes: tuple[tuple[str, str, int], ...]  # text, file and line


def errors_of(unit: Unit) -> list[Error]:
    """Copies them out, since a Diagnostic does not keep its unit alive."""

    def located(diagnostic: cindex.Diagnostic) -> tuple[str, str, int]:
        location = diagnostic.location
        return diagnostic.spelling, location.file.name if location.file else "", location.line

    found = (diagnostic for diagnostic in unit.diagnostics if diagnostic.severity >= cindex.Diagnostic.Error)
    return [Error(*located(error), tuple(map(located, error.children))) for error in found]


def search_flags(project: Project, host: Host) -> list[str]:
    """The compiler's include path, with its builtin folder swapped for clang's."""
    system = [str(folder) for folder in host.system_include_dirs]
    after_cpp = max((index + 1 for index, folder in enumerate(system) if "c++" in Path(folder).parts), default=0)
    system.insert(after_cpp, f"{cindex.Config.resource_dir}/include")
    own = [f"-I{folder}" for folder in (*project.include_dirs, shipped("runtime") / "include")]
    return [
        *own,
        "-nostdinc",
        *(word for folder in (*system, str(host.python_include_dir)) for word in ("-isystem", folder)),
    ]


def parse_file(path: Path, flags: Sequence[str], options: int = 0) -> Unit:
    """Any error is fatal."""
    try:
        unit = cindex.Index.create().parse(path, [*_FLAGS, *flags], options=options)
    except cindex.TranslationUnitLoadError as error:
        raise UserError("libclang cannot parse with these flags", fix="correct `compile_flags`") from error
    for found in errors_of(unit)[:1]:
        if found.text.endswith("file not found"):
            fix = "install that header, or add its folder to `include_dirs` or its package to `pkg_config`"
        else:
            fix = "correct the code; if it needs a macro, another header first or another standard, "
            fix += "set `defines`, `headers` or `standard`"
        raise UserError(found.text, where=f"{found.file}:{found.line}" if found.file else "", fix=fix)
    return unit


class Parser:
    def __init__(self, project: Project, host: Host, prelude: str) -> None:
        self._flags = [*project.compile_flags, *search_flags(project, host)]
        self._search = (*project.include_dirs, *host.system_include_dirs)
        self.folder = entry_folder("parsed", (REQUIREMENT, _FLAGS, self._flags, prelude))
        self._precompiled, self._record = self.folder / "prelude.pch", self.folder / "record"
        self.prelude_path = self.folder / "prelude.hpp"
        self.inclusions: list[tuple[str, str]] = []  # includer and included
        self.fingerprint = ""  # changes with any file that was read
        with locked(self.folder):
            if not self._reuse():
                self._precompile(prelude)
                self.root = self._parse("", with_library=True)
        # The full parse, and an inherited preset's units, leave much free memory that other threads would not reuse.
        ctypes.CDLL(None).malloc_trim(0)

    def parse(self, source: str, *, suggest: bool = False) -> Unit:
        """The unit's cursor lists only what `source` declares."""
        return self._parse(source, with_library=False, suggest=suggest)

    def _parse(self, source: str, *, with_library: bool, suggest: bool = False) -> Unit:
        spelling = ["-fspell-checking", "-fspell-checking-limit=50"] if suggest else ["-fno-spell-checking"]
        # The stamps have vouched for the headers already, and checking thousands of them again is slow.
        precompiled = ["-include-pch", str(self._precompiled), "-Xclang", "-fno-validate-pch"]
        index = cindex.Index.create(excludeDecls=not with_library)
        flags = [*_FLAGS, "-Wsystem-headers", *self._flags, *spelling, *precompiled]
        return index.parse(QUESTION_FILE, flags, [(QUESTION_FILE, source)], _KEEP_GOING)

    def _reuse(self) -> bool:
        record = recall(self._record)
        if not record or changed(record[1]):
            return False
        self._adopt(*record)
        try:
            self.root = self._parse("", with_library=True)
        except cindex.TranslationUnitLoadError:
            return False
        return True

    def _precompile(self, prelude: str) -> None:
        self._record.unlink(missing_ok=True)
        self.prelude_path.write_text(prelude, encoding="utf-8")
        flags = ["-xc++-header", "-fpch-instantiate-templates", "-fno-spell-checking", *self._flags]
        started = time.time_ns()
        try:
            # Otherwise a probe would pass `++` on a bool in a system header's template, which g++ rejects.
            unit = parse_file(self.prelude_path, [*flags, "-Wsystem-headers"], _FOR_SERIALIZATION)
        except UserError:
            unit = parse_file(self.prelude_path, flags, _FOR_SERIALIZATION)
        inclusions = [(found.source.name, found.include.name) for found in unit.get_includes() if found.source]
        read = [Path(included) for _, included in inclusions]
        headers = watch([*read, *sorted(shadows(read, self._search))])
        try:
            with tempfile.TemporaryFile(dir=self.folder) as room:  # libclang aborts the process if the disk fills up
                size = sum(seen[2] for seen in headers.values() if seen)
                os.posix_fallocate(room.fileno(), 0, _PRECOMPILED_BYTES_PER_BYTE * size + 1)
            unit.save(self._precompiled)
        except (OSError, cindex.TranslationUnitSaveError) as error:
            fix = "free some space there, or move the cache with BINDSMITH_CACHE_DIR"
            raise UserError(f"cannot write {self._precompiled}: {error}", fix=fix) from error
        watched = headers | watch([self._precompiled, self.prelude_path])
        if untouched_since(started, headers):
            store(self._record, (inclusions, watched))
        self._adopt(inclusions, watched)

    def _adopt(self, inclusions: list[tuple[str, str]], watched: Watched) -> None:
        self.inclusions, self.fingerprint = inclusions, digest(watched)
