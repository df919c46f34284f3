"""The bs::Container of an ordinary class that can be iterated, measured or exported."""

from bindsmith.facts.shapes import Operation, Sequence, Variant
from bindsmith.infer.ranges import FieldStore, OwnStore
from bindsmith.lower import fragments as cpp
from bindsmith.lower.code import Lower, at, needs_of, size_of, spell
from bindsmith.lower.elements import element_list
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.operations import operation_function
from bindsmith.plan.containers.protocols import ByIndex, Measure, RangeTable, Span, Walker
from bindsmith.plan.flags import ContainerFlag, chosen

_DISTANCE = "self.end() - self.begin()"


def range_table(lower: Lower, table: RangeTable) -> Fragment:
    elements = element_list(lower, table.type, [lower.element(table.element)] if table.element else [])
    parts = {"span": table.span, "at" if isinstance(table.items, ByIndex) else "walker": table.items}
    needs = {member: range_part(lower, part) for member, part in parts.items() if part}
    flags = {
        ContainerFlag.CONTIGUOUS: table.exports,
        ContainerFlag.CONSTANT: table.is_constant,
        ContainerFlag.UNSIZED: not table.has_length,
    }
    members = {"hooks": "bs::member_hooks", "elements": elements.name, "flags": cpp.flags(chosen(flags))}
    members |= {member: f"&{part.name}" for member, part in needs.items()}
    if stores := [range_part(lower, store) for store in table.stores]:
        listed = [*(store.name for store in stores), "nullptr"]
        needs["stores"] = cpp.rows(lower.name("stores", table.type), "const bs::Store", listed, stores)
        members["stores"] = needs["stores"].name
    return cpp.table(lower.name("container", table.type), "bs::Container", members, [elements, *needs.values()])


def range_part(lower: Lower, part: Span | ByIndex | Walker | FieldStore | OwnStore) -> Fragment:
    match part:
        case Span(type_, measure, method):
            data = "self.data()" if measure is Measure.DATA_AND_SIZE else "nullptr"
            size = _DISTANCE if measure is Measure.DISTANCE else f"self.{method}()"
            return operation_function(lower, type_, Operation.SPAN, [f"return {{{data}, bs::Size({size})}};"])
        case ByIndex(type_, item):  # its size() need not be the distance between its iterators
            statements = [
                f"if (i >= bs::Size({_DISTANCE})) return {{}};",
                f"return bs::Finder<{item.bare}>::of(self.begin()[i], place);",
            ]
            return operation_function(lower, type_, Operation.AT, statements)
        case Walker():
            return _walker(lower, part)
        case OwnStore(holder, has_data):
            array = "self.data(), self.size()" if has_data else f"self.begin(), {_DISTANCE}"
            statements = [f"auto &self = *static_cast<{holder.bare} *>(object);", f"return bs::bytes_of({array});"]
            return cpp.function(lower.name("store", holder), "bs::Span", "void *object", statements, [cpp.CONTAINERS])
        case FieldStore():
            return _field_store(lower, part)


def _field_store(lower: Lower, store: FieldStore) -> Fragment:
    """The field is reached by its offset, since it may be private."""
    container, owner = store.container, store.owner.bare
    if isinstance(container, Sequence):
        span = f"bs::bytes_of({spell(container, container.kind.data)}, {size_of(container)})"
    else:
        state, value = spell(container, container.kind.index), at(container, i=str(store.index))
        is_held = f"{state} == {store.index}" if isinstance(container, Variant) else state
        span = f"{is_held} ? bs::bytes_of(__builtin_addressof({value}), 1) : bs::Span{{}}"
    statements = [
        f"if (sizeof({owner}) != {store.owner_size}) return {{}};  // the offset is for another compiler",
        f"auto *fields = reinterpret_cast<char *>(({owner} *)static_cast<{store.holder.bare} *>(object));",
        f"auto &self = *reinterpret_cast<{container.type.bare} *>(fields + {store.offset});",
        f"return {span};",
    ]
    name = lower.unique(f"store {store.holder.display} {store.offset} {store.index}", owner)
    return cpp.function(name, "bs::Span", "void *object", statements, [cpp.CONTAINERS])


def _walker(lower: Lower, walker: Walker) -> Fragment:
    walk = f"bs::Walk<{walker.type.bare}>"
    codes = [lower.outgoing(value) for value in (*(walker.others or ()), walker.given)]
    statements = [f"auto &walk = *static_cast<{walk} *>(state);"]
    if walker.others:
        inside, readonly, live = (code.of("item") for code in codes)
        statements += [
            "auto &item = *walk.at;",
            f"if (walk.holds(__builtin_addressof(item))) return {inside};",
            f"if (readonly) return {readonly};",
            f"return {live};",
        ]
    else:
        statements.append(f"return {codes[0].of('*walk.at')};")
    parameters, needs = "bs::Call &call, void *state, bool readonly", [cpp.CONTAINERS, *needs_of(codes)]
    give = cpp.function(lower.name("give_item", walker.type), cpp.GIVES, parameters, statements, needs)
    return cpp.row(lower.name("walker", walker.type), "constexpr bs::Walker", [f"{walk}::walker({give.name})"], [give])
