"""What generating a preset gives."""

from dataclasses import dataclass
from pathlib import Path

from bindsmith.output import Output
from bindsmith.paths import files_in
from bindsmith.preset.recipe import Recipe
from bindsmith.resources import shipped
from bindsmith.write import Folder


@dataclass(frozen=True)
class Generated:
    output: Output
    recipe: Recipe
    cmake_project: str
    fingerprint: str
    namesakes: tuple[str, ...]  # the library's functions that the compiler could take for the C library's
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
        files |= {file.removeprefix(f"{runtime.parent}/"): Path(file).read_bytes() for file in files_in(runtime)}
        return Folder(out / self.output.module, files, "bindsmith-files.txt")

    def stubs(self) -> dict[str, bytes]:
        stubs = {name: text.encode() for name, text in self.output.files.items() if name.endswith(".pyi")}
        return stubs | {"py.typed": b""}


def own_files() -> list[str]:
    """All of bindsmith that can affect its output."""
    folders = (Path(__file__).parents[1], shipped("templates"), shipped("runtime"), shipped("presets") / "containers")
    return [file for folder in folders for file in files_in(folder)]
