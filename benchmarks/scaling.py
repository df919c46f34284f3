"""How each stage grows when the synthetic library has ten times the declarations."""

from harness import OURS, Bench, Row
from synthetic import write_library
from tools import stages_of_ours

FACTOR, MOST_GROWTH = 10, 11


def measure(bench: Bench) -> list[Row]:
    small, large = (
        stages_of_ours(bench, write_library(bench.folder("scaling"), bench.seed, classes))
        for classes in (bench.classes, FACTOR * bench.classes)
    )
    rows = []
    for stage, before, after in zip(("Generate", "Compile and link"), small, large, strict=True):
        time = f"{stage}: from {before.cpu:.1f} to {after.cpu:.1f} CPU s"
        memory = f"{stage}: from {before.memory:.0f} to {after.memory:.0f} MiB"
        rows += [
            Row(time, "times", {OURS: after.cpu / before.cpu}, limit=MOST_GROWTH),
            Row(memory, "times", {OURS: after.memory / before.memory}, limit=MOST_GROWTH),
        ]
    return rows
