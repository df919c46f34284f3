"""Turns the name or path of a preset into its file."""

from pathlib import Path

from bindsmith.errors import UserError
from bindsmith.resources import shipped

MAX_BYTES = 1 << 20


def read_preset(path: Path) -> bytes:
    """No more of it than shows that it is too long."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def shipped_presets() -> list[str]:
    return sorted(path.stem for path in shipped("presets").glob("*.yaml"))


def candidates(name: str, folder: Path) -> list[Path]:
    return [folder / name, folder / f"{name}.yaml", shipped("presets") / f"{name}.yaml"]


def find_preset(name: str, *, beside: Path | None = None, where: str = "") -> Path:
    """`beside` is the preset that inherits it; without one, paths start in the current folder."""
    for path in candidates(name, beside.parent if beside else Path()):
        # A user's torch.yaml may inherit the shipped `torch`.
        if path.is_file() and not (path.resolve() == beside and name in shipped_presets()):
            return path.resolve()
    fix = f"give the path of a YAML file, or one of {', '.join(shipped_presets())}; `bindsmith init HEADER` writes one"
    raise UserError(f"there is no preset `{name}`", where=where, fix=fix)
