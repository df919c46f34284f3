"""The stubs of the members that the runtime adds to a class."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from bindsmith.facts.shapes import Feature, View
from bindsmith.lower.hints import HintWriter
from bindsmith.plan import hints
from bindsmith.plan.bindings import Class
from bindsmith.plan.containers.protocols import Table
from bindsmith.plan.flags import ClassFlag
from bindsmith.plan.hints import Hint, Name

# The parameters after `self`, and the result. {T} is an element and {In} what one is made from; {K} and {KIn} likewise
# for a key. A method that is not listed comes from an abstract base.
_SIZED = {"__len__ size": [") -> {int}"], "empty": [") -> {bool}"]}
_SIGNATURES = {
    Feature.SEQUENCE: {
        **_SIZED,
        "__getitem__": [", index: {int}, /) -> {T}", ", index: {slice}, /) -> {Slice}"],
        "get": [", /) -> {list}[{T}]", ", i: {int}, /) -> {T}"],
        "at": [", i: {int}, /) -> {T}"],
        "front back": [") -> {T}"],
        "begin end cbegin cend": [") -> {Position}"],
    },
    Feature.CONTIGUOUS: {"data": [") -> {Pointer}[{T}]"]},
    Feature.SETTABLE: {
        "__setitem__": [
            ", index: {int}, value: {In}, /) -> None",
            ", index: {slice}, value: {Iterable}[{In}], /) -> None",
        ],
        "put": [
            ", i: {int}, value: {In}, /) -> {Self}",
            ", other: {Iterable}[{In}], /) -> {Self}",
            ", /, *values: {In}) -> {Self}",
        ],
        "reverse": [") -> None"],
        "sort": [", *, key: {Callable}[[{T}], {Any}] | None = None, reverse: {bool} = False) -> None"],
    },
    Feature.GROWABLE: {
        "append": [", value: {In}, /) -> None"],
        "extend": [", values: {Iterable}[{In}], /) -> None"],
        "push_back": [", value: {In}, /) -> {Self}"],
    },
    Feature.RESIZABLE: {
        "__delitem__": [", index: {int} | {slice}, /) -> None"],
        "insert": [", index: {int}, value: {In}, /) -> None", ", position: {Position}, value: {In}, /) -> {Position}"],
        "clear": [") -> None"],
        "pop_back": [") -> {T}"],
        "resize": [", n: {int}, value: {In} = ..., /) -> None"],
        "erase": [", first: {Position}, last: {Position} = ..., /) -> {Position}"],
    },
    Feature.TUPLE: {
        "__len__": [") -> {int}"],
        "__getitem__": [", index: {int} | {slice}, /) -> {Any}"],
        "__setitem__": [", index: {int}, value: {Any}, /) -> None"],
        "put": [", other: {Whole} | {Self}, /) -> {Self}"],
    },
    Feature.VALUE: {"get value": [") -> {T}"], "put": [", value: {In}, /) -> {Self}"]},
    Feature.KEYED: {
        **_SIZED,
        "__iter__": [") -> {Iterator}[{K}]"],
        "__contains__": [", key: {object}, /) -> {bool}"],
        "count erase": [", key: {KIn}, /) -> {int}"],
        "contains": [", key: {KIn}, /) -> {bool}"],
        "clear": [") -> None"],
    },
    Feature.SET: {
        "add discard remove": [", key: {KIn}, /) -> None"],
        "insert": [", key: {KIn}, /) -> {bool}"],
        "pop": [") -> {K}"],
        "update": [", /, *others: {Iterable}[{KIn}]) -> None"],
        "issubset issuperset": [", other: {Iterable}[{object}], /) -> {bool}"],
        "union intersection difference symmetric_difference": [", other: {Iterable}[{K}], /) -> {set}[{K}]"],
    },
    Feature.UNIQUE_SET: {
        "isdisjoint": [", other: {Iterable}[{object}]) -> {bool}"],
        "__rand__ __ror__ __rsub__ __rxor__": [", other: {Set}[{K}], /) -> {set}[{K}]"],
    },
    Feature.MAP: {
        "__getitem__ at": [", key: {KIn}, /) -> {Found}"],
        "__setitem__": [", key: {KIn}, value: {Given}, /) -> None"],
        "__delitem__": [", key: {KIn}, /) -> None"],
        "put": [", key: {KIn}, value: {Given}, /) -> {Self}"],
        "insert": [", key: {KIn}, value: {In}, /) -> {bool}"],
    },
    Feature.UNIQUE_MAP: {
        "get": [", key: {KIn}, default: None = None, /) -> {Maybe}", ", key: {KIn}, default: {T}, /) -> {T}"]
    },
    Feature.MULTIMAP: {"items": [") -> {list}[{tuple}[{K}, {T}]]"]},
}
_BY_METHOD = {
    (feature, name): signatures
    for feature, methods in _SIGNATURES.items()
    for names, signatures in methods.items()
    for name in names.split()
}
_ABSTRACT = ("insert", "add", "discard")
_NAMES: Mapping[str, Hint] = {
    **{name: Name(name) for name in ("bool", "float", "int", "list", "object", "set", "slice", "tuple")},
    **{name: hints.abstract(name) for name in ("Callable", "Generator", "Iterable", "Iterator", "Set")},
    **{name: Name(f"typing.{name}") for name in ("Any", "ClassVar", "TypeAlias", "overload")},
    "Self": Name("typing_extensions.Self"),
    "Pointer": hints.Cxx("Pointer"),
}


@dataclass(frozen=True)
class Added:
    name: str
    text: str  # with a field for each name or hint
    fields: Mapping[str, Hint] = field(default_factory=dict)
    is_method: bool = True

    def written(self, write: HintWriter) -> str:
        return self.text.format_map(_Lookup({**_NAMES, **self.fields}, write))


@dataclass(frozen=True)
class _Lookup:
    """Writes only the hints that are used, since writing one imports its module."""

    fields: Mapping[str, Hint]
    write: HintWriter

    def __getitem__(self, name: str) -> str:
        return self.write(self.fields[name])


def unset(name: str) -> Added:
    return Added(name, f"{name}: {{ClassVar}}[None]\n", is_method=False)


def exports_buffer(bound: Class) -> bool:
    if isinstance(bound.protocol, Table):
        return Feature.BUFFER in bound.protocol.features
    return bool(bound.protocol and bound.protocol.exports and bound.protocol.type == bound.type)  # not its pointee's


def abstract_base(bound: Class) -> Hint | None:
    return bound.protocol.base if isinstance(bound.protocol, Table) else None


def added_members(bound: Class) -> Iterator[Added]:
    protocol = bound.protocol
    if isinstance(protocol, Table):
        yield from _of_table(protocol)
    elif protocol:
        if protocol.item_hint:
            yield _method("__iter__", [") -> {Iterator}[{T}]"], {"T": protocol.item_hint})
        if protocol.has_length:
            yield _method("__len__", [") -> {int}"], {})
    elif ClassFlag.UNPACKS in bound.flags:
        parts = [field.value.hint for field in bound.fields] + [
            each.get.result_hint for each in bound.members.properties
        ]
        yield from _of_stand_in(hints.union(*parts or [hints.ANY]))
    elif ClassFlag.IS_ARRAY in bound.flags:
        yield from _of_stand_in(hints.ANY)
        yield _method("__setitem__", [", index: {Any}, value: {Any}, /) -> None"], {})
        yield _method("__array__", [", dtype: {Any} = None, copy: {bool} | None = None) -> {Any}"], {})
    if ClassFlag.IS_ARRAY in bound.flags and any(each.name == "__mul__" for each in bound.members.functions):
        yield unset("__array_ufunc__")
    if bound.is_future:
        yield from _of_future(bound)
    if abstract_base(bound) or (ClassFlag.COPYABLE in bound.flags and not bound.throwable):
        yield _method("__copy__", [") -> {Self}"], {})
        yield _method("__deepcopy__", [", memo: {object}, /) -> {Self}"], {})


def _method(name: str, signatures: list[str], fields: Mapping[str, Hint]) -> Added:
    decorator = "@{overload}\n" if len(signatures) > 1 else ""
    return Added(name, "".join(f"{decorator}def {name}(self{signature}: ...\n" for signature in signatures), fields)


def _of_stand_in(item: Hint) -> Iterator[Added]:
    yield _method("__iter__", [") -> {Iterator}[{T}]"], {"T": item})
    yield _method("__len__", [") -> {int}"], {})
    yield _method("__getitem__", [", index: {Any}, /) -> {Any}"], {})


def _of_future(bound: Class) -> Iterator[Added]:
    fields = {"T": next((overload.result_hint for overload in bound.members.overloads()), hints.ANY)}
    timed = ", timeout: {float} | None = None) -> "
    for name, signature in {"result get": f"{timed}{{T}}", "wait": f"{timed}None", "done": ") -> {bool}"}.items():
        yield from (_method(each, [signature], fields) for each in name.split())
    yield _method("__await__", [") -> {Generator}[{Any}, None, {T}]"], fields)


def _of_table(table: Table) -> Iterator[Added]:
    features, is_multiple = table.features, table.container.kind.multiple
    given, taken = table.given or (hints.ANY,), table.taken or (hints.ANY,)
    has_iterator = not (Feature.CONTIGUOUS in features and isinstance(table.container, View))
    fields = {
        "T": given[-1],
        "K": given[0],
        "In": taken[-1],
        "KIn": taken[0],
        "Maybe": hints.or_none(given[-1]),
        "Found": hints.tuple_of(given[-1], hints.Written("...")) if is_multiple else given[-1],
        "Given": hints.abstract("Iterable", taken[-1]) if is_multiple else taken[-1],
        "Whole": hints.tuple_of(*taken),
        "Slice": hints.abstract("MutableSequence" if Feature.RESIZABLE in features else "Sequence", given[-1]),
        "Position": hints.Cxx("Iterator" if has_iterator else "Pointer", given[-1:]),
    }
    for method in table.methods:
        # The stub of an unnamed container is seen only as the base of a library's own class.
        is_shown = not table.is_unnamed or method.is_special or method.name in _ABSTRACT
        if is_shown and (signatures := _BY_METHOD.get((method.feature, method.name))):
            yield _method(method.name, signatures, fields)
    if Feature.MAP in features:
        yield unset("__reversed__")
    if Feature.SEQUENCE in features and has_iterator:
        yield Added("Iterator", "Iterator: {TypeAlias} = {Position}\n", fields, is_method=False)
    for index, hint in enumerate(table.given if Feature.TUPLE in features else ()):
        yield _method(f"get{index}", [") -> {T}"], {"T": hint})
