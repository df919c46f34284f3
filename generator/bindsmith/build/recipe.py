"""What compiling needs to know of a project. Unlike a project, it loads from the cache without pydantic."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Recipe:
    module: str
    version: str
    preset_path: Path
    include_dirs: tuple[Path, ...]
    compile_flags: tuple[str, ...]
    libraries: tuple[Path, ...]
    link_flags: tuple[str, ...]
    sources: tuple[Path, ...]
    additions: tuple[Path, ...]
    pybind11_dir: Path
    packages: Mapping[str, Path]
    imports: tuple[str, ...]
