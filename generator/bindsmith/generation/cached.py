"""A preset's generated files, from the cache if nothing that they came from has changed.

A hit imports neither clang, Jinja nor pydantic.
"""

import gc
import os
from collections.abc import Iterable
from pathlib import Path

from bindsmith.cache import remembered, watch
from bindsmith.errors import UserError
from bindsmith.generation.generated import Generated, own_files
from bindsmith.preset.lookup import read_preset
from bindsmith.toolchain.machine import Machine

LOOKUP_VARIABLES = ("PKG_CONFIG", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_SYSROOT_DIR")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def collect_rarely() -> None:
    """Nearly all that generation imports, makes or loads from the cache lives to the end."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def generate(preset: Path, machine: Machine, draft: bytes | None = None) -> Generated:
    """`draft` stands in for the preset's text, to try an edit before it is saved."""
    collect_rarely()
    source = read_preset(preset) if draft is None else draft

    def compute() -> tuple[Generated, set[str]]:
        from bindsmith.generation.fresh import regenerate

        generated = regenerate(preset, source, machine, lambda parent: generate(parent, machine))
        return generated, set(generated.inputs) - {str(preset)}

    compiler, variables = machine.compiler, [os.environ.get(name) for name in LOOKUP_VARIABLES]
    key = (preset, compiler, machine.python, machine.flags, variables)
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
