"""Sequences, views, sets and maps as results."""

from bindsmith.model.types import Type
from bindsmith.plan.containers import code
from bindsmith.plan.containers.catalog import Container
from bindsmith.plan.containers.toolkit import Toolkit, operand
from bindsmith.plan.conversion import Outgoing, Passing


class Results:
    def __init__(self, tools: Toolkit) -> None:
        self._tools = tools

    def outgoing(self, container: Container, passing: Passing) -> Outgoing:
        tools = self._tools
        is_view = container.shape == "view"
        if is_view and passing is Passing.READONLY:
            passing = Passing.COPY  # a const view is as good as its copy
        if passing is Passing.COPY and not tools.is_copyable(container.type):
            passing = Passing.READONLY
        if is_view:
            by_value = container.element.const and tools.is_copyable(container.element)
        else:
            by_value = passing in (Passing.TEMPORARY, Passing.COPY)
        if by_value and not tools.is_named(container.type):
            return self._by_value(container, Passing.COPY if is_view else passing)
        return tools.as_instance(container, passing, self.live_hint(container, passing is not Passing.READONLY))

    def live_hint(self, container: Container, mutable: bool = True) -> str:
        """The abstract class that an instance belongs to."""
        hints = self.part_hints(container)
        if container.kind.multiple:
            return f"collections.abc.Collection[{hints[0]}]"
        protocol = {"set": "Set", "map": "Mapping"}.get(container.shape, "Sequence")
        mutable &= container.shape in ("set", "map") or not container.element.const
        return f"collections.abc.{'Mutable' * mutable}{protocol}[{', '.join(hints)}]"

    def part_hints(self, container: Container) -> list[str]:
        passings = {"set": [Passing.COPY], "map": [Passing.COPY, Passing.LIVE]}.get(container.shape)
        passings = passings or [Passing.LIVE] * len(container.parts)
        return [self._tools.outgoing(*pair).hint for pair in zip(container.parts, passings, strict=True)]

    def _by_value(self, container: Container, passing: Passing) -> Outgoing:
        tools, kind, bare = self._tools, container.kind, container.type.bare
        keyed = container.shape in ("set", "map")
        parts = [part.with_const(part.const or (keyed and not index)) for index, part in enumerate(container.parts)]
        if not any(map(self._is_worth_moving, parts)):
            passing = Passing.COPY
        outgoings = [tools.outgoing(part, passing) for part in parts]
        needs = [code.COLLECTIONS, *(need for outgoing in outgoings for need in outgoing.needs)]
        finish, hint = _finish(container, ", ".join(outgoing.hint for outgoing in outgoings))
        statements = [f"auto &self = const_cast<{bare} &>(given);"]
        if kind.data and tools.layouts.number(container.element) and (layout := tools.layouts.of(container.element)):
            needs.append(layout)
            statements.append(
                f"return bs::give_numbers({layout.name}, {container.spell(kind.data)}, {container.size});"
            )
        else:
            head, entries = loop(container)
            adds = [
                f"items.add({outgoing.of(operand(part, passing, entry))});"
                for outgoing, part, entry in zip(outgoings, parts, entries, strict=True)
            ]
            expected = f"2 * ({container.size})" if container.shape == "map" else container.size
            statements += [f"bs::Gathered items({expected});", *code.block(head, adds), f"return items.{finish}();"]
        name = tools.name("take" if passing is Passing.TEMPORARY else "give", container.type)
        give = code.function(name, code.GIVES, f"bs::Call &call, const {bare} &given", statements, needs)
        return Outgoing(f"{name}(call, $)", hint, (give,), any(outgoing.borrows for outgoing in outgoings))

    def _is_worth_moving(self, part: Type) -> bool:
        if part.const or self._tools.is_trivial(part):
            return False
        return (
            self._tools.outgoing(part, Passing.TEMPORARY).expression
            != self._tools.outgoing(part, Passing.COPY).expression
        )


def loop(container: Container) -> tuple[str, list[str]]:
    """The head of a loop over `self`, and the parts of one entry."""
    kind = container.kind
    if container.shape in ("set", "map") or kind.each:
        head = f"for (auto &&entry : {container.spell(kind.each or 'self')})"
        return head, entry_parts(container)
    return f"for (bs::Size i = 0, n = {container.size}; i < n; ++i)", [container.at(i="i")]


def entry_parts(container: Container) -> list[str]:
    kind = container.kind
    return (
        [container.spell(kind.entry_key), container.spell(kind.entry_value)] if container.shape == "map" else ["entry"]
    )


def _finish(container: Container, inner: str) -> tuple[str, str]:
    if container.shape == "map":
        return ("pairs", f"list[tuple[{inner}]]") if container.kind.multiple else ("dict", f"dict[{inner}]")
    if container.shape == "set" and not container.kind.multiple:
        return "set", f"set[{inner}]"
    return "sequence", f"list[{inner}]"
