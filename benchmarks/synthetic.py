"""A seeded library of small classes and functions with random signatures."""

import random
from collections.abc import Sequence
from pathlib import Path

SCALARS = ["int", "long", "double", "float", "bool"]
METHODS_A_CLASS = 10
FUNCTIONS_A_CLASS = 10 / 3


def write_library(folder: Path, seed: int, classes: int) -> Path:
    """Writes synthetic.hpp, and returns its preset."""
    chance = random.Random(seed)
    names = [f"C{index}" for index in range(classes)]
    lines = ["#pragma once"]
    for index, name in enumerate(names):
        lines += [f"struct {name} {{", "  double x;", "  double y;", f"  {name}(double x, double y) : x(x), y(y) {{}}"]
        for method in range(METHODS_A_CLASS):
            types = chance.choices(SCALARS + names[max(0, index - 5) : index], k=chance.randint(0, 3))
            result = chance.choice([*SCALARS, name])
            lines.append(f"  {result} m{method}({_parameters(types)}) const {_body(result, types, 'x')}")
        lines.append("};")
    for index in range(round(classes * FUNCTIONS_A_CLASS)):
        types, result = chance.choices(SCALARS + names, k=chance.randint(1, 4)), chance.choice(SCALARS)
        lines.append(f"inline {result} f{index}({_parameters(types)}) {_body(result, types, '1')}")
    (folder / "synthetic.hpp").write_text("\n".join(lines) + "\n")
    preset = folder / "synthetic.yaml"
    preset.write_text("module: synthetic\nheaders: [synthetic.hpp]\n")
    return preset


def _parameters(types: Sequence[str]) -> str:
    return ", ".join(f"{kind} a{i}" if kind in SCALARS else f"const {kind} &a{i}" for i, kind in enumerate(types))


def _body(result: str, types: Sequence[str], first: str) -> str:
    total = " + ".join([first, *(f"a{i}" if kind in SCALARS else f"a{i}.x" for i, kind in enumerate(types))])
    return f"{{ return {result}({total}{'' if result in SCALARS else ', y'}); }}"
