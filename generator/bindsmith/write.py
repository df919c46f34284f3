"""Brings a folder up to date: only what changed is written, all at once, and only our own files are removed."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bindsmith import interrupts
from bindsmith.cache import locked
from bindsmith.errors import UserError

STAGING = ".bindsmith-staging"


@dataclass(frozen=True)
class Folder:
    """The files that bindsmith owns in one folder, which may hold other people's too."""

    path: Path
    files: Mapping[str, bytes]
    listing: str  # the file that names the others, so that a later run knows which are its own

    def listed(self) -> set[str]:
        return set(filter(self._holds, self._claimed()))

    def outdated(self) -> dict[str, bytes]:
        wanted = {**self.files, self.listing: _listing(set(self.files))}
        return {name: data for name, data in wanted.items() if read(self.path / name) != data}

    def stale(self) -> list[str]:
        dropped = filter(self._holds, self._claimed() - set(self.files))
        return sorted(name for name in dropped if (self.path / name).is_file())

    def refuse_to_overwrite_others(self) -> None:
        ours = self._claimed() | {self.listing}
        for name in self.outdated():
            if not self._holds(name) or (name not in ours and (self.path / name).exists()):
                raise UserError(
                    f"{self.path / name} is in the way, and bindsmith did not write it",
                    fix="move it, or choose another folder with --out",
                )

    def _claimed(self) -> set[str]:
        """What the listing says, which anyone may have edited."""
        return set((read(self.path / self.listing) or b"").decode(errors="replace").splitlines()) - {""}

    def _holds(self, name: str) -> bool:
        """False for what lies outside the folder, or behind a symbolic link."""
        return "\0" not in name and (
            not PurePosixPath(name).is_absolute() and (self.path / name).resolve() == self.path.resolve() / name
        )


def read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def write_if_changed(path: Path, data: bytes) -> None:
    """For scratch files that are rewritten before each use."""
    if read(path) != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def publish(root: Path, folders: list[Folder], loose: Mapping[Path, bytes]) -> list[Path]:
    """Updates folders and single files below `root`, and returns what was written or removed."""
    with locked(root):
        for folder in folders:
            folder.refuse_to_overwrite_others()
        stale = [folder.path / name for folder in folders for name in folder.stale()]
        updates = {folder.path / name: data for folder in folders for name, data in folder.outdated().items()}
        updates |= {path: data for path, data in loose.items() if read(path) != data}
        # Old and new files are both listed until the end, so that a run after a kill still knows all its own.
        interim = {
            folder.path / folder.listing: _listing(folder.listed() | set(folder.files))
            for folder in folders
            if folder.path / folder.listing in updates
        }
        with interrupts.postponed(), _staging(root) as staging:
            first, second = _stage(staging / "interim", interim), _stage(staging / "final", updates)
            _move(first)
            for path in stale:
                path.unlink()
            _move(second)
        for path in stale:
            with suppress(OSError):  # the folder is not empty
                path.parent.rmdir()
    return [*updates, *stale]


def _listing(names: set[str]) -> bytes:
    return "".join(f"{name}\n" for name in sorted(names)).encode()


def _stage(prefix: Path, files: Mapping[Path, bytes]) -> dict[Path, Path]:
    moves = {}
    for number, (target, data) in enumerate(files.items()):
        staged = prefix.with_suffix(f".{number}")
        staged.parent.mkdir(exist_ok=True)
        staged.write_bytes(data)
        if target.exists():
            shutil.copymode(target, staged)
        moves[staged] = target
    return moves


def _move(moves: Mapping[Path, Path]) -> None:
    for target in moves.values():
        target.parent.mkdir(parents=True, exist_ok=True)
    for staged, target in moves.items():
        os.replace(staged, target)


@contextmanager
def _staging(root: Path) -> Iterator[Path]:
    try:
        yield root / STAGING
    finally:
        shutil.rmtree(root / STAGING, ignore_errors=True)
