"""The compilations that a module needs."""

import os
import re
from pathlib import Path

from bindsmith.build.diagnose import explain_failure
from bindsmith.build.ninja import Step
from bindsmith.build.runtime import COMMON_FLAGS
from bindsmith.build.workspace import Workspace, workspace
from bindsmith.cache import Signature, changed, digest, recall, signature, store
from bindsmith.generation.generated import Generated
from bindsmith.resources import shipped
from bindsmith.toolchain.flags import include_flags
from bindsmith.toolchain.machine import Machine
from bindsmith.tools import words_of

PRELUDE = "prelude.hpp"
# Precompiling costs about as much as parsing the headers three times, and loading the result is not free either.
PRECOMPILE_FROM_UNITS = 3
PRECOMPILE_FROM_HEADER_PARSES = 2400


class Units:
    def __init__(self, generated: Generated, machine: Machine) -> None:
        self.output, self.recipe, self.machine = generated.output, generated.recipe, machine
        self.files = {name: text for name, text in self.output.files.items() if name.endswith((".cpp", ".hpp"))}
        # The slowest start first.
        self.names = sorted(
            (name for name in self.files if name.endswith(".cpp")),
            key=lambda name: (not name.startswith("pybind11_"), -len(self.files[name])),
        )
        # The library's variables stay visible, so that a header's `static` is one object in the library and in here;
        # but not unique, or unrelated modules would share the variables that they name alike.
        visibility = ["-fvisibility-inlines-hidden", "-fno-semantic-interposition"]
        visibility += [] if machine.compiler.is_clang else ["-fno-gnu-unique"]
        compact = ["-falign-functions=1"]  # most thunks are shorter than their padding would be
        folders = (*self.recipe.include_dirs, shipped("runtime") / "include", machine.python.include_dir)
        self.compiler = [
            *(*machine.compiler.command, *COMMON_FLAGS, *visibility, *compact),
            *(*self.recipe.compile_flags, *machine.flags.compile, *include_flags(folders, self.recipe.include_options)),
        ]

    def steps(self) -> list[Step]:
        """Precompiles the prelude first, where that pays."""
        with_pybind11 = [*self.compiler, f"-I{self.recipe.pybind11_dir}"]
        sharing = [name for name in self.names if re.match(rf'(\s*//.*\n)*\s*#include "{PRELUDE}"', self.files[name])]
        parses = len(sharing) * len(self.output.inputs)
        pays = len(sharing) >= PRECOMPILE_FROM_UNITS and parses >= PRECOMPILE_FROM_HEADER_PARSES
        option, headers = self._precompile() if pays else ([], [])
        steps = []
        for name in self.names:
            command = with_pybind11 if name.startswith("pybind11_") else self.compiler
            prelude, reads = (option, headers) if name in sharing else ([], [])
            steps.append(Step(f"{name}.o", [*command, *prelude, "-c", name, "-o", f"{name}.o"], name, reads=reads))
        for source in (*self.recipe.additions, *self.recipe.sources):
            command = with_pybind11 if source in self.recipe.additions else self.compiler
            if source.suffix == ".c":
                command = [*(word for word in command if not word.startswith("-std=")), *words_of("CFLAGS"), "-x", "c"]
            name = f"source_{digest(source)}.o"
            steps.append(Step(name, [*command, "-c", source, "-o", name], str(source)))
        return steps

    def spare_unaffected(self, space: Workspace) -> None:
        """Keeps the generated units' objects if all that the user's headers did was to gain functions."""
        copies: dict[str, tuple[Signature, str]] = recall(space.folder / "headers") or {}
        installed = tuple(map(str, (*self.recipe.packages.values(), *self.machine.compiler.include_dirs)))
        own = tuple(str(folder) for folder in self.recipe.include_dirs if not str(folder).startswith(installed))
        now = {path: signature(path) for path in map(str, self.output.inputs) if path.startswith(own)}
        if now == {path: seen for path, (seen, _) in copies.items()}:
            return
        texts = {path: (seen, _text(path)) for path, seen in now.items()}
        objects = [f"{name}.o" for name in self.names]
        inputs = space.inputs(objects)
        edited = changed({path: space.seen[path] for path in inputs})
        if len(edited) == 1 and (header := edited[0]) in texts and copies.get(header, (None,))[0] == space.seen[header]:
            from bindsmith.build.header_edits import only_gained_functions

            symbols = [symbol for symbol in self.output.symbols if header.endswith(os.sep + symbol.header)]
            defines = "".join(
                f"#define {word[2:].replace('=', ' ', 1)}\n" for word in self.compiler if word[:2] == "-D"
            )
            others = [defines, *(_text(path) for path in inputs if path != header)]
            gained = only_gained_functions(copies[header][1], texts[header][1], symbols, others)
            if gained and signature(header) == now[header]:
                space.overlook(edited, objects)
        store(space.folder / "headers", texts)

    def _precompile(self) -> tuple[list[str], list[str]]:
        """Returns the option that uses it, and the headers in it."""
        compiler, prelude = self.machine.compiler, self.files[PRELUDE]
        output = f"{PRELUDE}.gch"  # both compilers look for this beside a header that -include names
        eager = ["-fpch-instantiate-templates"] if compiler.is_clang else []
        # Nearly all of a precompiled header stays live, so g++'s early collections cost a tenth and free little.
        unhurried = [] if compiler.is_clang else ["--param=ggc-min-heapsize=700000"]
        with workspace("prelude", (prelude, self.compiler, compiler.identity), self.machine) as space:
            space.write({PRELUDE: f"#ifndef BINDSMITH_PRECOMPILED\n#define BINDSMITH_PRECOMPILED\n{prelude}\n#endif\n"})
            step = Step(
                output, [*self.compiler, *eager, *unhurried, "-x", "c++-header", "-c", PRELUDE, "-o", output], PRELUDE
            )
            space.run("headers", [step], 1, explain_failure)
        self.files[PRELUDE] = f'#include "{space.folder / PRELUDE}"\n'
        return ["-include", str(space.folder / PRELUDE), *unhurried], space.inputs()


def _text(path: str) -> str:
    return Path(path).read_bytes().decode("latin-1")
