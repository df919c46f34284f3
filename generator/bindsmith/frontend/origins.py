"""Finds a function's cursor again, by the number that the model has for it."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from bindsmith.frontend.libclang import Cursor, Unit, cindex

Finder = Callable[[], Cursor]


class Origins:
    """A cursor keeps its translation unit alive, which may take hundreds of megabytes."""

    def __init__(self) -> None:
        self._finders: list[Finder] = []
        self._forgetting: list[Callable[[], None]] = []

    def __getitem__(self, origin: int) -> Cursor:
        return self._finders[origin]()

    def add(self, cursor: Cursor, finder: Finder | None = None) -> int:
        """Without a finder it keeps a copy, since a cursor holds each type, parent and place that it was asked for."""
        self._finders.append(finder or partial(_restored, bytes(cursor), cursor._tu))
        return len(self._finders) - 1

    def finders(self, question: Callable[[], Sequence[Cursor | str]]) -> list[Finder]:
        """One for each answer. After `forget`, the first that is called puts the question again."""
        answers = cache(question)
        self._forgetting.append(answers.cache_clear)
        return [partial(lambda index: answers()[index], index) for index in range(len(answers()))]

    def forget(self) -> None:
        for forget in self._forgetting:
            forget()


def _restored(data: bytes, unit: Unit) -> Cursor:
    cursor = cindex.Cursor.from_buffer_copy(data)
    cursor._tu = unit
    return cursor
