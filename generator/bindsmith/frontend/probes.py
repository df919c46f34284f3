"""Finds the pieces of generated code that do not compile, or whose templates would not link."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from bindsmith.cache import digest, recall, store, watch
from bindsmith.frontend.libclang import Error
from bindsmith.frontend.linkage import Linkage
from bindsmith.frontend.parser import QUESTION_FILE, Parser, errors_for_the_compiler
from bindsmith.platform.capacity import available_cores
from bindsmith.platform.memory import is_large, release_free_memory
from bindsmith.progress import counted

_INSTANTIATED = re.compile(r"in instantiation of [^']*'(.*)'")
_BATCH = 400  # probes in one parse, at least
# Each parse instantiates again all that its classes hold. Where that is much, fewer parses keep the time linear.
_REPEATS_PER_PROBE = 8
_THREADS = min(4, available_cores())  # libclang runs without the GIL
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
        self._walking = Lock()  # threads that walk at once would pass the GIL back and forth at each call of libclang
        self._path = parser.folder / "verdicts"
        own_code = watch(sorted(Path(__file__).parent.glob("*.py")))
        self._version = digest(parser.fingerprint, runtime_version, linkage.fingerprint, own_code)
        self._known: dict[str, Verdict | None] = (recall(self._path) or {}).get(self._version, {})

    def failures(self, groups: Sequence[Sequence[Probe]]) -> Verdicts:
        order = self._parser.order.code
        keys = {probe: _key(probe, order) for group in groups for probe in group}
        new = [[probe for probe in group if keys[probe] not in self._known] for group in groups]
        batches = list(_batches(new, max(_BATCH, self._linkage.most_repeated // _REPEATS_PER_PROBE)))
        if batches:
            self._parser.page_out()
        with ThreadPoolExecutor(_THREADS) as pool:
            for batch, failed in zip(
                counted("checking the code", batches, len(batches)), pool.map(self._settle, batches), strict=True
            ):
                self._known |= {keys[probe]: failed.get(probe) for group in batch for probe in group}
        if len(batches) > 1 and is_large():
            release_free_memory()  # each thread has a heap of its own, which the next question may not get
        if self._parser.order.code != order:
            for key in set(keys.values()):  # so that the next run learns the same
                del self._known[key]
            return self.failures(groups)
        return {probe: verdict for probe, key in keys.items() if (verdict := self._known[key])}

    def save(self) -> None:
        store(self._path, {self._version: self._known})

    def _settle(self, groups: list[list[Probe]]) -> Verdicts:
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
        with self._walking:
            missing = list(self._linkage.missing_in_probes(unit, source))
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


def _batches(groups: list[list[Probe]], least: int) -> Iterator[list[list[Probe]]]:
    batch: list[list[Probe]] = []
    size = 0
    for group in filter(None, groups):
        batch.append(group)
        size += len(group)
        if size >= least:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
