"""Names that stand for several, as in a shell."""

import glob
import re
from pathlib import Path

from bindsmith.paths import absolute


def is_glob(name: str) -> bool:
    return bool(re.search(r"[*?[{]", name))


def alternatives(name: str) -> list[str]:
    """`db_{open,close}` is two names. A template's argument may have braces of its own."""
    if "<" in name or not (braces := re.search(r"\{([^{}]*)\}", name)):
        return [name]
    head, tail = name[: braces.start()], name[braces.end() :]
    return [found for choice in braces[1].split(",") for found in alternatives(head + choice.strip() + tail)]


def matching(pattern: str, folder: Path) -> dict[Path, str]:
    """The files, each with its name from the folder: by alternative, and then in order of their names.

    Where links give a file several names, the shortest serves.
    """
    names = (
        name for each in alternatives(pattern) for name in sorted(glob.glob(each, root_dir=folder, recursive=True))
    )
    files = {path: name for name in names if (path := absolute(folder, name)).is_file()}
    shortest = {path.resolve(): path for path in sorted(files, key=lambda path: len(path.parts), reverse=True)}
    kept = set(shortest.values())
    return {path: name for path, name in files.items() if path in kept}


def searched_folders(pattern: str, folder: Path) -> set[Path]:
    """Those, present or not, in which a new entry could add a match."""
    found = {folder} if not Path(pattern).is_absolute() and is_glob(Path(pattern).parts[0]) else set()
    for parent in {parent for each in alternatives(pattern) for parent in Path(each).parents[:-1]}:
        names = glob.glob(f"{parent}/", root_dir=folder, recursive=True) if is_glob(str(parent)) else [str(parent)]
        found.update(absolute(folder, name) for name in names)
    return found
