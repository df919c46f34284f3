"""Finds the pieces of generated code that do not compile, or whose templates would not link."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bindsmith.cache import digest, recall, store, watch
from bindsmith.frontend.libclang import Error
from bindsmith.frontend.linkage import Linkage
from bindsmith.frontend.parser import QUESTION_FILE, Parser, errors_for_the_compiler
from bindsmith.platform.capacity import available_cores, available_memory
from bindsmith.progress import counted

if TYPE_CHECKING:
    from bindsmith.platform.workers import Workers

_INSTANTIATED = re.compile(r"in instantiation of [^']*'(.*)'")
_BATCH = 400  # probes in one parse, at least
# Each parse instantiates again all that its classes hold. Where that is much, fewer parses keep the time linear.
_REPEATS_PER_PROBE = 8
_BATCHES_WORTH_WORKERS = 4
_MOST_WORKERS, _BYTES_PER_WORKER = 8, 1 << 30  # each finds out for itself what links, so more would gain little
# Clang does not say who called an implicit member function, unless the caller is a template. This makes each thunk one.
_THUNKS_AS_TEMPLATES = """\
#undef BINDSMITH_THUNK
#define BINDSMITH_THUNK(name) \\
    static bs::Object *name(bs::Value *, bs::Call &, void *); \\
    template <int> static bs::Object *name##_traced(bs::Value *, bs::Call &, void *); \\
    static bs::Object *name(bs::Value *a, bs::Call &call, void *place) { return name##_traced<0>(a, call, place); } \\
    template <int> static bs::Object *name##_traced(bs::Value *a, bs::Call &call, void *place)
"""


class Piece(NamedTuple):
    code: str
    is_include: bool = False


class Verdict(NamedTuple):
    error: str
    instantiating: tuple[str, ...] = ()  # the templates in which the error arose
    is_in_a_class: bool = False  # the probe did no more than name the outermost, which is a class
    is_undefined: bool = False  # it compiles, and would not link


# The pieces that one probe needs, in order, and last the piece that it tests.
Probe = tuple[Piece, ...]
Verdicts = dict[Probe, Verdict]
Batch = list[list[Probe]]


class _Checked(NamedTuple):
    """All that a batch shows, since a worker's memory is its own."""

    verdicts: list[Verdict | None]
    first_classes: frozenset[str]
    most_repeated: int


def blamed_line(error: Error, file: str) -> int:
    """The line of `file` that asked for the instantiation that failed, or else that holds the error; else 0."""
    requests = [line for _, where, line in error.notes if where == file]
    if requests:
        return requests[-1]
    return error.line if error.file == file else 0


class ProbeRunner:
    """Remembers each verdict for as long as the headers and the libraries' symbols stay the same."""

    def __init__(self, parser: Parser, opening: str, runtime_version: str, linkage: Linkage) -> None:
        """`opening` opens the namespace that the pieces stand in."""
        self._parser, self._opening, self._linkage = parser, opening, linkage
        self._workers: Workers[Batch, _Checked] | None = None
        self._order_of_workers = ""
        self._path = parser.folder / "verdicts"
        own_code = watch(sorted(Path(__file__).parent.glob("*.py")))
        self._version = digest(parser.fingerprint, runtime_version, linkage.fingerprint, own_code)
        self._known: dict[str, Verdict | None] = (recall(self._path) or {}).get(self._version, {})

    def failures(self, groups: Iterable[Sequence[Probe]]) -> Verdicts:
        """Workers check the first groups while the later ones are being made, which may take other probes."""
        order, taken, keys = self._parser.order.code, [], dict[Probe, str]()

        def unknown(group: Sequence[Probe]) -> list[Probe]:
            taken.append(group)
            keys.update((probe, _key(probe, order)) for probe in group)
            return [probe for probe in group if keys[probe] not in self._known]

        size = max(_BATCH, self._linkage.most_repeated // _REPEATS_PER_PROBE)
        batches, started = list[Batch](), list[Callable[[], _Checked]]()
        for batch in _batches(map(unknown, groups), size):
            batches.append(batch)
            if self._parser.order.code == order and (workers := self._workers_for(len(batches))):
                started += map(workers.start, batches[len(started) :])
        if here := batches[len(started) :]:
            self._parser.page_out()
        results = started + [partial(self._check, batch) for batch in here]
        for batch, result in zip(counted("checking the code", batches, len(batches)), results, strict=True):
            if self._parser.order.code != order:
                break
            verdicts, first_classes, repeated = result()
            self._linkage.most_repeated = max(self._linkage.most_repeated, repeated)
            self._parser.order.extend(first_classes)
            if self._parser.order.code == order:  # or else the next run must learn the same
                self._known |= zip((keys[probe] for group in batch for probe in group), verdicts, strict=True)
        if self._parser.order.code != order:
            return self.failures(taken)
        return {probe: verdict for probe, key in keys.items() if (verdict := self._known[key])}

    def save(self) -> None:
        store(self._path, {self._version: self._known})

    def dismiss_workers(self) -> None:
        if self._workers:
            self._workers.close()
        self._workers = None

    def _workers_for(self, batches: int) -> "Workers[Batch, _Checked] | None":
        if self._order_of_workers != self._parser.order.code:
            self.dismiss_workers()
        if not self._workers and batches >= _BATCHES_WORTH_WORKERS:
            if (count := min(_MOST_WORKERS, available_cores(), available_memory() // _BYTES_PER_WORKER)) > 1:
                from bindsmith.platform.workers import Workers  # a small library is spared the import

                with suppress(OSError, NotImplementedError):
                    self._workers, self._order_of_workers = Workers(self._check, count), self._parser.order.code
        return self._workers

    def _check(self, batch: Batch) -> _Checked:
        failed = self._settle(batch)
        verdicts = [failed.get(probe) for group in batch for probe in group]
        return _Checked(verdicts, self._parser.order.first, self._linkage.most_repeated)

    def _settle(self, groups: Batch) -> Verdicts:
        """A failed instantiation is reported only once, so nothing but a clean parse is proof."""
        failed: Verdicts = {}
        waiting = [groups]
        while waiting:
            batch = [group for group in waiting.pop() if group]
            probes = [probe for group in batch for probe in group]
            blamed, error = self._parse(probes) if probes else ({}, None)
            failed |= blamed
            if blamed:
                # Those that had a fault are likely to have another, which would cost the others a further parse.
                suspect = [group for group in batch if not blamed.keys().isdisjoint(group)]
                waiting.append([group for group in batch if blamed.keys().isdisjoint(group)])
                waiting.append([[probe for probe in group if probe not in blamed] for group in suspect])
            elif error and len(probes) == 1:
                failed[probes[0]] = error
            elif error:
                waiting += [[probes[: len(probes) // 2]], [probes[len(probes) // 2 :]]]
        return failed

    def _parse(self, probes: list[Probe]) -> tuple[Verdicts, Verdict | None]:
        """The probes that errors name, and the first error."""
        source = _Source(probes, self._opening)
        errors = self._errors_in(source.text)
        blamed = source.blamed(errors)
        nameless = {verdict for line, verdict in errors if not line and not verdict.is_undefined}
        if nameless and len(probes) > 1:
            blamed = self._traced(probes, nameless) | blamed
        return blamed, errors[0][1] if errors else None

    def _errors_in(self, source: str) -> list[tuple[int, Verdict]]:
        unit = self._parser.parse(source)
        self._parser.order.learn_from(found := errors_for_the_compiler(unit))
        if found:
            return [(blamed_line(error, QUESTION_FILE), _verdict(error)) for error in found]
        missing = self._linkage.missing_in_probes(unit, source)
        return [
            (line, Verdict(f"it uses {name}, which no library defines", is_undefined=True)) for line, name in missing
        ]

    def _traced(self, probes: list[Probe], nameless: set[Verdict]) -> Verdicts:
        """Finds the probes behind errors that name none. This is not the code that is emitted, so no others count."""
        source = _Source(probes, self._opening + _THUNKS_AS_TEMPLATES)
        found = errors_for_the_compiler(self._parser.parse(source.text))
        errors = ((blamed_line(error, QUESTION_FILE), _verdict(error)) for error in found)
        return source.blamed([(line, verdict) for line, verdict in errors if verdict in nameless])


class _Source:
    """The code of some probes, with each piece once."""

    def __init__(self, probes: list[Probe], opening: str) -> None:
        pieces = list(dict.fromkeys(piece for probe in probes for piece in probe))
        self._probes, self._body = probes, [piece for piece in pieces if not piece.is_include]
        head = "".join(piece.code for piece in pieces if piece.is_include) + opening
        lengths = (piece.code.count("\n") for piece in self._body)
        self._starts = list(accumulate(lengths, initial=head.count("\n") + 1))
        self.text = head + "".join(piece.code for piece in self._body) + "}\n"

    def blamed(self, errors: list[tuple[int, Verdict]]) -> Verdicts:
        """The probes that need a piece in which one of these lines lies."""
        wrong: dict[Piece, Verdict] = {}
        for line, verdict in errors:
            if 0 <= (index := bisect_right(self._starts, line) - 1) < len(self._body):
                wrong.setdefault(self._body[index], verdict)
        return {probe: wrong[piece] for probe in self._probes for piece in reversed(probe) if piece in wrong}


def _verdict(error: Error) -> Verdict:
    matches = (_INSTANTIATED.match(text) for text, *_ in error.notes)
    notes = [found for found in matches if found and not found[1].endswith("_traced<0>")]
    is_in_a_class = bool(notes) and notes[-1][0].startswith("in instantiation of template class")
    return Verdict(error.text, tuple(found[1] for found in notes), is_in_a_class)


def _key(probe: Probe, order: str) -> str:
    return hashlib.blake2b("".join([order, *(piece.code for piece in probe)]).encode(), digest_size=12).hexdigest()


def _batches(groups: Iterable[list[Probe]], least: int) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for group in filter(None, groups):
        batch.append(group)
        size += len(group)
        if size >= least:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
