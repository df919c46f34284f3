"""The one traversal of the type graph. Every question about what a type holds is a fixed point of it."""

from collections import defaultdict
from collections.abc import Callable
from typing import Generic, TypeVar

from bindsmith.model.types import Type

Answer = TypeVar("Answer")
# Gives a type's answer from those of the types that it holds, which it gets from its second argument.
Step = Callable[[Type, Callable[[Type], Answer]], Answer]


class FixedPoint(Generic[Answer]):
    """Answers start at `start` and must move one way, so that cycles settle. No depth of nesting overflows a stack."""

    def __init__(self, step: Step[Answer], start: Answer) -> None:
        self._step, self._start = step, start
        self._settled: dict[Type, Answer] = {}

    def __call__(self, type_: Type) -> Answer:
        if (plain := type_.plain) not in self._settled:
            self._settled |= self._solve(plain)
        return self._settled[plain]

    def _solve(self, root: Type) -> dict[Type, Answer]:
        answers = {root: self._start}
        readers: dict[Type, dict[Type, None]] = defaultdict(dict)
        waiting = {root: None}  # a stack without repeats, so a type's parts settle before it is read again

        def read(part: Type) -> Answer:
            if (part := part.plain) in self._settled:
                return self._settled[part]
            readers[part][current] = None
            if part not in answers:
                waiting.setdefault(current)
                answers[part], waiting[part] = self._start, None
            return answers[part]

        while waiting:
            current, _ = waiting.popitem()
            if (answer := self._step(current, read)) != answers[current]:
                answers[current] = answer
                waiting |= readers[current]
        return answers
