"""Sequences, views, sets, maps, C arrays and runs as arguments."""

from dataclasses import replace

from bindsmith.model.types import Kind, Type
from bindsmith.plan.containers import code
from bindsmith.plan.containers.catalog import Container
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.conversion import Incoming
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.skips import Reason, Unbindable

RANK = 200  # after numbers and classes, which are cheaper to rule out
_LOADERS = {"set": "load_set", "map": "load_mapping"}


class Arguments:
    def __init__(self, tools: Toolkit) -> None:
        self._tools = tools

    def incoming(self, container: Container, purpose: str = "") -> Incoming:
        """`purpose` is a further flag of the row: `changes` or `any_iterable`."""
        tools, kind = self._tools, container.kind
        is_view = container.shape == "view"
        parts = [tools.incoming(part) for part in container.parts]
        hint = self._hint(container, parts)
        make = self.maker(container)
        row = self._row(
            tools.name(purpose or "takes", container.type),
            code.type_row(_LOADERS.get(container.shape, "load_sequence"), hint),
            container.parts,
            cpp=None if is_view else container.type,
            presized=self._presized(container),
            length=container.length,
            in_bulk=self._is_made_in_bulk(container),
            borrows=is_view,
            writable=is_view and not container.element.const,
            lone=kind.lone,
            uncopyable=not tools.is_copyable(container.type),
            **({purpose: True} if purpose else {}),
        )
        rank = RANK + parts[-1].rank - bool(container.length)
        if is_view:
            return Incoming(f"&{row.name}", f"{make.name}($, call)", hint, (row, make), rank, borrows=True)
        return tools.taken_whole(container, row, make, hint, rank)

    def run(self, element: Type, writable: bool, minimum: int) -> Incoming:
        tools = self._tools
        parts = () if element.kind is Kind.VOID else (element,)
        inner = self.element(element) if parts else None
        hint = self._run_hint(element, inner, writable)
        prefix = f"{'fills' if writable else 'reads'}{minimum or ''}"
        row = self._row(
            tools.name(prefix, element),
            code.type_row("load_sequence", hint),
            parts,
            length=str(minimum or ""),
            in_bulk=True,
            borrows=True,
            writable=writable,
            run=True,
        )
        expression, needs = self._array(element, "$")
        rank = RANK + (inner.rank if inner else RANK)
        return Incoming(f"&{row.name}", expression, hint, (row, *needs), rank, borrows=True)

    def assign_array(self, array: Type) -> Incoming:
        """Every element is converted before the first is assigned."""
        tools, element = self._tools, array.target.plain
        if array.size < 0:
            raise Unbindable(Reason.UNKNOWN_LENGTH, f"{array.display} has no length")
        hint = f"collections.abc.Collection[{self.element(element).hint}]"
        head = code.type_row("load_sequence", hint)
        row = self._row(tools.name("takes", array), head, (element,), length=str(array.size), in_bulk=True)
        data, needs = self._array(element, "$")
        statement = f"bs::assign_array(@, {data})"
        return Incoming(f"&{row.name}", statement, hint, (row, *needs), borrows=tools.points_elsewhere(element))

    def element(self, type_: Type) -> Incoming:
        """Only the row and the hint hold for an element that is a C array itself."""
        if type_.kind is not Kind.ARRAY:
            return self._tools.incoming(type_)
        return (
            Incoming("&bs::c_string", "", "str | bytes") if type_.target.kind is Kind.CHAR else self.assign_array(type_)
        )

    def placer(self, type_: Type) -> Fragment:
        """Constructs one element from its Value."""
        if type_.kind is Kind.ARRAY:
            array = f"*static_cast<{type_.bare} *>(place)"
            if type_.target.kind is Kind.CHAR:
                statements = [f"bs::assign_char_array({array}, {type_.size}, from);"]
                needs: tuple[Fragment, ...] = ()
            else:
                assign = self.assign_array(type_)
                statements = [f"::new (place) {type_.bare}{{}};", f"{assign.of('from').replace('@', array)};"]
                needs = assign.needs
        else:
            incoming = self._tools.incoming(type_)
            statements, needs = [f"::new (place) {type_.bare}({incoming.value_of('from')});"], incoming.needs
        name = self._tools.name("place", type_)
        return code.function(name, "void", f"void *place, {code.TAKES_VALUE}", statements, needs)

    def maker(self, container: Container) -> Fragment:
        kind, bare = container.kind, container.type.bare
        needs = [need for part in container.parts for need in self._tools.incoming(part).needs]
        if container.shape == "view" and not kind.make:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"only C++ can make a {container.type.display}")
        if self._is_made_in_bulk(container):
            data, needs = self._array(container.element, "from")
            statements = [f"auto *data = {data};", *self._bulk(container)]
        elif (
            container.length.isdigit() and not self._tools.context.abilities.of(container.element).default_constructible
        ):
            element = self._tools.incoming(container.element)
            values = [element.value_of(f"from.items[{index}]") for index in range(int(container.length))]
            statements = [f"return {{{', '.join(values)}}};"]
        else:
            statements = [f"{bare} self{{}};" if container.length else f"{bare} self;"]
            if kind.limit:
                statements.append(f"bs::check_room(from.size, {container.spell(kind.limit)});")
            if kind.reserve:
                statements.append(f"{container.spell(kind.reserve, n='from.size')};")
            statements += [
                *code.block("for (bs::Size i = 0; i < from.size; ++i)", self._step(container)),
                "return self;",
            ]
        name = self._tools.name("make", container.type)
        return code.function(name, bare, code.TAKES_VALUE, statements, [code.COLLECTIONS, *needs])

    def _presized(self, container: Container) -> Fragment | None:
        tools, kind, bare = self._tools, container.kind, container.type.bare
        if not (
            kind.resize and kind.data and tools.layouts.number(container.element) and self._is_made_in_bulk(container)
        ):
            return None
        resize, data = container.spell(kind.resize, n="n"), container.spell(kind.data)
        statements = [f"auto &self = *::new (place) {bare};", f"{resize};", f"return {data};"]
        make = code.function(tools.name("presize", container.type), "void *", "void *place, bs::Size n", statements, ())
        fields = [f"sizeof({bare})", f"alignof({bare})", make.name, f"bs::destruct<{bare}>"]
        return code.row(tools.name("presized", container.type), "const bs::Presized", fields, [code.COLLECTIONS, make])

    def _is_made_in_bulk(self, container: Container) -> bool:
        kind = container.kind
        if container.shape not in ("sequence", "view") or kind.limit:
            return False
        if kind.make and not kind.append:
            return True
        is_array = (
            kind.data and container.length and self._tools.context.abilities.of(container.element).default_constructible
        )
        return bool(self._tools.layouts.of(container.element) and (kind.make or is_array))

    def _bulk(self, container: Container) -> list[str]:
        if container.kind.make:
            return [f"return {container.spell(container.kind.make, data='data', n='from.size')};"]
        copy = (
            f"__builtin_memcpy((void *){container.spell(container.kind.data or '')}, data, from.size * sizeof *data);"
        )
        return [f"{container.type.bare} self{{}};", f"if (from.size) {copy}", "return self;"]

    def _step(self, container: Container) -> list[str]:
        kind = container.kind
        names = {"set": ["key"], "map": ["key", "value"]}.get(container.shape, ["value"])
        indices = ["2 * i", "2 * i + 1"] if container.shape == "map" else ["i"]
        statements = [
            f"{part.bare} {name} = {self._tools.incoming(part).value_of(f'from.items[{index}]')};"
            for name, part, index in zip(names, container.parts, indices, strict=True)
        ]
        if container.length:
            expression = kind.set or f"{kind.at or 'self[$i]'} = $value"
        elif not (expression := kind.append or kind.insert or ""):
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"the kind `{container.name}` has no `append` or `make`")
        return [*statements, f"{container.spell(expression, i='i', **{name: f'bs::moved({name})' for name in names})};"]

    def _array(self, element: Type, value: str) -> tuple[str, list[Fragment]]:
        """The `element *` of a loaded Value."""
        if element.kind is Kind.VOID or self._is_packed(element):
            return f"static_cast<{element.plain.pointer().bare}>({value}.pointer)", [code.COLLECTIONS]
        placer = self.placer(element.plain)
        return f"bs::stored<{element.bare}>({value}, call, {placer.name})", [code.COLLECTIONS, placer]

    def _is_packed(self, element: Type) -> bool:
        tools = self._tools
        return bool(tools.layouts.number(element) or (tools.is_bound_class(element) and tools.layouts.of(element)))

    def _row(
        self,
        name: str,
        head: str,
        parts: tuple[Type, ...],
        *,
        cpp: Type | None = None,
        presized: Fragment | None = None,
        length: str,
        in_bulk: bool,
        **flags: bool,
    ) -> Fragment:
        tools = self._tools
        incomings = [self.element(part) for part in parts]
        layout = tools.layouts.of(parts[0]) if parts and in_bulk else None
        packed = bool(layout) and self._is_packed(parts[0])
        fields = [
            head,
            *[*(incoming.row for incoming in incomings), "nullptr", "nullptr"][:2],
            f"&{layout.name}" if layout else "nullptr",
            f"&typeid({cpp.bare})" if cpp else "nullptr",
            f"&typeid({parts[0].bare})" if parts and flags.get("borrows") else "nullptr",
            length or "-1",
            code.flags("Collection", holds=any(map(tools.points_elsewhere, parts)), packed=packed, **flags),
        ]
        needs = [code.COLLECTIONS, *(need for incoming in incomings for need in incoming.needs)]
        fields += [f"&{presized.name}"] if presized else []
        return code.row(name, "const bs::Collection", fields, [*needs, *filter(None, [layout, presized])])

    def _hint(self, container: Container, parts: list[Incoming]) -> str:
        inner = ", ".join(part.hint for part in parts)
        if container.shape == "map":
            pairs = [f"collections.abc.Collection[tuple[{inner}]]"] if container.kind.multiple else []
            return code.union([f"collections.abc.Mapping[{inner}]", *pairs])
        # An array is a Collection and no Sequence.
        loose = container.shape == "set" or self._tools.layouts.of(container.element)
        hint = f"collections.abc.{'Collection' if loose else 'Sequence'}[{inner}]"
        return code.union([hint, inner]) if container.kind.lone else hint

    def _run_hint(self, element: Type, inner: Incoming | None, writable: bool) -> str:
        tools = self._tools
        hints = [tools.pointer_hint("typing.Any")]
        if not inner or tools.layouts.of(element):
            hints.insert(0, "typing_extensions.Buffer")
        if element.kind in (Kind.VOID, Kind.CHAR) and not writable:
            hints.insert(0, "str")
        elif inner:
            hints.insert(0, f"collections.abc.Collection[{inner.hint}]")
        if inner and tools.is_bound_class(element):
            hints.append(inner.hint)
        return code.union(hints)


def changing(incoming: Incoming) -> Incoming:
    """For a mutable reference, from a conversion whose row says so."""
    return replace(incoming, expression=incoming.expression.replace("bs::in_place<", "bs::changed<", 1))
