"""Reads from compile_commands.json how a library is compiled."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bindsmith.errors import UserError
from bindsmith.paths import absolute
from bindsmith.toolchain.flags import Flags


@dataclass(frozen=True)
class Compilation:
    file: Path
    flags: Flags
    target: str  # the folder in which CMake or Meson keeps the objects of one library or program

    def text(self) -> str:
        return self.file.read_text(errors="replace") if self.file.is_file() else ""


def library_compilations(database: Path, headers: Sequence[Path]) -> list[Compilation]:
    """Those of the target that the headers belong to, with the one that is closest to them first."""
    stems = {header.stem for header in headers}
    names = "|".join(re.escape(header.name) for header in headers)

    def remoteness(entry: Compilation) -> tuple[bool, bool, bool]:
        included = re.search(rf'#\s*include\s*[<"](.*/)?({names})[>"]', entry.text())
        return entry.file.stem not in stems, not included, is_program(entry.file)

    entries = sorted(_read(database), key=remoteness)
    return [entry for entry in entries if entry.target == entries[0].target]


def is_program(source: Path) -> bool:
    """Or part of one, such as a test."""
    if re.search(r"(^|_)(tests?|examples?|bench(marks?)?)(_|$)", f"{source.parent.name}_{source.stem}"):
        return True
    return not source.is_file() or defines_main(source)


def defines_main(source: Path) -> bool:
    return re.search(rb"\bint\s+main\s*\(", source.read_bytes()) is not None


def _read(database: Path) -> list[Compilation]:
    entries = []
    try:
        for entry in json.loads(database.read_bytes()):
            folder = absolute(database.parent.absolute(), entry["directory"])
            words = entry.get("arguments") or shlex.split(entry["command"])
            target = re.search(r"[^/\s]+\.(dir|p)/", " ".join(words[words.index("-o") :][:2]) if "-o" in words else "")
            flags = Flags.parse(words[1:], (), folder)
            entries.append(Compilation(absolute(folder, entry["file"]), flags, target[0] if target else ""))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        fix = "write it again, as with cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        where = f"{database}:{getattr(error, 'lineno', 1)}"
        raise UserError(f"this is not a compilation database: {error!r}", where=where, fix=fix) from None
    return entries
