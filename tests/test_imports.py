"""Imports run one way, including those inside functions and under TYPE_CHECKING."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1] / "generator"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def imported_by(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            for alias in node.names:
                yield name if (name := f"{node.module}.{alias.name}") in MODULES else node.module


def cycle_among(group_of):
    graph = defaultdict(set)
    for module in MODULES:
        graph[group_of(module)] |= {group_of(other) for other in imported_by(module) if other in MODULES}
    try:
        TopologicalSorter({group: others - {group} for group, others in graph.items()}).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_no_cycle_between_modules():
    assert cycle_among(lambda module: module) == []


def test_no_cycle_between_folders():
    assert cycle_among(lambda module: ".".join(module.split(".")[:2])) == []
