"""What it costs to make, store and import the bindings of one library, with each tool."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tools
from harness import INPUTS, OURS, ROOT, Bench, Row, Usage
from synthetic import write_library
from timing import binaries_of, count_functions, time_imports

PEERS = ("SWIG", "nanobind", "pybind11")
BEST = dict.fromkeys(PEERS, 1.0)


def measure(bench: Bench, library: str) -> list[Row]:
    folder = bench.folder(library)
    if library == "synthetic":
        preset, linked = write_library(folder, bench.seed, bench.classes), []
    else:
        preset, linked = Path(shutil.copy(ROOT / f"examples/{library}/{library}.yaml", folder)), [library]
    modules = {OURS: folder / library} | {peer: folder / f"{library}_{peer.lower()}" for peer in PEERS}

    def stages_of(peer: str) -> tuple[Usage, Usage]:
        source = modules[peer].with_suffix(".cpp")
        if peer == "SWIG":
            shutil.copy(INPUTS / f"{library}.i", source.with_suffix(".i"))
            generated = tools.generate_swig(bench, source.with_suffix(".i"))
            return generated, tools.build_peer(bench, peer, source.with_name(f"_{source.name}"), linked)
        return tools.generate_litgen(bench, peer, library, source), tools.build_peer(bench, peer, source, linked)

    _, nanobind_runtime = tools.nanobind_runtime(bench)
    stages = {OURS: tools.stages_of_ours(bench, preset)}
    with ThreadPoolExecutor(2) as pool:
        slowest_first = {peer: pool.submit(stages_of, peer) for peer in reversed(PEERS)}
    stages |= {peer: slowest_first[peer].result() for peer in PEERS}
    compiled = {tool: build.cpu for tool, (_, build) in stages.items()}
    both = {tool: (generate + build).cpu for tool, (generate, build) in stages.items()}
    sizes = {tool: binaries_of(module)[0].stat().st_size / 1000 for tool, module in modules.items()}
    rows = [
        Row("Function and method names bound", "", {tool: count_functions(path) for tool, path in modules.items()}),
        Row("Generate", "CPU s", {tool: generate.cpu for tool, (generate, _) in stages.items()}),
        Row("Compile and link", "CPU s", compiled, {"SWIG": 2, "nanobind": 8, "pybind11": 20}),
        Row("Generate, compile and link", "CPU s", both, {"SWIG": 1} if library == "box2d" else {}),
        Row("Compiler memory", "MiB", {tool: build.memory for tool, (_, build) in stages.items()}, BEST, limit=500),
        Row("Stripped size", "kB", sizes, BEST),
        Row("Import", "ms", time_imports(modules, 3 * bench.rounds), BEST),
    ]
    if library == "box2d":
        cold = bench.run(tools.BINDSMITH, "build", preset, "--out", folder, cache=bench.folder("empty")).cpu
        everything = both | {OURS: cold, "nanobind": both["nanobind"] + nanobind_runtime.cpu}
        alone = {OURS: cold, "nanobind": compiled["nanobind"]}
        rows += [
            Row("From an empty cache, runtimes included", "CPU s", everything),
            Row("The same, against nanobind's compile alone", "CPU s", alone, {"nanobind": 2}),
        ]
    return rows
