"""A preset's generated files, from the cache if nothing that they came from has changed.

A hit imports neither clang, Jinja nor pydantic.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bindsmith.build.machine import Machine
from bindsmith.build.recipe import Recipe
from bindsmith.cache import remembered, watch
from bindsmith.emit.write import Folder
from bindsmith.errors import UserError
from bindsmith.output import Output
from bindsmith.preset.lookup import read_preset
from bindsmith.resources import shipped

LOOKUP_VARIABLES = ("PKG_CONFIG", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_SYSROOT_DIR")


@dataclass(frozen=True)
class Generated:
    output: Output
    recipe: Recipe
    cmake_project: str
    parents: tuple["Generated", ...]
    inputs: tuple[str, ...]  # every file, present or not, whose change could change this

    def family(self) -> list["Generated"]:
        """Each inherited module once, before those that inherit it, and then this one."""
        members = {member.output.module: member for parent in self.parents for member in parent.family()}
        return [*members.values(), self]

    def coverage(self) -> str:
        skipped = sum(bool(symbol.reason) for symbol in self.output.symbols)
        return f"{len(self.output.symbols) - skipped} declarations bound, {skipped} skipped"

    def sources_folder(self, out: Path) -> Folder:
        files = {name: text.encode() for name, text in self.output.files.items()}
        files["CMakeLists.txt"] = self.cmake_project.encode()
        runtime = shipped("runtime")
        files |= {f"runtime/{Path(file).relative_to(runtime)}": Path(file).read_bytes() for file in files_in(runtime)}
        return Folder(out / self.output.module, files, "bindsmith-files.txt")

    def stubs(self) -> dict[str, bytes]:
        stubs = {name: text.encode() for name, text in self.output.files.items() if name.endswith(".pyi")}
        return stubs | {"py.typed": b""}


def generate(preset: Path, machine: Machine, draft: bytes | None = None) -> Generated:
    """`draft` stands in for the preset's text, to try an edit before it is saved."""
    source = read_preset(preset) if draft is None else draft

    def compute() -> tuple[Generated, set[str]]:
        from bindsmith.regeneration import regenerate

        generated = regenerate(preset, source, machine)
        return generated, set(generated.inputs) - {str(preset)}

    compiler, variables = machine.compiler, [os.environ.get(name) for name in LOOKUP_VARIABLES]
    key = (preset, compiler.include_dirs, compiler.library_dirs, machine.python, machine.flags, variables)
    return remembered("output", (key, source, watch(own_files())), compute)


def generate_all(presets: Iterable[Path], machine: Machine) -> list[Generated]:
    """The presets' modules and those that they inherit, each once."""
    modules: dict[str, Generated] = {}
    for preset in presets:
        for member in generate(preset, machine).family():
            first, path = modules.setdefault(member.output.module, member).recipe.preset_path, member.recipe.preset_path
            if first != path:
                problem = f"the module `{member.output.module}` is also that of {first}"
                raise UserError(problem, where=str(path), fix="give one of them another `module`")
    return list(modules.values())


def files_in(folder: Path) -> list[str]:
    """Without compiled Python and editors' hidden files."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        found += [os.path.join(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)


def own_files() -> list[str]:
    """All of bindsmith that can affect its output."""
    folders = (Path(__file__).parent, shipped("templates"), shipped("runtime"), shipped("presets") / "containers")
    return [file for folder in folders for file in files_in(folder)]
