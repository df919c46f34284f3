"""What watching its frees costs a library's own code."""

import shutil

import tools
from harness import INPUTS, OURS, Bench, Row
from timing import time_cases

PRESET = "module: {module}\nheaders: [frees.hpp]\npkg_config: [jsoncpp]\nonly: [Table, build_and_drop]\n"
SETUP = "table = Table()\nheld = [table.row(index) for index in range({count})]"
UNWATCHED = "`watch_frees: false`"
GOALS = {0: {UNWATCHED: 1 / 1.1}, 100: {UNWATCHED: 1 / 1.1}, 100_000: {}}


def measure(bench: Bench) -> list[Row]:
    folder = bench.folder("frees")
    shutil.copy(INPUTS / "frees.hpp", folder)
    modules = {OURS: folder / "watched", UNWATCHED: folder / "unwatched"}
    for tool, module in modules.items():
        preset = module.with_suffix(".yaml")
        preset.write_text(PRESET.format(module=module.name) + f"watch_frees: {str(tool == OURS).lower()}\n")
        tools.build_ours(bench, preset)
    rows = []
    for count, goals in GOALS.items():
        name = f"jsoncpp builds and drops 1,000 rows, with {count:,} live references"
        times = time_cases(modules, SETUP.format(count=count), {name: "build_and_drop(1000)"}, bench.rounds)
        rows.append(Row(name, "ns", times[name], goals))
    return rows
