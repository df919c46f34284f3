"""Runs integer and pointer arithmetic on symbols, and records the bytes that it touches. It knows no syntax.

A loop is run once, with a symbol for each variable that it changes. If the variable has gained the same at each turn,
the symbol becomes its start plus so many turns, and the loop's tests say how many turns there are.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bindsmith.model.lengths import Condition, Polynomial, Quantity, Relation, least

Conditions = tuple[Condition, ...]
Values = Mapping[Quantity, Polynomial]
_LARGEST_VALUE = 64  # by `Polynomial.size`


@dataclass(frozen=True)
class Start(Quantity):
    """The address that a parameter points or refers to."""

    parameter: int


@dataclass(frozen=True, eq=False)
class Symbol(Quantity):
    """A value that is not known when the call begins."""

    is_data: bool = False  # it was read from memory, and owes nothing to the arguments' values


class Outcomes(NamedTuple):
    """What holds after a test."""

    if_true: Conditions = ()
    if_false: Conditions = ()


@dataclass(frozen=True)
class Access:
    parameter: int
    first: Polynomial  # byte, from where the parameter points
    end: Polynomial
    size: int  # of what is read or written at once; 0 for a range
    conditions: Conditions
    is_alone: bool  # it is made by a function that got the pointer and no integer

    def substituted(self, values: Values) -> "Access":
        first, end = self.first.substituted(values), self.end.substituted(values)
        return replace(self, first=first, end=end, conditions=_substituted(self.conditions, values))


class Escape(NamedTuple):
    """An address has gone where it cannot be followed."""

    parameter: int
    offset: Polynomial
    is_alone: bool


@dataclass
class _Path:
    values: dict[int, Polynomial] = field(default_factory=dict)  # by variable
    conditions: Conditions = ()
    is_live: bool = True

    def assuming(self, conditions: Conditions) -> "_Path":
        is_live = self.is_live and not any(map(is_false, conditions))
        return _Path(dict(self.values), self.conditions + conditions, is_live)


@dataclass
class _Exits:
    """The paths that have left a loop or a function early, each with the number of accesses made by then."""

    breaks: list[tuple[_Path, int]] = field(default_factory=list)
    continues: list[_Path] = field(default_factory=list)


def unknown(*operands: Polynomial) -> Polynomial:
    """The result of an operation that is not understood."""
    leaves = [leaf for operand in operands for leaf in operand.leaves]
    return Polynomial.of(Symbol(bool(leaves) and all(isinstance(leaf, Symbol) and leaf.is_data for leaf in leaves)))


def bounded(value: Polynomial) -> Polynomial:
    """Each step of a hash or the like can double a value's size. An address only grows by what is added to it."""
    is_address = any(isinstance(leaf, Start) for leaf in value.leaves)
    return value if value.size <= _LARGEST_VALUE or is_address else unknown(value)


def data() -> Polynomial:
    return Polynomial.of(Symbol(is_data=True))


def vague(conditions: Iterable[Condition]) -> Conditions:
    return tuple(Condition(condition.value, Relation.UNKNOWN) for condition in conditions)


def is_zero(value: Polynomial) -> Conditions:
    return Condition(value + 1, Relation.POSITIVE), Condition(value * -1 + 1, Relation.POSITIVE)


def is_false(condition: Condition) -> bool:
    value, relation = condition.value.constant, condition.relation
    return (
        value is not None
        and relation is not Relation.UNKNOWN
        and (value <= 0 if relation is Relation.POSITIVE else not value)
    )


def start_of(address: Polynomial) -> tuple[int, Polynomial] | None:
    """The parameter that it lies behind, and how far."""
    starts = [leaf for leaf in address.leaves if isinstance(leaf, Start)]
    if len(starts) != 1 or ((starts[0],), 1) not in address.terms:
        return None
    return starts[0].parameter, address - Polynomial.of(starts[0])


class Machine:
    def __init__(self) -> None:
        self.accesses: list[Access] = []
        self.escapes: list[Escape] = []
        self.is_alone = False
        self._path, self._loops = _Path(), list[_Exits]()
        self._returns: list[tuple[_Path, int, Polynomial]] = []
        self._lost: set[int] = set()  # the variables that something else may change at any time

    @property
    def is_live(self) -> bool:
        return self._path.is_live

    @property
    def conditions(self) -> Conditions:
        return self._path.conditions

    def read(self, variable: int) -> Polynomial | None:
        return self._path.values.get(variable)

    def write(self, variable: int, value: Polynomial) -> None:
        if variable in self._lost:
            self.escape(value)
        else:
            self._path.values[variable] = value

    def lose(self, variable: int) -> None:
        self._lost.add(variable)
        self.escape(self._path.values.pop(variable, Polynomial()))

    def touch(self, first: Polynomial, length: Polynomial, size: int) -> None:
        if self.is_live and (found := start_of(first)):
            parameter, offset = found
            self.accesses.append(Access(parameter, offset, offset + length, size, self._path.conditions, self.is_alone))

    def escape(self, value: Polynomial) -> None:
        if found := start_of(value):
            self.escapes.append(Escape(*found, self.is_alone))

    def branch(
        self, outcomes: Outcomes, then: Callable[[], Polynomial | None], otherwise: Callable[[], Polynomial | None]
    ) -> Polynomial:
        before, ends = self._path, []
        for conditions, run in zip(outcomes, (then, otherwise), strict=True):
            self._path = before.assuming(conditions)
            result = run() if self.is_live else None
            ends.append((self._path, result or Polynomial(), len(before.conditions) + len(conditions)))
        # One that has returned on the way leaves the rest in doubt.
        doubts = vague(condition for path, _, count in ends for condition in path.conditions[count:])
        self._path = self._joined([path for path, _, _ in ends], before.conditions + doubts)
        return self._either([result for path, result, _ in ends if path.is_live])

    def arrive(self, changed: Iterable[int], conditions: Conditions) -> None:
        """At a label or a handler, which can be reached from anywhere that these variables change."""
        for variable in changed:
            if value := self.read(variable):
                self._path.values[variable] = self._either([value, value + unknown()])
        self._path = _Path(self._path.values, conditions)

    def stop(self) -> None:
        self._path = replace(self._path, values=dict(self._path.values), is_live=False)

    def return_(self, value: Polynomial) -> None:
        self._returns.append((self._path, len(self.accesses), value))
        self.stop()

    def break_(self) -> None:
        self._loops[-1].breaks.append((self._path, len(self.accesses)))
        self.stop()

    def continue_(self) -> None:
        self._loops[-1].continues.append(self._path)
        self.stop()

    def call(self, run: Callable[[], object]) -> Polynomial:
        outer, self._returns, before = self._returns, [], self._path.conditions
        run()
        returns, self._returns = self._returns, outer
        self._path = replace(self._joined([self._path, *(path for path, _, _ in returns)], before), conditions=before)
        return self._either([value for _, _, value in returns])

    def switch(self, run: Callable[[], object]) -> None:
        before = self._path.conditions
        self._loops.append(exits := _Exits())
        self.stop()  # until its first label
        run()
        self._loops.pop()
        if self._loops:
            self._loops[-1].continues += exits.continues
        self._path = replace(self._path, conditions=before, is_live=True)

    def loop(
        self,
        changed: Iterable[int],
        test: Callable[[Polynomial], Conditions],
        body: Callable[[], object],
        step: Callable[[], object],
        *,
        tests_last: bool = False,
    ) -> None:
        """`test` is given the number of turns so far, and gives what holds if there is another."""
        before, turn = self._path, Symbol()
        accessed, escaped, returned = len(self.accesses), len(self.escapes), len(self._returns)
        gains = {variable: Symbol() for variable in changed if variable in before.values}
        heads = {variable: before.values[variable] + Polynomial.of(gain) for variable, gain in gains.items()}
        self._path = _Path(before.values | heads, before.conditions)
        self._loops.append(exits := _Exits())
        goes_on = () if tests_last else test(Polynomial.of(turn))
        after, self._path = self._path, self._path.assuming(goes_on)
        body()
        self._path = self._joined([self._path, *exits.continues], after.conditions + goes_on)
        step()
        last = test(Polynomial.of(turn)) if tests_last else ()
        self._loops.pop()
        values = self._induced(gains, heads, turn)
        earlier = _substituted(_substituted(last, values), {turn: Polynomial.of(turn) - 1})
        left = [*exits.breaks, *((path, count) for path, count, _ in self._returns[returned:])]
        for index, access in enumerate(self.accesses[accessed:], accessed):
            later = (
                c for path, count in left if count > index for c in path.conditions[len(after.conditions + goes_on) :]
            )
            untested = (condition for condition in goes_on if condition not in access.conditions)  # in the test itself
            doubted = replace(access, conditions=access.conditions + earlier + vague([*later, *untested]))
            self.accesses[index] = _over_all_turns(doubted.substituted(values), turn)
        self.escapes[escaped:] = [e._replace(offset=e.offset.substituted(values)) for e in self.escapes[escaped:]]
        turns = _Turns(_substituted(goes_on, values), turn)
        if turns.highest and not (turns.others or exits.breaks or tests_last):
            total: Values = {turn: turns.highest + 1}
            after.values = {v: value.substituted(values).substituted(total) for v, value in after.values.items()}
        doubts = (Condition(data(), Relation.UNKNOWN),) if self._returns[returned:] else ()
        self._path = _Path(after.values, before.conditions + doubts)

    def _induced(self, gains: Mapping[int, Symbol], heads: Mapping[int, Polynomial], turn: Symbol) -> Values:
        """What each variable has gained after so many turns, where that can be said."""
        found: dict[Quantity, Polynomial] = {}
        for variable, gain in gains.items():
            end = self.read(variable) or unknown()
            stride = end - heads[variable]
            if not any(isinstance(leaf, Symbol | Start) for leaf in stride.leaves):
                found[gain] = stride * Polynomial.of(turn)
            elif any(isinstance(leaf, Start) for leaf in stride.leaves):  # it has come to point elsewhere
                self.escape(end)
        return found

    def _joined(self, paths: Sequence[_Path], conditions: Conditions) -> _Path:
        live = [path for path in paths if path.is_live]
        if len(live) < 2:
            return live[0] if live else paths[0]
        variables = dict.fromkeys(variable for path in live for variable in path.values if variable not in self._lost)
        return _Path({v: self._either([p.values[v] for p in live if v in p.values]) for v in variables}, conditions)

    def _either(self, values: Collection[Polynomial]) -> Polynomial:
        if len(set(values)) == 1:
            return next(iter(values))
        starts = {found[0] if (found := start_of(value)) else None for value in values}
        if len(starts) == 1 and (parameter := starts.pop()) is not None:
            return Polynomial.of(Start(parameter)) + unknown()
        for value in values:
            self.escape(value)
        return unknown()


class _Turns:
    """The turns of a loop at which some conditions hold."""

    def __init__(self, conditions: Conditions, turn: Symbol) -> None:
        self.others: list[Condition] = []  # that do not limit them
        self.is_reached: list[Condition] = []
        lows, highs, skipped = [], [], []
        for condition in conditions:
            value, relation = condition
            if turn not in value.leaves:
                self.others.append(condition)
                continue
            base = value.substituted({turn: Polynomial()})
            slope = (value.substituted({turn: Polynomial.of(1)}) - base).constant
            if not slope or value != base + Polynomial.of(turn) * slope or relation is Relation.UNKNOWN:
                self.others.append(condition)
            elif relation is Relation.NONZERO:
                skipped.append(condition)
            elif slope > 0 and relation is Relation.POSITIVE:
                lows.append((base * -1) // slope + 1)
            else:
                room = base if slope < 0 else base * -1
                highs.append((room - 1) // abs(slope))
                self.is_reached.append(Condition(room, Relation.POSITIVE))
        self.lowest = least([Polynomial(), *(low * -1 for low in lows)]) * -1
        self.highest = least(highs) if highs else None
        for condition in skipped:
            if self.highest and condition.value.substituted({turn: self.highest}).constant == 0:
                self.highest -= 1
            elif condition.value.substituted({turn: self.lowest}).constant == 0:
                self.lowest += 1
            else:
                self.others.append(condition)
        if self.highest and (lows or skipped):
            self.is_reached = [Condition(self.highest - self.lowest + 1, Relation.POSITIVE)]


def _over_all_turns(access: Access, turn: Symbol) -> Access:
    turns = _Turns(access.conditions, turn)
    slopes = access.first.slopes(turn) | access.end.slopes(turn)
    conditions = (*turns.others, *turns.is_reached)
    if turns.highest is None and slopes == {1} and (tested := _within_its_test(access, turn)):
        return tested
    if turns.highest is None or len(slopes) > 1:
        return replace(access, conditions=conditions)
    low, high = (turns.highest, turns.lowest) if slopes == {-1} else (turns.lowest, turns.highest)
    first, end = access.first.substituted({turn: low}), access.end.substituted({turn: high})
    return replace(access, first=first, end=end, conditions=conditions)


def _within_its_test(access: Access, turn: Symbol) -> Access | None:
    """In `for (i = 0; i < n; i += step) p[i]` the turns cannot be counted, but the index itself is tested."""
    for test in access.conditions:
        end = access.end + (test.value - 1) * access.size
        if test.relation is Relation.POSITIVE and turn not in end.leaves:
            first = least(access.first.substituted({turn: Polynomial.of(each)}) for each in (0, 1))
            is_entered = _substituted((test,), {turn: Polynomial()})
            others = tuple(condition for condition in access.conditions if condition != test)
            return replace(access, first=first, end=end, conditions=others + is_entered)
    return None


def _substituted(conditions: Conditions, values: Values) -> Conditions:
    return tuple(Condition(condition.value.substituted(values), condition.relation) for condition in conditions)
