"""The compilations that a module needs."""

from collections.abc import Sequence

from bindsmith.build.failures import explain_failures
from bindsmith.build.ninja import Step
from bindsmith.build.runtime import COMMON_FLAGS
from bindsmith.build.workspace import workspace
from bindsmith.cache import digest
from bindsmith.generation.generated import Generated
from bindsmith.platform.linker import TYPE_INFO_BY_NAME, binding_flags
from bindsmith.resources import shipped
from bindsmith.toolchain.compiler import Compiler
from bindsmith.toolchain.flags import NO_LINK_TIME_OPTIMIZATION, include_flags
from bindsmith.toolchain.machine import Machine
from bindsmith.tools import words_of

PRELUDE = "prelude.hpp"
WITHOUT_PRELUDE = ("module.cpp", "pybind11_additions.cpp")
# Precompiling costs about as much as parsing the headers three times, and loading the result is not free either.
PRECOMPILE_FROM_UNITS = 3
PRECOMPILE_FROM_HEADER_PARSES = 2400
# -O1 is chosen for a quick compile. Without these passes of GCC's it is a seventh quicker, and the code 2% larger.
PASSES_DROPPED_AT_O1 = (
    "if-conversion if-conversion2 ipa-profile ipa-pure-const ipa-reference ssa-backprop ssa-phiopt thread-jumps"
    " tree-bit-ccp tree-dominator-opts tree-phiprop tree-pta tree-reassoc tree-sink tree-slsr"
)


class Units:
    def __init__(self, generated: Generated, machine: Machine) -> None:
        self.output, self.recipe, self.machine = generated.output, generated.recipe, machine
        self.files = {name: text for name, text in self.output.files.items() if name.endswith((".cpp", ".hpp"))}
        self.files["module.cpp"] += _fingerprints(generated)
        # The slowest start first.
        self.names = sorted(
            (name for name in self.files if name.endswith(".cpp")),
            key=lambda name: (not name.startswith("pybind11_"), -len(self.files[name])),
        )
        folders = (*self.recipe.include_dirs, shipped("runtime") / "include", machine.python.include_dir)
        chosen = (*self.output.compile_flags, *self.recipe.compile_flags, *machine.flags.compile)
        self.compiler = [
            *(*machine.compiler.command, *COMMON_FLAGS, *binding_flags(machine.compiler.is_clang)),
            "-falign-functions=1",  # most thunks are shorter than their padding would be
            # A handler that is split off gets a row of its own in the unwinding tables.
            *([] if machine.compiler.is_clang else ["-fno-reorder-blocks-and-partition"]),
            *_without_builtins(generated.namesakes, machine.compiler),
            *_dropped_passes(chosen, machine.compiler),
            *chosen,
            NO_LINK_TIME_OPTIMIZATION,
            *include_flags(folders, self.recipe.include_options),
        ]

    def steps(self) -> list[Step]:
        """Precompiles the prelude first, where that pays."""
        with_pybind11 = [*self.compiler, f"-I{self.recipe.pybind11_dir}", TYPE_INFO_BY_NAME]
        sharing = [name for name in self.names if name not in WITHOUT_PRELUDE]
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

    def _precompile(self) -> tuple[list[str], list[str]]:
        """Returns the option that uses it, and the headers in it."""
        compiler, prelude = self.machine.compiler, self.files[PRELUDE]
        output = f"{PRELUDE}.gch"  # both compilers look for this beside a header that -include names
        eager = ["-fpch-instantiate-templates"] if compiler.is_clang else []
        unhurried = _collecting_from(700_000, compiler)
        with workspace("prelude", (prelude, self.compiler, compiler.identity), self.machine) as space:
            space.write({PRELUDE: f"#ifndef BINDSMITH_PRECOMPILED\n#define BINDSMITH_PRECOMPILED\n{prelude}\n#endif\n"})
            step = Step(
                output, [*self.compiler, *eager, *unhurried, "-x", "c++-header", "-c", PRELUDE, "-o", output], PRELUDE
            )
            space.run("headers", [step], 1, explain_failures)
        self.files[PRELUDE] = f'#include "{space.folder / PRELUDE}"\n'
        return ["-include", str(space.folder / PRELUDE), *_collecting_from(1_100_000, compiler)], space.inputs()


def _collecting_from(kilobytes: int, compiler: Compiler) -> list[str]:
    """Nearly all of a precompiled header stays live, so each of g++'s collections takes long and frees little."""
    return [] if compiler.is_clang else [f"--param=ggc-min-heapsize={kilobytes}"]


def _dropped_passes(flags: Sequence[str], compiler: Compiler) -> list[str]:
    levels = [flag for flag in flags if flag.startswith("-O")]
    if compiler.is_clang or levels[-1:] != ["-O1"]:
        return []
    return [f"-fno-{name}" for name in (*PASSES_DROPPED_AT_O1.split(), *["ipa-modref"] * (compiler.version >= 11))]


def _without_builtins(names: Sequence[str], compiler: Compiler) -> list[str]:
    if names and compiler.is_clang:  # whose optimiser knows more of the C library than its -fno-builtin-NAME does
        return ["-fno-builtin"]
    return [f"-fno-builtin-{name}" for name in names]


def _fingerprints(generated: Generated) -> str:
    """For the runtime. Were they in the generated sources, `check` would report any edit of a header."""
    members = [generated, *generated.family()[:-1]]
    words = "".join(f'"{member.recipe.module}", "{member.fingerprint}", ' for member in members)
    return f'extern "C" const char *const bindsmith_fingerprints[] = {{{words}nullptr}};\n'
