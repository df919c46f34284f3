"""The `aten` preset, from an empty cache: the runtime and the inherited `torch` module are part of its cost."""

from importlib.metadata import distribution

from harness import OURS, Bench, Row
from timing import time_cases, time_imports
from tools import BINDSMITH

SYNTAX_CHECKS = 40
SETUP = "import torch; x = torch.ones(1); pair = [x, x]"
CALLS = {
    "`add(x, x)`, one element": "add(x, x)",
    "`add(x, x, alpha=2)`": "add(x, x, alpha=2)",
    "`sum(x, [0], True)`": "sum(x, [0], True)",
    "`cat([x, x], 0)`": "cat(pair, 0)",
    "`zeros([2, 2])`": "zeros([2, 2])",
}


def measure(bench: Bench) -> list[Row]:
    folder, cache = bench.folder("aten"), bench.folder("empty")
    include = str(distribution("torch").locate_file("torch/include"))
    syntax = bench.run(bench.compiler, "-std=c++20", "-fsyntax-only", "-I", include, "-xc++", f"{include}/ATen/ATen.h")
    generate = bench.run(BINDSMITH, "generate", "aten", "--out", folder / "generated", cache=cache)
    build, *again = (bench.run(BINDSMITH, "build", "aten", "--out", folder, cache=cache) for _ in range(4))
    cold, module = generate + build, {OURS: folder / "aten_cpp"}
    rounds = max(1, bench.rounds // 2)  # each imports torch
    times = time_cases(module | {"torch": folder / "torch"}, SETUP, CALLS, rounds)
    checks = f"Both, against a syntax check of {syntax.cpu:.1f} CPU s"
    return [
        Row("Generate", "CPU s", {OURS: generate.cpu}),
        Row("Compile and link", "CPU s", {OURS: build.cpu}),
        Row(checks, "times", {OURS: cold.cpu / syntax.cpu}, limit=SYNTAX_CHECKS),
        Row("Both, by the clock", "s", {OURS: cold.wall}),
        Row("Largest process", "MiB", {OURS: cold.memory}, limit=2048),
        Row("`build`, nothing changed", "ms", {OURS: 1000 * min(usage.wall for usage in again)}, limit=1000),
        Row("Import, after `import torch`", "ms", time_imports(module, rounds, before="import torch"), limit=100),
        *(Row(name, "ns", times[name], {"torch": 1}) for name in CALLS),
    ]
