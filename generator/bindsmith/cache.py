"""The user's cache folder, and results that are kept there until a file that they came from changes."""

import fcntl
import hashlib
import os
import pickle
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Signature = tuple[int, int, int, int] | None  # modified, changed, size and inode; None for a file that is absent
Watched = Mapping[str, Signature]

DIGEST_LENGTH = 20
UNUSED_SECONDS_KEPT = 14 * 24 * 3600


def cache_dir() -> Path:
    if chosen := os.environ.get("BINDSMITH_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("bindsmith")


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:DIGEST_LENGTH]


def signature(path: str | Path) -> Signature:
    """No tool can set back the time of the last change. The inode tells apart two files written in one tick, as when a
    link moves from one to the other.
    """
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def watch(paths: Iterable[str | Path]) -> dict[str, Signature]:
    return {str(path): signature(path) for path in paths}


def changed(watched: Watched) -> list[str]:
    # Most of the paths are absent, and `access` tells that without the cost of an exception.
    return [path for path, seen in watched.items() if (signature(path) != seen if seen else os.access(path, os.F_OK))]


def touched_since(started: int, seen: Signature) -> bool:
    return seen is not None and seen[1] >= started


def untouched_since(started: int, watched: Watched) -> bool:
    """If not, a file may have been read as it was before."""
    return not any(touched_since(started, seen) for seen in watched.values())


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Makes the folder and waits for its other users. A child process that inherits the descriptor holds it too."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def entry_folder(kind: str, key: object) -> Path:
    """Marks an entry as used. Making a new one removes those of its kind that nothing has used for long."""
    folder = cache_dir() / kind / digest(key)
    if not folder.is_dir():
        for other in folder.parent.glob("[0-9a-f]" * DIGEST_LENGTH):
            if (seen := signature(other)) and time.time() - seen[0] / 1e9 > UNUSED_SECONDS_KEPT:
                shutil.rmtree(other, ignore_errors=True)
        for path in (folder.parent, folder):
            if not path.is_dir():
                with suppress(FileNotFoundError, IsADirectoryError):  # another process may have made it since
                    path.unlink()
        folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    return folder


def discard(path: Path) -> None:
    """Removes a file of the cache, or whatever has taken its place."""
    try:
        path.unlink(missing_ok=True)
    except IsADirectoryError:
        shutil.rmtree(path)


def overwrite(path: Path, data: bytes) -> None:
    """Writes a file of the cache, unless it holds the data already."""
    if _read(path) != data:
        _write(path, data)


def store(path: Path, value: object) -> None:
    data = pickle.dumps(value)
    _write(path, hashlib.sha256(data).digest(), data)


def _write(path: Path, *parts: bytes) -> None:
    discard(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(parts)  # joining them would copy what may be 100 MB


def recall(path: Path) -> Any:
    """None unless `store` wrote the whole file and nothing has damaged it since."""
    data = memoryview(_read(path) or b"")
    checksum, body = data[:32], data[32:]
    return pickle.loads(body) if checksum == hashlib.sha256(body).digest() else None


def remembered(kind: str, key: object, compute: Callable[[], tuple[T, Iterable[str | Path]]]) -> T:
    """`compute` gives the result and the files that it depends on, including those that must stay absent."""
    folder = entry_folder(kind, (key, signature(__file__)))
    with locked(folder):
        entry: tuple[Watched, bytes] | None = recall(folder / "result")
        if entry and not changed(entry[0]):
            kept: T = pickle.loads(entry[1])  # only now: a stale entry may name classes that have gone
            return kept
        started = time.time_ns()
        result, paths = compute()
        watched = watch(paths)
        if untouched_since(started, watched):
            store(folder / "result", (watched, pickle.dumps(result)))
        return result


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None
