"""Runs steps in parallel through Ninja, and learns from it which files each compilation read."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bindsmith import interrupts
from bindsmith.errors import UserError
from bindsmith.progress import progress_bar

RULES = """\
rule run
  command = $line >$out.log 2>&1
  description = $out
rule compile
  command = $launcher $line -MD -MF $out.d >$out.log 2>&1
  description = $out
  depfile = $out.d
  deps = gcc
"""


@dataclass(frozen=True)
class Step:
    output: str
    command: Sequence[str | Path]
    source: str = ""  # for a compilation, whose inputs the compiler reports
    after: Sequence[str] = ()  # outputs of other steps
    reads: Sequence[str | Path] = ()  # any other input

    def line(self) -> str:
        return shlex.join(map(str, self.command))


@dataclass(frozen=True)
class Outcome:
    made: dict[str, list[str]]  # by output, the files that the compiler reported
    failed: list[str]
    trouble: str  # what Ninja said last, if it did not finish


def run_steps(
    folder: Path, title: str, steps: Sequence[Step], launcher: Sequence[str], jobs: int, lock: int
) -> Outcome:
    """Runs every one of them. If we are killed, the compilers that still run go on holding `lock`."""
    import ninja

    program = os.path.join(ninja.BIN_DIR, "ninja")
    for name in (".ninja_log", ".ninja_deps", *(step.output for step in steps)):
        (folder / name).unlink(missing_ok=True)
    variables = f"launcher = {shlex.join(launcher).replace('$', '$$')}\n"
    (folder / "build.ninja").write_bytes(os.fsencode(variables + RULES + "".join(map(_statement, steps))))
    environment = {**os.environ, "NINJA_STATUS": "step ", "LC_ALL": "C"}
    made: dict[str, list[str]] = {}
    failed, line = [], ""
    with (
        interrupts.unwinding(),
        progress_bar(title, len(steps)) as advance,
        subprocess.Popen(
            [program, f"-j{jobs}"],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[lock],
        ) as process,
    ):
        try:
            for line in map(os.fsdecode, process.stdout or ()):
                if line.startswith("step "):  # off a terminal, Ninja names a step when it has ended
                    made[line.removeprefix("step ").rstrip()] = []
                    advance()
                elif line.startswith("FAILED: "):
                    failed.append(made.popitem()[0])
        except BaseException:
            process.terminate()
            process.wait()
            raise
    listing = subprocess.run([program, "-t", "deps"], cwd=folder, capture_output=True).stdout
    for block in os.fsdecode(listing).split("\n\n"):
        head, *inputs = block.split("\n    ")
        if (output := head.partition(": #deps")[0]) in made:
            made[output] = inputs
    return Outcome(made, failed, line.strip() or "it was killed" if process.returncode else "")


def _statement(step: Step) -> str:
    if "\n" in (line := step.line()):
        raise UserError(f"a path or option holds a line break: {line!r}", fix="remove it")
    rule, inputs = "compile" if step.source else "run", " ".join(map(_escape, step.after))
    return f"build {_escape(step.output)}: {rule} {inputs}\n  line = {line.replace('$', '$$')}\n"


def _escape(path: str) -> str:
    return path.replace("$", "$$").replace(" ", "$ ").replace(":", "$:")
