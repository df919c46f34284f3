"""The functions of a bs::Container, each made from one of its kind's expressions."""

from collections.abc import Sequence

from bindsmith.facts.shapes import Container, Operation, Tuple
from bindsmith.lower import fragments as cpp
from bindsmith.lower.code import Lower, at, size_of, spell
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.gathering import entry_parts, loop_over_entries
from bindsmith.model.types import Type

# The result, and the parameters after the container.
_SIGNATURES = {
    Operation.SPAN: ("bs::Span", ""),
    Operation.LIMIT: ("bs::Size", ""),
    Operation.EACH: ("void", ", bs::Visitor &visit"),
    Operation.AT: ("bs::Reached", ", bs::Size i, void *place"),
    Operation.SET: ("void", ", bs::Size i, void *value"),
    Operation.APPEND: ("void", ", void *value"),
    Operation.POP: ("void", ""),
    Operation.INSERT: ("void", ", bs::Size i, void *value"),
    Operation.ERASE: ("void", ", bs::Size i, bs::Size n"),
    Operation.RESIZE: ("void", ", bs::Size n"),
    Operation.COUNT: ("bs::Size", ", void *key"),
    Operation.FIND: ("bs::Reached", ", void *key, void *place"),
    Operation.MATCHES: ("void", ", void *key, bs::Visitor &visit"),
    Operation.ADD: ("void", ", void *key, void *value"),
    Operation.REMOVE: ("void", ", void *key"),
    Operation.CLEAR: ("void", ""),
    Operation.PART: ("void", ", bs::Size i, bs::Size n, void *place"),
}


def operation_function(lower: Lower, type_: Type, operation: Operation, statements: Sequence[str]) -> Fragment:
    result, parameters = _SIGNATURES[operation]
    statements = [f"auto &self = *static_cast<{type_.bare} *>(object);", *statements]
    return cpp.function(
        lower.name(cpp.word(operation), type_), result, f"void *object{parameters}", statements, [cpp.CONTAINERS]
    )


def kind_operation(lower: Lower, container: Container, operation: Operation) -> Fragment:
    write = _of_tuple if isinstance(container, Tuple) else _of_collection
    return operation_function(lower, container.type, operation, write(container, operation))


def _of_tuple(container: Container, operation: Operation) -> list[str]:
    if operation is Operation.SPAN:
        return [f"return {{nullptr, {len(container.parts)}}};"]
    cases = [_reached(part, at(container, i=str(i))) for i, part in enumerate(container.parts)]
    return cpp.switch("i", cases or ["{}"])


def _of_collection(container: Container, operation: Operation) -> list[str]:
    kind, key_type = container.kind, container.parts[0]
    key, value = f"(*static_cast<const bs::Same<{key_type.bare}> *>(key))", _moved(container.element, "value")
    match operation:
        case Operation.SPAN:
            return [f"return {{{spell(container, kind.data or 'nullptr')}, bs::Size({size_of(container)})}};"]
        case Operation.LIMIT:
            return [f"return {spell(container, kind.limit)};"]
        case Operation.EACH:
            return cpp.block(loop_over_entries(container), [_visit(container)])
        case Operation.AT | Operation.FIND:
            return [f"return {_reached(container.element, at(container, i='i', key=key))};"]
        case Operation.COUNT:
            return [f"return {spell(container, kind.count, key=key)};"]
        case Operation.MATCHES:
            loop = f"for (auto [at, end] = {spell(container, kind.matches, key=key)}; at != end; ++at)"
            return cpp.block(loop, ["auto &&entry = *at;", _visit(container)])
        case Operation.ADD:
            return [f"{spell(container, kind.insert, key=_moved(key_type, 'key'), value=value)};"]
        case Operation.PART:
            part = spell(container, kind.make, data=f"({spell(container, kind.data)} + i)", n="n")
            return [f"::new (place) {container.type.bare}({part});"]
        case Operation.REMOVE:
            return [f"(void){spell(container, kind.erase, key=key)};"]
    return [f"{spell(container, getattr(kind, cpp.word(operation)), i='i', n='n', value=value)};"]


def _reached(part: Type, expression: str) -> str:
    found = f"bs::Finder<{part.bare}>::of({expression}, place)"
    return f"bs::Reached{{{found}.element, true}}" if part.const else found


def _moved(part: Type, name: str) -> str:
    return f"bs::moved(*static_cast<{part.bare} *>({name}))"


def _visit(container: Container) -> str:
    entries = zip(container.parts, entry_parts(container), strict=True)
    return f"if (!visit({', '.join(f'bs::pointer_to<{part.bare}>({entry})' for part, entry in entries)})) return;"
