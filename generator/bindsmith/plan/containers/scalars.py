"""Complex numbers, times, paths and intrusive pointers, both ways."""

from dataclasses import dataclass, replace

from bindsmith.model.types import Type
from bindsmith.plan.containers import code
from bindsmith.plan.containers.catalog import Container
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.skips import Reason, Unbindable


@dataclass(frozen=True)
class _Scalar:
    row: str
    takes: str
    give: str  # `$` is the kind's `at`
    gives: str


_SCALARS = {
    "complex": _Scalar("complex_number", "complex", "bs::give_complex($)", "complex"),
    "duration": _Scalar("duration", "datetime.timedelta | float", "bs::give_duration($)", "datetime.timedelta"),
    "time_point": _Scalar("time_point", "datetime.datetime", "bs::give_time_point($)", "datetime.datetime"),
    "path": _Scalar("path", "str | bytes | os.PathLike[str]", "bs::give_path(($).data(), ($).size())", "pathlib.Path"),
    "none": _Scalar("none", "None", "bs::give_none()", "None"),
}
_OPERANDS = {
    "real": "from.real",
    "imaginary": "bs::imaginary(from)",
    "data": "from.text",
    "n": "from.size",
    "value": "bs::microseconds(from, read($Self::min()), read($Self::max()))",
}
_RANK = 120  # after every real number


class Scalars:
    def __init__(self, tools: Toolkit) -> None:
        self._tools = tools

    def incoming(self, container: Container) -> Incoming:
        bare, make = container.type.bare, container.kind.make or ""
        if container.shape == "pointer":
            inner = replace(self._tools.incoming(self._counted_pointer(container)), borrows=False)
            statements = [f"auto *value = {inner.value_of('from')};", f"return {container.spell(make, value='value')};"]
        else:
            scalar = _SCALARS[container.shape]
            operands = {name: container.spell(text) for name, text in _OPERANDS.items()}
            statements = [f"return {container.spell(make, **operands)};"]
            if "$value" in make:
                statements.insert(0, f"auto read = []({bare} self) {{ return {container.at()}; }};")
            precision = container.element.size if container.parts else 0
            inner = Incoming(f"&bs::{scalar.row}", "", scalar.takes, rank=_RANK - precision)
        name = self._tools.name("make", container.type)
        maker = code.function(name, bare, code.TAKES_VALUE, statements, [code.COMPOSITES, *inner.needs])
        return Incoming(inner.row, f"{name}($, call)", inner.hint, (maker,), inner.rank)

    def outgoing(self, container: Container) -> Outgoing:
        if container.shape == "pointer":
            inner = self._tools.outgoing(self._counted_pointer(container), Passing.COPY)
            given = inner.of(f"({container.at()})")
        else:
            scalar = _SCALARS[container.shape]
            inner = Outgoing(scalar.give, scalar.gives)
            given = inner.of(container.at() if container.kind.at else "")
        name = self._tools.name("give", container.type)
        parameters = f"bs::Call &call, const {container.type.bare} &self"
        give = code.function(name, code.GIVES, parameters, [f"return {given};"], [code.COMPOSITES, *inner.needs])
        return Outgoing(f"{name}(call, $)", inner.hint, (give,))

    def _counted_pointer(self, container: Container) -> Type:
        element = container.element
        if not self._tools.context.abilities.of(element).counted:
            raise Unbindable(Reason.NEEDS_UNBOUND_TYPE, f"{element.plain.display} is not listed under `counted`")
        return element.pointer()
