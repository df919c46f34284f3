"""Finds the classes that must be instantiated before another that has them as arguments.

An `Iterator<Tree<int>>` that comes first asks `Tree<int>` for a member type, and that asks the half-made iterator for
one. The library's users always have a tree before they have its iterator, but generated code can start anywhere.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from bindsmith.frontend.libclang import Error

_CLASS = re.compile(r"in instantiation of template class '(.*)'")


class InstantiationOrder:
    def __init__(self, compiles: Callable[[str], bool]) -> None:
        self._compiles = compiles
        self._tried: set[tuple[str, str]] = set()
        self.first = frozenset[str]()
        self.code = ""  # instantiates them; it follows the headers in every question and every shard

    def learn_from(self, errors: Sequence[Error]) -> None:
        """Adds to `code` whatever is shown to mend one of them."""
        for argument, user in (cycle for error in errors for cycle in _cycles(error)):
            if argument not in self.first and (argument, user) not in self._tried:
                self._tried.add((argument, user))
                if self._compiles(_instantiation(argument) + _instantiation(user)):
                    self.extend([argument])

    def extend(self, classes: Iterable[str]) -> None:
        self.first = self.first.union(classes)
        self.code = "".join(map(_instantiation, sorted(self.first, key=lambda name: (len(name), name))))


def _cycles(error: Error) -> Iterator[tuple[str, str]]:
    """Each template argument that was being instantiated for the class that the error is about, with that class."""
    innermost_first = [found[1] for text, *_ in error.notes if (found := _CLASS.match(text))]
    for inner, outer in combinations(innermost_first, 2):
        if inner in outer and outer in error.text:
            yield inner, outer


def _instantiation(class_name: str) -> str:
    return f"static_assert(sizeof(::{class_name}) > 0);\n"
