"""Parses the headers once into a cached precompiled header; every later question is a small unit on top of it."""

import os
import re
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from weakref import WeakKeyDictionary

from bindsmith.cache import (
    Watched,
    changed,
    digest,
    discard,
    entry_folder,
    locked,
    overwrite,
    recall,
    store,
    untouched_since,
    watch,
)
from bindsmith.errors import UserError
from bindsmith.frontend.broken_bodies import without_broken_bodies
from bindsmith.frontend.flags import CommandLines
from bindsmith.frontend.instantiation_order import InstantiationOrder
from bindsmith.frontend.libclang import REQUIREMENT, Error, Unit, cindex, errors_of
from bindsmith.frontend.retouching import Retouched
from bindsmith.frontend.watchdog import supervised
from bindsmith.output import Host
from bindsmith.platform.memory import Mapping, read_only_mappings, release_free_memory
from bindsmith.preset.project import Project
from bindsmith.toolchain.lookups import Lookups

QUESTION_FILE = "bindsmith_question.cpp"
_EPILOGUE_FILE = "/bindsmith_epilogue.hpp"  # in memory only
_PRECOMPILED_BYTES_PER_BYTE = 6  # of the headers, at most
_BYTES_WORTH_PAGING_OUT = 16 << 20
_FOR_SERIALIZATION, _KEEP_GOING, _ATTRIBUTED_TYPES = 0x10, 0x200, 0x1000
_UNKNOWN_BUILTIN = re.compile(r"use of (?:undeclared identifier|unknown builtin) '__builtin_")

Inclusions = list[tuple[str, str]]  # includer and included; a file that an option includes has no includer


def parse_file(
    path: Path,
    command_lines: CommandLines,
    extra: Sequence[str] = (),
    options: int = 0,
    retouched: Retouched | None = None,
) -> tuple[Unit, int]:
    """With the index of the first command line under which it has no error. If there is none, that is fatal.

    The unit's cursor lists the functions that are instantiated too.
    """
    retouched = retouched or command_lines.retouch(path)
    errors, mended, replaced = [], None, list(retouched.texts.items())
    first, *later = range(len(command_lines.choices))
    for index, stand_ins in (*product([first], retouched.stand_ins), *product(later, retouched.stand_ins[-1:])):
        # Without -Wsystem-headers, a probe would pass `++` on a bool in a system header's template, which g++ rejects.
        for strictness in ("-Wsystem-headers", "-Wno-system-headers"):
            try:
                words = [*extra, *command_lines.choices[index], *stand_ins, strictness]
                unit = supervised(partial(cindex.Index.create(excludeDecls=True).parse, path, words, replaced, options))
            except cindex.TranslationUnitLoadError as error:
                raise UserError("libclang cannot parse with these flags", fix="correct `compile_flags`") from error
            if not (found := errors_for_the_compiler(unit)):
                return unit, index
            if not found[0].is_warning:
                break
        errors.append(found[0])
        mended = mended or without_broken_bodies(unit, found, retouched.texts)
    if mended and mended != retouched.texts:
        return parse_file(path, command_lines, extra, options, replace(retouched, texts=mended))
    raise _refusal(errors[0])


def errors_for_the_compiler(unit: Unit) -> list[Error]:
    """Without the calls of builtins that only the compiler has. Clang reads on past them, and they declare nothing."""
    return [error for error in errors_of(unit) if not _UNKNOWN_BUILTIN.match(error.text)]


def _refusal(error: Error) -> UserError:
    if error.text.endswith("file not found"):
        fix = "install that header, or add its folder to `include_dirs` or its package to `pkg_config`"
    else:
        fix = "correct the code; if it needs a macro, another header first or another standard, "
        fix += "set `defines`, `headers` or `standard`"
    return UserError(error.text, where=f"{error.file}:{error.line}" if error.file else "", fix=fix)


def inclusions_of(unit: Unit, wrappers: Path) -> Inclusions:
    """As if there were no wrappers."""
    prefix, inclusions = os.path.join(wrappers, ""), []
    includers: dict[str, str] = {}  # the latest of each wrapper
    for found in unit.get_includes():
        includer, included = found.source.name if found.source else "", found.include.name
        if included.startswith(prefix):
            includers[included] = includers.get(includer, includer)
        else:
            inclusions.append((includers.get(includer, includer), included))
    return inclusions


class Parser:
    def __init__(self, project: Project, host: Host, prelude: str) -> None:
        self._command_lines = CommandLines(project, host)
        self._lookups = Lookups((*project.recipe.include_dirs, *host.view.system_dirs), project.recipe.compile_flags)
        self.folder = entry_folder("parsed", (REQUIREMENT, self._command_lines.choices, prelude))
        self._precompiled, self._record = self.folder / "prelude.pch", self.folder / "record"
        self.prelude_path = self.folder / "prelude.hpp"
        self.lifted_macros = ""
        self.order = InstantiationOrder(lambda source: not errors_for_the_compiler(self.parse(source)))
        self.inclusions: Inclusions = []
        self.fingerprint = ""  # changes with any file that was read
        self._choice = 0
        self._mappings: WeakKeyDictionary[Unit, set[Mapping]] = WeakKeyDictionary()
        with locked(self.folder):
            if not self._reuse():
                self._precompile(prelude)
                self.root = self.parse_to_keep("", with_library=True)
        # The full parse, and an inherited preset's units, leave much free memory that other threads would not reuse.
        release_free_memory()

    @property
    def epilogue(self) -> str:
        """What every question reads after the prelude."""
        return self.lifted_macros + self.order.code

    @property
    def passes_for_the_compiler(self) -> bool:
        """Whether the headers saw the compiler's predefined macros and no others."""
        return self._choice == 0

    def parse(self, source: str) -> Unit:
        """The unit's cursor lists only what `source` declares."""
        return self._parse(source, with_library=False, suggest=False)

    def parse_to_keep(self, source: str, *, suggest: bool = False, with_library: bool = False) -> Unit:
        """For a unit that may live long."""
        if self._precompiled.stat().st_size < _BYTES_WORTH_PAGING_OUT:
            return self._parse(source, with_library=with_library, suggest=suggest)
        self.page_out()
        before = read_only_mappings(self._precompiled)
        unit = self._parse(source, with_library=with_library, suggest=suggest)
        self._mappings[unit] = read_only_mappings(self._precompiled) - before
        return unit

    def page_out(self) -> None:
        """Each unit maps the precompiled header anew, and every mapping counts towards the process's resident size."""
        for unit in self._mappings:  # which this loop keeps alive, and so mapped
            for mapping in self._mappings[unit]:
                mapping.page_out()

    def _parse(self, source: str, *, with_library: bool, suggest: bool = False) -> Unit:
        spelling = ["-fspell-checking", "-fspell-checking-limit=50"] if suggest else ["-fno-spell-checking"]
        # The stamps have vouched for the headers already, and checking thousands of them again is slow.
        precompiled = ["-include-pch", str(self._precompiled), "-Xclang", "-fno-validate-pch"]
        index = cindex.Index.create(excludeDecls=not with_library)
        flags = [*self._command_lines.choices[self._choice], "-Wsystem-headers", *spelling, *precompiled]
        files = [(QUESTION_FILE, source), (_EPILOGUE_FILE, self.epilogue)]
        options = _KEEP_GOING | _ATTRIBUTED_TYPES
        return supervised(partial(index.parse, QUESTION_FILE, [*flags, "-include", _EPILOGUE_FILE], files, options))

    def _reuse(self) -> bool:
        record = recall(self._record)
        if not record or changed(record[-1]):
            return False
        self._adopt(*record)
        try:
            self.root = self.parse_to_keep("", with_library=True)
        except cindex.TranslationUnitLoadError:
            return False
        return True

    def _precompile(self, prelude: str) -> None:
        discard(self._record)
        discard(self._precompiled)
        overwrite(self.prelude_path, prelude.encode())
        flags = ["-xc++-header", "-fpch-instantiate-templates", "-fno-spell-checking"]
        started = time.time_ns()
        unit, choice = parse_file(self.prelude_path, self._command_lines, flags, _FOR_SERIALIZATION)
        inclusions = inclusions_of(unit, self._command_lines.wrappers)
        read = [Path(included) for _, included in inclusions]
        headers = watch([*read, *sorted(self._lookups.behind(read))])
        try:
            with tempfile.TemporaryFile(dir=self.folder) as room:  # libclang aborts the process if the disk fills up
                size = sum(seen[2] for seen in headers.values() if seen)
                os.posix_fallocate(room.fileno(), 0, _PRECOMPILED_BYTES_PER_BYTE * size + 1)
            unit.save(self._precompiled)
        except (OSError, cindex.TranslationUnitSaveError) as error:
            fix = "free some space there, or move the cache with BINDSMITH_CACHE_DIR"
            raise UserError(f"cannot write {self._precompiled}: {error}", fix=fix) from error
        watched = headers | watch(
            [self._precompiled, self.prelude_path, *self._command_lines.wrappers.glob("bindsmith_*")]
        )
        if untouched_since(started, headers):
            store(self._record, (choice, inclusions, watched))
        self._adopt(choice, inclusions, watched)

    def _adopt(self, choice: int, inclusions: Inclusions, watched: Watched) -> None:
        self._choice, self.inclusions, self.fingerprint = choice, inclusions, digest(watched)
