"""A folder in the cache whose files are made again when, and only when, something that went into them has changed.

Ninja's own test, that an input is newer, would trust a damaged object and miss a header replaced by an older one.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bindsmith.build.ninja import Step, run_steps
from bindsmith.cache import Signature, cache_dir, changed, entry_folder, locked, recall, signature, store, watch
from bindsmith.errors import UserError
from bindsmith.toolchain.machine import Machine
from bindsmith.write import write_if_changed


@dataclass
class Workspace:
    folder: Path
    lock: int
    machine: Machine
    # Each output here was made by its command, from its files (itself included) as `seen` describes them.
    current: dict[str, tuple[str, frozenset[str]]] = field(default_factory=dict)
    seen: dict[str, Signature] = field(default_factory=dict)

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            write_if_changed(self.folder / name, text.encode(errors="surrogateescape"))

    def overlook(self, paths: Iterable[str], outputs: Iterable[str]) -> None:
        """Takes the change in these files as no reason to make these outputs again."""
        watched, spared = watch(paths), set(outputs)
        self._forget(watched.keys(), spared)
        self.seen |= watched
        self._save()

    def run(
        self, title: str, steps: Sequence[Step], job_bytes: int, explain: Callable[[Step, str], UserError]
    ) -> list[str]:
        """Returns the outputs that were made. `explain` is given a step that failed, and what it printed."""
        self._forget(changed(self.seen))
        due: dict[str, Step] = {}
        for step in steps:
            if self.current.get(step.output, ("",))[0] != step.line() or not due.keys().isdisjoint(step.after):
                due[step.output] = step
        if not due:
            return []
        self._forget(str(self.folder / output) for output in due)
        jobs = self.machine.jobs_for(job_bytes)
        outcome = run_steps(self.folder, title, list(due.values()), self.machine.launcher, jobs, self.lock)
        self._record({output: (due[output], read) for output, read in outcome.made.items()})
        if outcome.failed:
            raise explain(
                due[outcome.failed[0]], (self.folder / f"{outcome.failed[0]}.log").read_text(errors="replace")
            )
        if outcome.trouble:
            raise UserError(f"the build stopped: {outcome.trouble}", fix=f"check the free space in {self.folder}")
        return list(due)

    def inputs(self, outputs: Iterable[str] | None = None) -> list[str]:
        """The files, outside the cache, that the outputs were made from."""
        entries = self.current.values() if outputs is None else filter(None, map(self.current.get, outputs))
        cache = os.path.join(cache_dir(), "")
        return sorted(path for path in set().union(*(files for _, files in entries)) if not path.startswith(cache))

    def _forget(self, paths: Iterable[str], spared: Iterable[str] = ()) -> None:
        stale = set(paths)
        for output in self.current.keys() - set(spared):
            if not stale.isdisjoint(self.current[output][1]):
                del self.current[output]

    def _record(self, made: Mapping[str, tuple[Step, list[str]]]) -> None:
        known = {path: self.seen[path] for path in set().union(*(files for _, files in self.current.values()))}
        cache = os.path.join(cache_dir(), "")
        names: dict[str | Path, str] = {}  # one string for each file, however many outputs share it
        now: dict[str, Signature] = {}
        for output, (step, read) in made.items():
            written = (output, *read, *step.after, *step.reads)
            names |= {name: os.path.join(self.folder, name) for name in written if name not in names}
            files = frozenset(names[name] for name in written)
            now |= {path: signature(path) for path in files - now.keys()}
            self.current[output] = (step.line(), files)
        self.seen = now | known
        # A file that was saved during this command may have been read before or after.
        self._forget(
            path
            for path, seen in now.items()
            if not seen or (seen[1] >= self.machine.started and not path.startswith(cache))
        )
        self._save()

    def _save(self) -> None:
        store(self.folder / "record", (self.current, self.seen))


@contextmanager
def workspace(kind: str, key: object, machine: Machine) -> Iterator[Workspace]:
    folder = entry_folder(kind, (key, Path(__file__).read_bytes()))  # another version keeps another record
    with locked(folder) as lock:
        yield Workspace(folder, lock, machine, *(recall(folder / "record") or ()))
