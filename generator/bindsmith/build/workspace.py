"""A folder in the cache in which Ninja keeps a set of files up to date."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import ninja

from bindsmith.build.progress import progress_bar
from bindsmith.cache import Watched, cache_dir, changed, digest, locked, recall, signature, store, watch
from bindsmith.emit.write import write_if_changed
from bindsmith.errors import UserError

NINJA = os.path.join(ninja.BIN_DIR, "ninja")
RULES = """\
rule run
  command = $line >$out.log 2>&1
  description = $out
rule compile
  command = $line -MD -MF $out.d >$out.log 2>&1
  description = $out
  depfile = $out.d
  deps = gcc
"""


@dataclass(frozen=True)
class Step:
    output: str
    command: Sequence[str | Path]
    source: str = ""  # for a compilation, whose other inputs the compiler reports
    after: Sequence[str] = ()  # outputs of other steps
    reads: Sequence[Path] = ()  # files from elsewhere

    def statement(self) -> str:
        # What it reads goes into the command, which Ninja compares exactly; an input would have to be newer.
        line = f": {digest(watch(self.reads))}; {shlex.join(map(str, self.command))}"
        if "\n" in line:
            raise UserError(f"a path or option holds a line break: {line!r}", fix="remove it")
        rule, inputs = "compile" if self.source else "run", " ".join(map(_escape, self.after))
        return f"build {_escape(self.output)}: {rule} {inputs}\n  line = {line.replace('$', '$$')}\n"


@dataclass(frozen=True)
class Workspace:
    folder: Path
    lock: int

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            write_if_changed(self.folder / name, text.encode(errors="surrogateescape"))

    def run(self, title: str, steps: Sequence[Step], jobs: int, explain: Callable[[Step, str], UserError]) -> list[str]:
        """Returns the outputs that were made. `explain` is given a step that failed, and what it printed."""
        self.write({"build.ninja": RULES + "".join(step.statement() for step in steps)})
        self._discard_doubtful(steps)
        made, failed, said = [], [], []
        environment = {**os.environ, "NINJA_STATUS": "step %t ", "LC_ALL": "C"}
        command = [NINJA, f"-j{jobs}"]
        with (
            subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[self.lock],  # if we are killed, the next build waits for the compilers that still run
            ) as process,
            progress_bar(title) as advance,
        ):
            try:
                for line in map(os.fsdecode, process.stdout or ()):
                    if line.startswith("step "):
                        _, total, output = line.rstrip().split(" ", 2)
                        made.append(output)
                        advance(int(total))
                    elif line.startswith("FAILED: "):
                        failed.append(made.pop())
                    said.append(line)
            except BaseException:
                process.terminate()
                process.wait()
                raise
        if made:
            self._record(steps)
        for step in steps:
            if step.output in failed:
                raise explain(step, (self.folder / f"{step.output}.log").read_text(errors="replace"))
        if process.returncode:
            raise UserError(f"Ninja failed: {''.join(said[-3:]).strip()}", fix=f"check the space in {self.folder}")
        return made

    def inputs(self) -> list[str]:
        """Every file that the compiler has read."""
        listing = subprocess.run([NINJA, "-t", "deps"], cwd=self.folder, capture_output=True).stdout
        names = {os.fsdecode(line[4:]) for line in set(listing.splitlines()) if line.startswith(b"    ")}
        return [os.path.join(self.folder, name) for name in names]

    def _record(self, steps: Sequence[Step]) -> None:
        outputs = watch(self.folder / step.output for step in steps)
        store(self.folder / "record", (outputs, watch(self.inputs())))

    def _discard_doubtful(self, steps: Sequence[Step]) -> None:
        """Ninja trusts an output that was damaged, and misses an input that was replaced by an older file."""
        record: tuple[Watched, Watched] = recall(self.folder / "record") or ({}, {})
        outputs, inputs = record
        built = max((seen[0] for seen in outputs.values() if seen), default=0)
        backdated = any((now := signature(path)) and now[0] <= built for path in changed(inputs))
        for step in steps:
            path = self.folder / step.output
            if backdated or signature(path) != outputs.get(str(path)):
                path.unlink(missing_ok=True)


@contextmanager
def workspace(kind: str, key: object) -> Iterator[Workspace]:
    folder = cache_dir() / kind / digest(key)
    with locked(folder) as lock:
        yield Workspace(folder, lock)


def _escape(path: str) -> str:
    return path.replace("$", "$$").replace(" ", "$ ").replace(":", "$:")
