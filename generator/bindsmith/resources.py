"""Finds the folders that ship inside the wheel."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["templates", "runtime", "presets"]) -> Path:
    """An installed package holds them; in a checkout they lie beside `generator/`."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder
