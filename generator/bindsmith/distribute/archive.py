"""Packs files as a wheel, and has auditwheel add the libraries that they need."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping
from importlib.metadata import files as installed_files
from pathlib import Path
from tempfile import TemporaryDirectory

from bindsmith.errors import UserError
from bindsmith.tools import ask, run

EARLIEST_ZIP_TIME = "315532800"
REINSTALL = "install bindsmith again"
REPAIR_FIXES = {
    "too-recent versioned symbols": "build with an older compiler and C library, as in a manylinux container",
    "ISA extensions": "build without -march, and link libraries that were built without it",
    "could not be located": "add the folder of that library to `library_dirs`",
}


def pack(files: Mapping[str, bytes]) -> tuple[str, bytes]:
    """The name and content of the wheel that the `.dist-info` among the files describes."""
    with TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        write_tree(tree, files)
        _run_tool("wheel", "pack", tree, "--dest-dir", scratch)
        (wheel,) = Path(scratch).glob("*.whl")
        return wheel.name, wheel.read_bytes()


def repair(files: Mapping[str, bytes], search: Iterable[Path], exclude: Iterable[str]) -> dict[str, bytes]:
    """The wheel's files with a manylinux tag, and with a renamed copy of each library that the tag does not promise.

    `search` has folders to find libraries in, and `exclude` the sonames of those that another wheel provides.
    """
    name, data = pack(files)
    patchelf = next(Path(file.locate()) for file in installed_files("patchelf") or () if file.name == "patchelf")
    with TemporaryDirectory() as scratch:
        wheel, out = Path(scratch, name), Path(scratch, "repaired")
        wheel.write_bytes(data)
        _run_tool(
            *("auditwheel", "repair", wheel, "--wheel-dir", out, "--zip-compression-level=0"),
            *(f"--exclude={soname}" for soname in exclude),
            AUDITWHEEL_LD_LIBRARY_PATH=os.pathsep.join(map(str, search)),
            PATH=os.pathsep.join([str(patchelf.parent), *os.get_exec_path()]),
        )
        tree = Path(scratch, "tree")
        shutil.unpack_archive(next(out.iterdir()), tree, "zip")
        # A compiler's own folder, or one from `link_flags`, stays in a module for which auditwheel bundles nothing.
        modules = [tree / path for path in files if path.endswith(".so")]
        shrink = ("--force-rpath", "--shrink-rpath", "--allowed-rpath-prefixes", "$ORIGIN")
        ask([patchelf, *shrink, *modules], fix=REINSTALL)
        return {str(path.relative_to(tree)): path.read_bytes() for path in tree.rglob("*") if path.is_file()}


def original_name(path: str) -> str | None:
    """What a library that auditwheel has bundled was called; None for any other file."""
    found = re.fullmatch(r"[^/]+\.libs/([^./]+)-[0-9a-f]{8}(\.[^/]+)", path)
    return found[1] + found[2] if found else None


def write_tree(root: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
        (root / name).chmod(0o644)


def _run_tool(tool: str | Path, *arguments: str | Path, **variables: str) -> None:
    epoch = os.environ.get("SOURCE_DATE_EPOCH", EARLIEST_ZIP_TIME)  # so that the same build gives the same wheel
    # With -m, a user's wheel.py in the current folder would be run instead.
    program = (
        f"import runpy, sys; sys.path[:] = filter(None, sys.path); runpy.run_module({tool!r}, run_name='__main__')"
    )
    command = [sys.executable, "-c", program, *arguments]
    result = run(command, fix=REINSTALL, SOURCE_DATE_EPOCH=epoch, **variables)
    if result.returncode:
        said = result.stderr.strip().rpartition("\n")[2].rpartition("rror: ")[2]
        fix = next((fix for cause, fix in REPAIR_FIXES.items() if cause in said), "")
        raise UserError(f"{tool} failed: {said}", fix=fix)
