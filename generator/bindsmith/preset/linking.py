"""Gathers the link line of a preset and those that it inherits, and finds each library on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bindsmith.errors import UserError
from bindsmith.paths import absolute
from bindsmith.platform.libraries import is_archive
from bindsmith.platform.link_line import NO_WHOLE_ARCHIVE, WHOLE_ARCHIVE, Library


@dataclass(frozen=True)
class _Entry:
    item: str | Library
    folder: Path  # of the preset that names it
    where: str


@dataclass
class LinkLine:
    consulted: list[Path] = field(default_factory=list)
    whole_archives: set[Path] = field(default_factory=set)  # at first, those that the inherited modules hold
    _entries: list[_Entry] = field(default_factory=list)

    def add(self, items: Iterable[str | Library], folder: Path, where: str) -> None:
        self._entries += [_Entry(item, folder, where) for item in items]

    def locate(self, library_dirs: Sequence[Path], system_dirs: Sequence[Path]) -> tuple[str | Path, ...]:
        """Each library comes once: where it is first named, or else where it is named as a whole archive."""
        line: list[str | Path] = []
        is_whole = False
        for entry in self._entries:
            if isinstance(entry.item, str):
                line.append(entry.item)
                is_whole = {WHOLE_ARCHIVE: True, NO_WHOLE_ARCHIVE: False}.get(entry.item, is_whole)
            elif library := self._find(entry.item, (*library_dirs, entry.folder, *system_dirs), entry.where):
                if is_whole and is_archive(library) and library not in self.whole_archives:
                    line = [*(item for item in line if item != library), library]
                    self.whole_archives.add(library)
                elif library not in line:
                    # A second copy of a parent's whole archive would have variables of its own.
                    line.insert(0 if library in self.whole_archives else len(line), library)
        return tuple(line)

    def _find(self, library: Library, folders: Sequence[Path], where: str) -> Path | None:
        places = [absolute(folder, name) for folder in folders for name in library.file_names()]
        self.consulted += places
        found = next((place for place in places if place.is_file()), None)
        if not found and not library.is_optional:
            raise UserError(
                f"cannot find the library `{library.name}` ({' or '.join(library.file_names())})",
                where=where,
                fix="install its development package, or add its folder to `library_dirs` (paths start at the preset)",
            )
        return found
