"""Plans the constructors of a named container."""

from collections.abc import Iterator
from contextlib import suppress

from bindsmith.facts import shapes
from bindsmith.facts.shapes import Feature
from bindsmith.model.declarations import Role
from bindsmith.model.types import SIZE, Kind
from bindsmith.plan import hints
from bindsmith.plan.bindings import Candidate, Overload
from bindsmith.plan.bodies import Contents, NewContainerBody, Purpose, PythonParameter
from bindsmith.plan.constructors import INIT
from bindsmith.plan.containers.protocols import Table
from bindsmith.plan.flags import CollectionFlag, OverloadFlag, ParameterFlag, chosen
from bindsmith.plan.skips import Unbindable
from bindsmith.plan.values import containers
from bindsmith.plan.values.arrays import incoming_part
from bindsmith.plan.values.conversions import Builtin, Incoming, Take, Unread, binds_of
from bindsmith.plan.values.converter import Converter

_COUNT = Incoming(SIZE, Builtin.ELEMENT_COUNT, Take.LOADED, hints.INT)
# The parameters of the C++ constructors whose comments these show.
_DOCUMENTED_BY = {
    Contents.EMPTY: [],
    Contents.COUNTED: [Kind.POINTER, Kind.INTEGER],
    Contents.RANGED: [Kind.POINTER, Kind.POINTER],
    Contents.SIZED: [Kind.INTEGER],
}
_Signature = tuple[Contents, dict[str, Incoming]]


def plan_constructors(convert: Converter, table: Table) -> list[Candidate]:
    signatures: list[_Signature] = [(Contents.EMPTY, {})]
    with suppress(Unbindable):  # Python cannot supply its elements
        signatures += _signatures(convert, table)
    # They come after the class's own.
    return [_candidate(convert, table, *found, precedence) for precedence, found in enumerate(signatures, 1)]


def _unread(value: Incoming) -> Incoming:
    return Incoming(value.type, Unread(value), Take.LOADED, value.hint, binds=value.binds)


def _signatures(convert: Converter, table: Table) -> Iterator[_Signature]:
    container, is_resizable = table.container, Feature.RESIZABLE in table.features
    whole = convert.incoming(container.type)
    if isinstance(container, shapes.Tuple):
        parts = {f"value{index}": incoming_part(convert, part) for index, part in enumerate(container.parts)}
        yield Contents.PARTS, parts
    if not isinstance(container, shapes.Collection):
        yield Contents.FROM, {"value": whole}
        return
    iterable = containers.incoming(convert, container, CollectionFlag.ANY_ITERABLE)
    if is_resizable and convert.facts.pointers.points_elsewhere(container.type):
        # Appending links each target by itself, so that it is released when its element goes.
        iterable, whole = _unread(iterable), _unread(whole)
    yield Contents.FROM, {"values": iterable}
    if isinstance(container, shapes.View) and not container.length:
        data = convert.array(container.element, 0)
        yield Contents.COUNTED, {"data": data, "length": _COUNT}
        yield Contents.RANGED, {"begin": data, "end": data}
    if container.kind.resize and is_resizable:
        yield Contents.SIZED, {"n": _COUNT}
        yield Contents.FILLED, {"n": _COUNT, "value": _unread(incoming_part(convert, container.element))}
    if isinstance(container, shapes.Sequence):
        yield Contents.VALUES, {"values": whole}


def _candidate(
    convert: Converter, table: Table, contents: Contents, values: dict[str, Incoming], precedence: int
) -> Candidate:
    facts, type_, is_variadic = convert.facts, table.container.type, contents is Contents.VALUES
    parameters = tuple(
        PythonParameter(
            name,
            value.loader,
            table.taken[-1] if is_variadic else value.hint,
            chosen({ParameterFlag.KEPT: value.how is not Take.LOADED and facts.pointers.borrows(value.type)}),
        )
        for name, value in values.items()
    )
    fills_afterwards = bool(values) and all(value.how is Take.LOADED for value in values.values())
    in_place = facts.abilities.of(type_).made_in_place and not fills_afterwards
    docs = (
        function.doc
        for function in facts.classes.public_functions(type_)
        if function.role is Role.CONSTRUCTOR and function.doc and not function.is_template
        if [p.type.kind for p in function.parameters if not p.has_default] == _DOCUMENTED_BY.get(contents)
    )
    overload = Overload(
        NewContainerBody(table.container, contents, tuple(values.items()), in_place, fills_afterwards),
        None,
        parameters,
        hints.NONE,
        binds_of(values.values()),
        chosen({OverloadFlag.VARIADIC: is_variadic}),
        makes=type_ if in_place else None,
        doc=next(docs, ""),
        precedence=precedence,
    )
    return Candidate(INIT, ((overload,),), purpose=Purpose.CONSTRUCT)
