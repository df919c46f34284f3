"""A folder in the cache whose files are made again when, and only when, something that went into them has changed.

Ninja's own test, that an input is newer, would trust a damaged object and miss a header replaced by an older one.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bindsmith.build.ninja import Failure, Step, run_steps
from bindsmith.cache import (
    Signature,
    cache_dir,
    changed,
    entry_folder,
    locked,
    overwrite,
    recall,
    store,
    touched_since,
    watch,
)
from bindsmith.errors import UserError
from bindsmith.toolchain.flags import Flags
from bindsmith.toolchain.machine import Machine


@dataclass(frozen=True)
class Origin:
    command: str
    files: frozenset[str]  # the output itself, what was read, and where a header was looked for


@dataclass
class Workspace:
    folder: Path
    lock: int
    machine: Machine
    current: dict[str, Origin] = field(default_factory=dict)  # by output
    seen: dict[str, Signature] = field(default_factory=dict)  # their files, as they were then

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            overwrite(self.folder / name, text.encode(errors="surrogateescape"))

    def run(
        self, title: str, steps: Sequence[Step], job_bytes: int, explain: Callable[[Sequence[Failure]], UserError]
    ) -> list[str]:
        """Returns the outputs that were made."""
        self._forget(changed(self.seen))
        due: dict[str, Step] = {}
        for step in steps:
            origin = self.current.get(step.output)
            if not origin or origin.command != step.line() or not due.keys().isdisjoint(step.after):
                due[step.output] = step
        if not due:
            return []
        self._forget(str(self.folder / output) for output in due)
        jobs = self.machine.jobs_for(job_bytes)
        outcome = run_steps(self.folder, title, list(due.values()), self.machine.launcher, jobs, self.lock)
        self._record([(due[output], reported) for output, reported in outcome.made.items()])
        if outcome.failures:
            raise explain(outcome.failures)
        if outcome.trouble:
            raise UserError(f"the build stopped: {outcome.trouble}", fix=f"check the free space in {self.folder}")
        return list(due)

    def inputs(self) -> list[str]:
        """The files outside the cache, present or not, that the outputs depend on."""
        in_cache = os.path.join(cache_dir(), "")
        return sorted(path for path in self._files() if not path.startswith(in_cache))

    def _files(self) -> set[str]:
        return set().union(*(origin.files for origin in self.current.values()))

    def _forget(self, paths: Iterable[str]) -> None:
        stale = set(paths)
        self.current = {output: origin for output, origin in self.current.items() if stale.isdisjoint(origin.files)}

    def _record(self, made: Sequence[tuple[Step, list[str]]]) -> None:
        """Each step comes with the files that the compiler reported."""
        from bindsmith.toolchain.lookups import Lookups  # a build with nothing to do is spared the import

        known = {path: self.seen[path] for path in self._files()}
        located = cache(lambda name: os.path.join(self.folder, name))  # a shared string is stored once
        flags = Flags.parse((str(word) for step, _ in made if step.source for word in step.command), (), self.folder)
        lookups = Lookups([*flags.include_dirs, *self.machine.compiler.include_dirs], flags.defines)
        required: set[str] = set()
        for step, reported in made:
            read = set(map(located, reported))
            required |= {located(step.output), *read}
            others = map(located, (step.output, *step.after, *step.reads, *lookups.behind(read)))
            self.current[step.output] = Origin(step.line(), frozenset((*read, *others)))
        now = watch(self._files() - known.keys())
        self.seen = known | now
        # A file that was saved or removed during this command may have been read before or after.
        in_cache, started = os.path.join(cache_dir(), ""), self.machine.started
        self._forget(
            path
            for path, seen in now.items()
            if (touched_since(started, seen) and not path.startswith(in_cache)) or (not seen and path in required)
        )
        store(self.folder / "record", (self.current, self.seen))


@contextmanager
def workspace(kind: str, key: object, machine: Machine) -> Iterator[Workspace]:
    folder = entry_folder(kind, (key, Path(__file__).read_bytes()))  # another version may keep its record differently
    with locked(folder) as lock:
        yield Workspace(folder, lock, machine, *(recall(folder / "record") or ()))
