"""Times imports and calls. Each round gives every tool a new process, in turn, and the best round counts."""

import json
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from harness import ENVIRONMENT

PYTHON = Path(sys.executable)
PROBE = Path(__file__).with_name("probe.py")
# Without the probe's own imports, which would pay in advance for what a module loads from the standard library.
IMPORT = "{before}\nimport time\nstart = time.perf_counter()\nimport {module}\nprint(time.perf_counter() - start)"
COUNT = """
import inspect, {module}
def count(scope):
    members = [getattr(scope, name) for name in list(vars(scope)) if not name.startswith("_")]
    classes = [member for member in members if inspect.isclass(member) and scope is {module}]
    return sum(callable(member) and not inspect.isclass(member) for member in members) + sum(map(count, classes))
print(count({module}))
"""


class Case(NamedTuple):
    setup: str
    statement: str


def time_cases(
    modules: Mapping[str, Path], setup: str, statements: Mapping[str, str], rounds: int, python: Path = PYTHON
) -> dict[str, dict[str, float]]:
    return time_each(modules, {name: Case(setup, statement) for name, statement in statements.items()}, rounds, python)


def time_each(
    modules: Mapping[str, Path], cases: Mapping[str, Case], rounds: int, python: Path = PYTHON, threads: int = 0
) -> dict[str, dict[str, float]]:
    """Nanoseconds by case and tool. A module is given as its folder and import name, and its names are in scope."""
    best: dict[str, dict[str, float]] = {name: {} for name in cases}
    for _ in range(rounds):
        for tool, module in modules.items():
            _move_in_memory(module)
            times = json.loads(
                _python(module, PROBE, module.name, str(threads), python=python, given=json.dumps(cases))
            )
            for name, nanoseconds in times.items():
                best[name][tool] = min(nanoseconds, best[name].get(tool, nanoseconds))
    return best


def time_in_threads(
    modules: Mapping[str, Path], cases: Mapping[str, Case], rounds: int, python: Path
) -> dict[str, dict[str, float]]:
    """How many times longer two threads take than one, if each does the same work."""
    one, two = (time_each(modules, cases, rounds, python, threads) for threads in (1, 2))
    return {name: {tool: two[name][tool] / one[name][tool] for tool in modules} for name in cases}


def time_imports(modules: Mapping[str, Path], rounds: int, before: str = "") -> dict[str, float]:
    """In milliseconds."""
    times: dict[str, list[float]] = {tool: [] for tool in modules}
    for _ in range(rounds):
        for tool, module in modules.items():
            times[tool].append(float(_python(module, "-c", IMPORT.format(before=before, module=module.name))))
    return {tool: 1000 * min(seconds) for tool, seconds in times.items()}


def binaries_of(module: Path) -> list[Path]:
    """SWIG's has an underscore before its name. An installed package has none here."""
    return [path for name in (module.name, f"_{module.name}") for path in module.parent.glob(f"{name}.*so")]


def count_functions(module: Path) -> float:
    """The names of public functions and methods."""
    return float(_python(module, "-c", COUNT.format(module=module.name)))


def _move_in_memory(module: Path) -> None:
    """Where a file's pages happen to lie can slow a call by half, for as long as they stay there."""
    for binary in binaries_of(module):
        Path(shutil.copy(binary, binary.with_suffix(".copy"))).replace(binary)


def _python(module: Path, *arguments: str | Path, python: Path = PYTHON, given: str = "") -> str:
    return subprocess.check_output([python, *arguments], cwd=module.parent, env=ENVIRONMENT, input=given, text=True)
