"""Locates headers, and spells each so that generated code names no folder of this machine."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bindsmith.errors import UserError
from bindsmith.paths import absolute


@dataclass
class IncludePath:
    own: list[Path]
    system: Sequence[Path]

    def find(self, name: str) -> Path | None:
        return next((path for folder in (*self.own, *self.system) if (path := absolute(folder, name)).is_file()), None)

    def locate(self, name: str, folder: Path, where: str) -> Path:
        if set(name) & set(">\n\r\0"):
            raise UserError(
                f"{name!r} cannot be included", where=where, fix="write the header's name alone, without <>"
            )
        if (beside := absolute(folder, name)).is_file():
            return beside
        if found := self.find(name):
            return found
        fix = "install its development package, or add its folder to `include_dirs` (paths start at the preset)"
        raise UserError(f"cannot find the header `{name}`", where=where, fix=fix)

    def spell(self, header: Path, written: str) -> str:
        """Adds a folder to the path if the header cannot be reached otherwise."""
        if not os.path.isabs(written) and ".." not in Path(written).parts and self.find(written) == header:
            return os.path.normpath(written)
        reachable = [folder for folder in header.parents if folder in self.own or folder in self.system]
        for folder in (*reachable, *header.parents):
            name = str(header.relative_to(folder))
            if (found := self.find(name)) is None:
                self.own.append(folder)
            if found in (None, header):
                return name
        raise UserError(f"{header} is hidden by another header of its name", fix="rename one of them")


def shadows(headers: Iterable[Path], search: Sequence[Path]) -> set[str]:
    """The absent files and folders whose appearance would hide one of the headers."""
    prefixes = [os.path.join(folder, "") for folder in search]
    listings: dict[str, set[str]] = {}
    absent = set()
    for header in map(os.path.normpath, headers):
        for position, prefix in enumerate(prefixes):
            if not header.startswith(prefix):
                continue
            parts = header.removeprefix(prefix).split("/")
            for path in prefixes[:position]:
                for part in parts:
                    if path not in listings:
                        listings[path] = set(os.listdir(path)) if os.path.isdir(path) else set()
                    if part not in listings[path]:
                        absent.add(path + part)
                        break
                    path += part + "/"
    return absent
