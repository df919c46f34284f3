"""Draws the headline figures as bars."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from harness import OURS, Row
from matplotlib.figure import Figure

PANELS = {
    "Box2D: compile and link": ("box2d", "Compile and link"),
    "Box2D: compiler memory": ("box2d", "Compiler memory"),
    "Box2D: module size": ("box2d", "Stripped size"),
    "Synthetic: compile and link": ("synthetic", "Compile and link"),
    "Box2D: import": ("box2d", "Import"),
    "A plain call, geometric mean": ("calls", "Plain calls without keywords"),
}


def draw(results: Mapping[str, Sequence[Row]], path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    figure.suptitle("Shorter is better", fontsize="medium")
    for place, (title, (suite, name)) in enumerate(PANELS.items(), 1):
        for row in (row for row in results.get(suite, ()) if row.name == name):
            axes = figure.add_subplot(2, 3, place, title=f"{title}, {row.unit}", xticks=[], frame_on=False)
            colors = ["#0b6fc2" if tool == OURS else "#a8b0b8" for tool in row.values]
            bars = axes.barh(list(row.values), list(row.values.values()), color=colors)
            axes.bar_label(bars, fmt=lambda value: f"{value:,.{int(value < 100)}f}", padding=3)
            axes.invert_yaxis()
            axes.margins(x=0.2)
            axes.tick_params(length=0)
    # The same results give the same bytes.
    with matplotlib.rc_context({"svg.hashsalt": OURS, "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
