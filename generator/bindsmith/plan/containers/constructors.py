"""The constructors of a named container."""

from collections.abc import Sequence

from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind
from bindsmith.plan.bindings import Candidate, Overload, Purpose, Slot
from bindsmith.plan.containers import code
from bindsmith.plan.containers.arguments import Arguments
from bindsmith.plan.containers.catalog import COLLECTION_SHAPES, Container
from bindsmith.plan.containers.composites import Composites
from bindsmith.plan.containers.members import public_functions
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.conversion import Incoming
from bindsmith.plan.fragments import thunk
from bindsmith.plan.skips import Unbindable

_COUNT = Incoming("&bs::element_count", "", "int")


class Constructors:
    def __init__(self, tools: Toolkit, arguments: Arguments, composites: Composites, container: Container) -> None:
        self._tools, self._arguments, self._composites, self._container = tools, arguments, composites, container
        self._reference = tools.context.registry.want(container.type)
        functions = public_functions(tools.context.compiler, container.type)
        self._declared = [f for f in functions if f.role is Role.CONSTRUCTOR and not f.is_template]
        self._made: list[Candidate] = []

    def candidates(self, features: set[str]) -> list[Candidate]:
        container = self._container
        self._add("empty", {}, "", doc=self._doc())
        try:
            if container.shape in COLLECTION_SHAPES:
                self._add_collection(features)
            else:
                self._add_value()
        except Unbindable:
            pass  # Python cannot supply its elements
        return self._made

    def _add_collection(self, features: set[str]) -> None:
        container = self._container
        # Appending links each target by itself, so that it is released when its element goes.
        appends = "resizable" in features and self._tools.points_elsewhere(container.type)

        def add_values(label: str, incoming: Incoming, value: str, variadic: str = "") -> None:
            if appends:
                self._add(
                    label, {"values": self._unread(incoming)}, "", "bs::extended(@, a[1].source)", variadic=variadic
                )
            else:
                self._add(label, {"values": incoming}, incoming.value_of(value), variadic=variadic)

        iterable = self._arguments.incoming(container, "any_iterable")
        add_values("from", iterable, f"bs::collected(a[1], call, *{iterable.row})")
        element = self._tools.incoming(container.element)
        if container.shape == "view" and not container.length:
            run = self._arguments.run(container.element.plain, not container.element.const, 0)
            make = container.kind.make or ""
            counted = container.spell(make, data=run.of("a[1]"), n="bs::checked_count(a[1], a[2])")
            self._add("counted", {"data": run, "length": _COUNT}, counted, doc=self._doc(Kind.POINTER, Kind.INTEGER))
            ranged = container.spell(make, data=run.of("a[1]"), n="bs::range_size(a[1], a[2])")
            self._add("ranged", {"begin": run, "end": run}, ranged, doc=self._doc(Kind.POINTER, Kind.POINTER))
        if container.shape != "sequence":
            return
        if container.kind.resize and "resizable" in features:
            self._add("sized", {"n": _COUNT}, "", "bs::resized(@, a[1], nullptr)", doc=self._doc(Kind.INTEGER))
            self._add("filled", {"n": _COUNT, "value": self._unread(element)}, "", "bs::resized(@, a[1], a[2].source)")
        add_values("values", self._arguments.incoming(container), "a[1]", element.hint)

    def _add_value(self) -> None:
        container, tools = self._container, self._tools
        whole = tools.incoming(container.type)
        if container.shape == "tuple":
            parts = {f"value{index}": tools.incoming(part) for index, part in enumerate(container.parts)}
            values = [f"a[{index + 1}]" for index in range(len(parts))]
            self._add("parts", parts, self._composites.make_tuple(container, values))
        self._add("from", {"value": whole}, whole.value_of("a[1]"))

    def _unread(self, incoming: Incoming) -> Incoming:
        """It is rated like `incoming`, and left for the runtime to convert."""
        name = self._tools.context.identifiers.unique(f"unread {incoming.row}", "")
        fields = [code.type_row("load_unread", incoming.hint), incoming.row]
        row = code.row(name, "const bs::Unread", fields, [code.CONTAINERS, *incoming.needs])
        return Incoming(f"&{name}", "", incoming.hint, (row,))

    def _add(
        self,
        label: str,
        parameters: dict[str, Incoming],
        value: str,
        finish: str = "@",
        *,
        doc: str = "",
        variadic: str = "",
    ) -> None:
        """In `finish`, `@` is the new Python object."""
        tools, type_, row = self._tools, self._container.type, self._reference.row
        slots = tuple(
            Slot(name, incoming.row, variadic or incoming.hint, frozenset({"kept"} if incoming.borrows else ()))
            for name, incoming in parameters.items()
        )
        needs = [code.CONTAINERS, self._reference.declaration, *(n for each in parameters.values() for n in each.needs)]
        in_place = finish == "@" and tools.context.abilities.of(type_).made_in_place
        made = f"bs::construct(a, call, {row}, new {type_.bare}({value}))"
        in_place_statements = [f"::new (place) {type_.bare}({value});", "return nullptr;"]
        statements = in_place_statements if in_place else [f"return {finish.replace('@', made)};"]
        overload = Overload(
            thunk(tools.name(f"new_{label}", type_), f"{type_.display}({', '.join(parameters)})", statements, needs),
            None,
            slots,
            "None",
            frozenset({"variadic"} if variadic else ()),
            makes=row if in_place else "",
            doc=doc,
            precedence=len(self._made) + 1,  # after the class's own
        )
        self._made.append(Candidate("__init__", ((overload,),), purpose=Purpose.CONSTRUCT))

    def _doc(self, *kinds: Kind) -> str:
        return next((f.doc for f in self._declared if f.doc and _required(f) == list(kinds)), "")


def _required(function: Function) -> Sequence[Kind]:
    return [parameter.type.kind for parameter in function.parameters if not parameter.has_default]
