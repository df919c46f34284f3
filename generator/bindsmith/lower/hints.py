"""Writes Python types and signatures, for stubs, docstrings, messages and reports."""

import re
from collections.abc import Callable

from bindsmith.plan import hints
from bindsmith.plan.bindings import Overload, Plan
from bindsmith.plan.flags import OverloadFlag
from bindsmith.plan.hints import Hint

# From a module, which is empty for a builtin, and a dotted name inside it to what is written.
Qualify = Callable[[str, str], str]
_EVERYDAY = ("", "collections.abc", "typing")
_WRITTEN_NAME = re.compile(r"""("[^"]*"|'[^']*')|(?:(collections\.abc|\w+)\.)?([A-Za-z_][\w.]*)""")


class HintWriter:
    def __init__(self, plan: Plan, qualify: Qualify) -> None:
        self._plan, self._qualify = plan, qualify

    @classmethod
    def omitting(cls, plan: Plan, *modules: str) -> "HintWriter":
        """For a reader, who can do without the names of these modules and of the everyday ones."""
        return cls(plan, lambda module, name: name if module in modules or module in _EVERYDAY else f"{module}.{name}")

    def __call__(self, hint: Hint) -> str:
        match hint:
            case hints.Name(dotted, arguments):
                module, _, name = dotted.rpartition(".")
                return self._qualify(module, name) + self._subscript(arguments)
            case hints.Cxx(name, arguments):
                return self._qualify(self._plan.module, f"cxx.{name}") + self._subscript(arguments)
            case hints.Bound(type_):
                # It has no name if all that would give Python one failed to compile.
                found = self._plan.locations.get(type_) or self._plan.inherited.get(type_.bare)
                return self._qualify(found.module, found.path) if found else self(hints.ANY)
            case hints.Union(members):
                return " | ".join(map(self, members))
            case hints.Function(parameters, result):
                return f"{self(hints.abstract('Callable'))}[[{', '.join(map(self, parameters))}], {self(result)}]"
            case hints.Written(text):
                return _WRITTEN_NAME.sub(lambda found: found[1] or self._qualify(found[2] or "", found[3]), text)

    def parameters(self, overload: Overload, *, typed: bool = True) -> list[str]:
        written = []
        for parameter in overload.parameters:
            text = f"{parameter.name}: {self(parameter.hint)}" if typed else parameter.name
            if OverloadFlag.VARIADIC in overload.flags and parameter is overload.parameters[-1]:
                text = f"*{text}"
            elif parameter.optional:
                text += f"{' = ' if typed else '='}{'...' if parameter.default is ... else repr(parameter.default)}"
            written.append(text)
        return written

    def signature(self, overload: Overload) -> str:
        return f"({', '.join(self.parameters(overload))}) -> {self(overload.result_hint)}"

    def _subscript(self, arguments: tuple[Hint, ...]) -> str:
        return f"[{', '.join(map(self, arguments))}]" if arguments else ""
