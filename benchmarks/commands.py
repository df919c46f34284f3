"""How long each command keeps its user waiting, once the cache is warm."""

import shutil
from pathlib import Path

from harness import OURS, ROOT, Bench, Row
from tools import BINDSMITH, build_ours, generate_ours

NEW_TYPE = "std::vector<std::pair<int16_t, at::Tensor>>"


def measure(bench: Bench) -> list[Row]:
    folder = bench.folder("commands")
    shutil.copytree(ROOT / "presets", folder, dirs_exist_ok=True)
    box2d, torch = Path(shutil.copy(ROOT / "examples/box2d/box2d.yaml", folder)), folder / "torch.yaml"

    def best(name: str, limit: float | None, *arguments: str | Path) -> Row:
        seconds = min(bench.run(BINDSMITH, *arguments).wall for _ in range(bench.rounds))
        return Row(name, "ms", {OURS: 1000 * seconds}, limit=limit)

    rows = [best("`--help`", 150, "--help")]
    for title, preset in (("Box2D", box2d), ("`torch`", torch)):
        generate_ours(bench, preset)
        build_ours(bench, preset)
        rows += [
            best(f"{title}: `generate`, nothing changed", 1000, "generate", preset, "--out", folder / "generated"),
            best(f"{title}: `build`, nothing changed", 1000, "build", preset, "--out", folder),
            best(f"{title}: `check`", None, "check", preset, "--out", folder / "generated"),
            best(f"{title}: `explain`", None, "explain", preset),
        ]
    added = bench.run(BINDSMITH, "add", torch, NEW_TYPE)
    return [
        *rows,
        Row("`torch`: `add`", "s", {OURS: added.wall}),
        Row("`torch`: `add`, then `build`", "s", {OURS: (added + build_ours(bench, torch)).wall}, limit=15),
    ]
