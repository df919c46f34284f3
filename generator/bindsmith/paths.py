"""Makes paths absolute, and lists folders."""

import os
from pathlib import Path


def absolute(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(name)))


def files_in(folder: Path) -> list[str]:
    """Without compiled Python and editors' hidden files."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        found += [os.path.join(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)
