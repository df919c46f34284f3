"""Tuples, optionals and variants, both ways."""

from collections.abc import Sequence

from bindsmith.plan.containers import code
from bindsmith.plan.containers.arguments import RANK
from bindsmith.plan.containers.catalog import Container
from bindsmith.plan.containers.toolkit import Toolkit, operand
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.fragments import Fragment

COMPOSITE_SHAPES = ("tuple", "optional", "variant")


class Composites:
    def __init__(self, tools: Toolkit) -> None:
        self._tools = tools

    def incoming(self, container: Container, changes: bool = False) -> Incoming:
        tools, bare = self._tools, container.type.bare
        parts = [tools.incoming(part) for part in container.parts]
        order = list(range(len(parts)))
        if container.shape == "tuple":
            hint = f"tuple[{', '.join(part.hint for part in parts) or '()'}]"
            statements = [f"return {self.make_tuple(container, [f'from.items[{i}]' for i in order])};"]
        elif container.shape == "optional":
            hint = code.union([parts[0].hint, "None"])
            made = container.spell(container.kind.make or "", value=parts[0].value_of("from"))
            statements = [f"if (bs::is_absent(from)) return {bare}();", f"return {made};"]
        else:
            order.sort(key=lambda index: parts[index].rank)  # of the alternatives that fit equally, the first wins
            hint = code.union(part.hint for part in parts)
            make = container.kind.make or ""
            cases = [container.spell(make, i=str(i), value=parts[i].value_of("from.items[0]")) for i in order]
            statements = switch("from.size", cases)
        needs = [code.COMPOSITES, *(need for part in parts for need in part.needs)]
        maker = code.function(tools.name("make", container.type), bare, code.TAKES_VALUE, statements, needs)
        named = tools.is_named(container.type)
        if named:
            hint = code.union([hint, tools.context.registry.want(container.type).hint])
        row = self._row(container, [parts[index] for index in order], hint, changes, needs)
        if container.shape == "tuple":
            return tools.taken_whole(container, row, maker, hint, RANK + max((part.rank for part in parts), default=0))
        rank = min(part.rank for part in parts) + 1
        borrows = tools.points_elsewhere(container.type)
        return Incoming(f"&{row.name}", f"{maker.name}($, call)", hint, (row, maker), rank, borrows=borrows)

    def make_tuple(self, container: Container, values: Sequence[str]) -> str:
        made = [self._tools.incoming(part).value_of(value) for part, value in zip(container.parts, values, strict=True)]
        return container.spell(container.kind.make or "", values=", ".join(made))

    def outgoing(self, container: Container, passing: Passing) -> Outgoing:
        tools, bare = self._tools, container.type.bare
        parts = [tools.outgoing(part, passing) for part in container.parts]
        hints = [part.hint for part in parts]
        given = [
            outgoing.of(operand(part, passing, container.at(i=str(index))))
            for index, (outgoing, part) in enumerate(zip(parts, container.parts, strict=True))
        ]
        needs = [code.COMPOSITES, *(need for part in parts for need in part.needs)]
        borrows = any(part.borrows for part in parts)
        statements = [f"auto &self = const_cast<{bare} &>(given);"]
        if container.shape == "tuple":
            hint = f"tuple[{', '.join(hints) or '()'}]"
            has_references = any(part.is_reference for part in container.parts)
            if tools.is_named(container.type) or (passing is Passing.LIVE and not has_references):
                if passing is Passing.COPY and not tools.is_copyable(container.type):
                    passing = Passing.READONLY
                return tools.as_instance(container, passing, hint)
            adds = [f"items.add({item});" for item in given]
            statements += [f"bs::Gathered items({len(given)}, true);", *adds, "return items.sequence();"]
        else:
            index = container.spell(container.kind.index or "")
            in_place = any(out.borrows and not part.inner for out, part in zip(parts, container.parts, strict=True))
            if in_place and passing in (Passing.LIVE, Passing.READONLY):
                needs.append(state := self._state(container, index))
                statements.append(f"bs::Watch watch(call, &self, {state.name});")
            if container.shape == "optional":
                hint = code.union([*hints, "None"])
                statements.append(f"return ({index}) ? {given[0]} : bs::give_none();")
            else:
                hint = code.union(hints)
                statements += switch(index, given)
        name = tools.name(f"give_{passing.name.lower()}", container.type)
        give = code.function(name, code.GIVES, f"bs::Call &call, const {bare} &given", statements, needs)
        return Outgoing(f"{name}(call, $)", hint, (give,), borrows)

    def _state(self, container: Container, index: str) -> Fragment:
        statements = [f"auto &self = *static_cast<const {container.type.bare} *>(holder);", f"return {index};"]
        name = self._tools.name("state", container.type)
        return code.function(name, "bs::Size", "const void *holder", statements, [code.COMPOSITES])

    def _row(
        self, container: Container, parts: list[Incoming], hint: str, changes: bool, needs: code.Needs
    ) -> Fragment:
        tools = self._tools
        listed = [*(part.row for part in parts), "nullptr"]
        rows = code.rows(tools.name("parts", container.type), "const bs::Type *const", listed, needs)
        has_class = container.shape == "tuple" or tools.is_named(container.type)
        fields = [
            code.type_row(f"load_{container.shape}", hint),
            rows.name,
            str(len(parts)),
            f"&typeid({container.type.bare})" if has_class else "nullptr",
            code.flags("Composite", holds=tools.points_elsewhere(container.type), changes=changes),
        ]
        name = tools.name("changes" if changes else "takes", container.type)
        return code.row(name, "const bs::Composite", fields, [rows])


def switch(index: str, results: Sequence[str]) -> list[str]:
    cases = [f"case {number}: return {result};" for number, result in enumerate(results[:-1])]
    return code.block(f"switch ({index})", [*cases, f"default: return {results[-1]};"])
