"""The identifiers of generated C++."""

import re

from bindsmith.model.types import Type
from bindsmith.plan.names import digest

_LONGEST = 60


class Identifiers:
    """Readable, unique, and the same when other declarations come and go."""

    def __init__(self) -> None:
        self._by_key: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()

    def of(self, prefix: str, type_: Type) -> str:
        return self.unique(f"{prefix}_{type_.plain.display.replace('*', ' ptr ')}", type_.plain.spelling)

    def unique(self, text: str, key: str) -> str:
        """`key` tells apart the things that are described by one `text`."""
        if (text, key) not in self._by_key:
            name = "_".join(re.findall(r"[A-Za-z0-9]+", text))
            if len(name) > _LONGEST or name in self._taken:
                name = f"{name[:_LONGEST].rstrip('_')}_{digest(text + key)}"
            while name in self._taken:
                name += "x"
            self._taken.add(name)
            self._by_key[text, key] = name
        return self._by_key[text, key]
