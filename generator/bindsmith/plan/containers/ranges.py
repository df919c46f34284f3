"""The protocols that the members of any other class allow: iteration, a length and a buffer."""

from collections.abc import Sequence
from dataclasses import dataclass

from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan.bindings import Protocols
from bindsmith.plan.containers import code
from bindsmith.plan.containers.elements import Elements, Works
from bindsmith.plan.containers.members import public_functions
from bindsmith.plan.containers.operations import operation
from bindsmith.plan.containers.stores import field_stores, own_store
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.conversion import Passing
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.hierarchy import ancestors
from bindsmith.plan.skips import Unbindable

# Iterators that are an address and nothing more, so that an index can stand for one and never dangle.
_INDEXABLE = ("__gnu_cxx::__normal_iterator", "std::__wrap_iter", "std::_Deque_iterator", "std::__deque_iterator")


@dataclass(frozen=True)
class Range:
    type: Type
    iterator: Type | None
    item: Type | None  # what `*iterator` is
    has_size: bool
    data: Type | None  # what `data()` points to
    stores: tuple[Fragment, ...]


def find_ranges(tools: Toolkit, types: Sequence[Type]) -> list[Range]:
    compiler = tools.context.compiler
    types = [type_ for type_ in types if compiler.layout(type_).complete and not _inherits_protocol(tools, type_)]
    methods = {type_: _methods(tools, type_) for type_ in types}
    iterable = [type_ for type_ in types if methods[type_].keys() >= {"begin", "end"}]
    begins = [f"::bindsmith::declval<{type_.bare} &>().begin()" for type_ in iterable]
    spellings = [f"decltype({star}{begin})" for begin in begins for star in ("", "*")]
    resolved = (
        [found if isinstance(found, Type) else None for found in compiler.resolve_types(spellings)] if begins else []
    )
    walks = dict(zip(iterable, zip(resolved[::2], resolved[1::2], strict=True), strict=True))
    ranges = []
    for type_ in types:
        own = methods[type_]
        iterator, item = walks.get(type_, (None, None))
        has_size = any(function.result.kind is Kind.INTEGER for function in own.get("size", ()))
        pointers = [f.result.target for f in own.get("data", ()) if has_size and f.result.kind is Kind.POINTER]
        data = min(pointers, key=lambda target: target.const, default=None)
        has_size &= bool(item or data or "operator[]" in own)
        stores = list(field_stores(tools, type_))
        if data:
            stores.append(own_store(tools, type_, "self.data()", "self.size()"))
        elif item and iterator and iterator.kind is Kind.POINTER:
            stores.append(own_store(tools, type_, "self.begin()", "self.end() - self.begin()"))
        if item or has_size or stores:
            exported = data if data and tools.layouts.of(data) else None
            ranges.append(Range(type_, iterator, item, has_size, exported, tuple(stores)))
    return ranges


def _inherits_protocol(tools: Toolkit, type_: Type) -> bool:
    bases = map(tools.catalog.find, ancestors(tools.context.compiler, type_, public=True))
    return any(base and base.shape in ("sequence", "set", "map") for base in bases)


def _methods(tools: Toolkit, type_: Type) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for function in public_functions(tools.context.compiler, type_):
        needs_nothing = all(parameter.has_default for parameter in function.parameters)
        usable = function.role is Role.METHOD and not (function.undefined or tools.context.rules.is_skipped(function))
        if usable and (needs_nothing or function.name == "operator[]"):
            found.setdefault(function.name, []).append(function)
    return found


def range_protocols(tools: Toolkit, elements: Elements, found: Range, works: Works) -> Protocols:
    type_, lines = found.type, []
    members: dict[str, Fragment] = {}
    element: Type | None = None
    if found.has_size:
        data = "self.data()" if found.data else "nullptr"
        members["span"] = operation(tools, type_, "span", [f"return {{{data}, bs::Size(self.size())}};"])
        element = found.data
    try:
        if found.item and _is_indexable(found) and (not element or element.plain == found.item.referent.plain):
            element = element or found.item.referent
            members |= _indexed(tools, found, found.item.referent)
        elif found.item:
            members["walker"] = _walker(tools, type_, found.item)
        if found.item:
            lines.append(
                f"def __iter__(self) -> collections.abc.Iterator[{tools.outgoing(found.item, Passing.COPY).hint}]: ..."
            )
        rows = [elements.element(element, works)] if element else []
    except Unbindable:
        members, rows, lines = {member: made for member, made in members.items() if member == "span"}, [], []
    failed = [made for made in (*members.values(), *rows) if not works(made)]
    if failed:
        members, rows, lines = {}, [], []
    stores = [store for store in found.stores if works(store)]
    if not (members or stores):
        return Protocols()
    exports, has_size = bool(found.data and rows), found.has_size and "span" in members
    lines += ["def __len__(self) -> int: ..."] * has_size
    lines += ["def __buffer__(self, flags: int, /) -> memoryview: ..."] * exports
    listed = [*(f"&{row.name}" for row in rows), "nullptr"]
    listing = code.rows(tools.name("elements", type_), "const bs::Element *const", listed, [code.CONTAINERS, *rows])
    table = {
        "hooks": "bs::member_hooks",
        "elements": listing.name,
        "flags": code.flags(
            "Container", contiguous=exports, constant=bool(element and element.const), unsized=not has_size
        ),
        **{member: f"&{made.name}" for member, made in members.items()},
    }
    if stores:
        listed = [*(store.name for store in stores), "nullptr"]
        members["stores"] = code.rows(tools.name("stores", type_), "const bs::Store", listed, stores)
        table["stores"] = members["stores"].name
    container = code.table(tools.name("container", type_), "bs::Container", table, [listing, *members.values()])
    return Protocols(container, stub_lines=tuple(lines))


def _is_indexable(found: Range) -> bool:
    iterator = found.iterator
    return bool(iterator and (iterator.kind is Kind.POINTER or iterator.template in _INDEXABLE))


def _indexed(tools: Toolkit, found: Range, element: Type) -> dict[str, Fragment]:
    made = {}
    if not found.has_size:
        made["span"] = operation(tools, found.type, "span", ["return {nullptr, bs::Size(self.end() - self.begin())};"])
    # Its size() need not be the distance between its iterators.
    at = [
        "if (i >= bs::Size(self.end() - self.begin())) return {};",
        f"return bs::Finder<{element.bare}>::of(self.begin()[i], place);",
    ]
    return made | {"at": operation(tools, found.type, "at", at)}


def _walker(tools: Toolkit, type_: Type, item: Type) -> Fragment:
    walk, value = f"bs::Walk<{type_.bare}>", item.referent
    statements = [f"auto &walk = *static_cast<{walk} *>(state);"]
    if item.kind is Kind.LVALUE_REFERENCE:
        given = {
            "if (walk.holds(__builtin_addressof(item))) ": tools.outgoing(value, Passing.COPY),
            "if (readonly) ": tools.outgoing(value.with_const(True), Passing.LIVE),
            "": tools.outgoing(value, Passing.LIVE),
        }
        statements.append("auto &item = *walk.at;")
        statements += [f"{condition}return {outgoing.of('item')};" for condition, outgoing in given.items()]
    else:
        given = {"": tools.outgoing(value, Passing.TEMPORARY)}
        statements.append(f"return {given[''].of('*walk.at')};")
    needs = [code.CONTAINERS, *(need for outgoing in given.values() for need in outgoing.needs)]
    parameters = "bs::Call &call, void *state, bool readonly"
    give = code.function(tools.name("give_item", type_), code.GIVES, parameters, statements, needs)
    return code.row(tools.name("walker", type_), "constexpr bs::Walker", [f"{walk}::walker({give.name})"], [give])
