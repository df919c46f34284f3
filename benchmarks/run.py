"""Runs the benchmarks, merges their results into a JSON file, and rewrites docs/performance.md from it."""

import importlib
import json
import os
import platform
import re
import subprocess
import tempfile
import time
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import builds
import click
import report
from harness import Bench, Row

LIBRARIES = ("synthetic", "box2d", "tinyxml2")
SUITES = (
    *LIBRARIES,
    "calls",
    "c_calls",
    "arrays",
    "frees",
    "free_threaded",
    "scaling",
    "commands",
    "aten",
    "libtorch",
    "occt",
)
PACKAGES = ("swig", "nanobind", "pybind11", "litgen", "cffi", "torch")


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
@click.option("--seed", default=1, show_default=True, help="Of the synthetic library.")
@click.option("--classes", default=60, show_default=True, type=click.IntRange(1), help="In the synthetic library.")
@click.option("--rounds", default=7, show_default=True, type=click.IntRange(1), help="Of each timing by the clock.")
@click.option("--compiler", default="g++", show_default=True)
@click.option("--results", type=click.Path(dir_okay=False, path_type=Path), help="Save here, and leave the docs alone.")
@click.option("--work", type=click.Path(file_okay=False, path_type=Path), help="Keep the modules in a new folder here.")
def main(
    suites: tuple[str, ...],
    seed: int,
    classes: int,
    rounds: int,
    compiler: str,
    results: Path | None,
    work: Path | None,
) -> None:
    """Run SUITES, or all of them. Each replaces its own earlier results; one that fails does not stop the rest."""
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(tempfile.mkdtemp(dir=work) if work else scratch).resolve(), seed, classes, rounds, compiler)
        for suite in suites or SUITES:
            started = time.monotonic()
            try:
                rows = measure(bench, suite)
            except subprocess.CalledProcessError as error:
                click.echo(f"{suite}: {error}\n{error.output}", err=True)
                failed.append(suite)
                continue
            click.echo(f"\n{suite}, in {time.monotonic() - started:.0f} s\n\n{report.table(rows)}")
            save(results or report.RESULTS, suite, bench, rows)
    if not results:
        report.main()
    if failed:
        raise click.ClickException(f"could not run {', '.join(failed)}")


def measure(bench: Bench, suite: str) -> list[Row]:
    return builds.measure(bench, suite) if suite in LIBRARIES else importlib.import_module(suite).measure(bench)


def save(path: Path, suite: str, bench: Bench, rows: list[Row]) -> None:
    results = json.loads(path.read_text()) if path.exists() else {}
    results[suite] = {"setting": setting(bench), "rows": [asdict(row) for row in rows]}
    rounded = json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.5g}"))
    path.write_text(json.dumps(rounded, indent=1) + "\n")


def setting(bench: Bench) -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    compiler = subprocess.check_output([bench.compiler, "--version"], text=True).splitlines()[0]
    return (
        f"{processor[1] if processor else 'Unknown processor'} ({platform.machine()}), "
        f"{len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB; {compiler}; Python {platform.python_version()}; "
        f"{', '.join(f'{name} {version(name)}' for name in PACKAGES)}; "
        f"`--seed {bench.seed} --classes {bench.classes} --rounds {bench.rounds}`"
    )


if __name__ == "__main__":
    main()
