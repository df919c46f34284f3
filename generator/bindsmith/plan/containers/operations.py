"""The functions of a bs::Container, each made from one of its kind's expressions."""

from collections.abc import Mapping, Sequence

from bindsmith.errors import UserError
from bindsmith.model.types import Type
from bindsmith.plan.containers import code
from bindsmith.plan.containers.catalog import Container
from bindsmith.plan.containers.composites import switch
from bindsmith.plan.containers.results import entry_parts
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.fragments import Fragment

# bs::Container's functions, in order: the result, and the parameters after the container.
SIGNATURES = {
    "span": ("bs::Span", ""),
    "limit": ("bs::Size", ""),
    "each": ("void", "bs::Visitor &visit"),
    "at": ("bs::Reached", "bs::Size i, void *place"),
    "set": ("void", "bs::Size i, void *value"),
    "append": ("void", "void *value"),
    "pop": ("void", ""),
    "insert": ("void", "bs::Size i, void *value"),
    "erase": ("void", "bs::Size i, bs::Size n"),
    "resize": ("void", "bs::Size n"),
    "count": ("bs::Size", "void *key"),
    "find": ("bs::Reached", "void *key, void *place"),
    "matches": ("void", "void *key, bs::Visitor &visit"),
    "add": ("void", "void *key, void *value"),
    "remove": ("void", "void *key"),
    "clear": ("void", ""),
}
# The keys of a kind that a function is made from, where they have other names.
_KEYS = {
    "span": ("size", "data"),
    "each": ("each", "entry_key", "entry_value"),
    "find": ("at",),
    "add": ("insert",),
    "remove": ("erase",),
}


def operation(tools: Toolkit, type_: Type, member: str, statements: Sequence[str]) -> Fragment:
    result, parameters = SIGNATURES[member]
    statements = [f"auto &self = *static_cast<{type_.bare} *>(object);", *statements]
    parameters = ", ".join(filter(None, ["void *object", parameters]))
    return code.function(tools.name(member, type_), result, parameters, statements, [code.CONTAINERS])


def operations(tools: Toolkit, container: Container) -> dict[str, Fragment]:
    if container.shape == "tuple":
        bodies = _tuple(container)
    elif container.shape in ("set", "map"):
        bodies = _keyed(container)
    elif container.shape in ("sequence", "view"):
        bodies = _sequence(container, has_layout=bool(tools.layouts.number(container.element)))
    else:
        bodies = {}
    if container.kind.limit:
        bodies["limit"] = [f"return {container.spell(container.kind.limit)};"]
    return {
        member: operation(tools, container.type, member, bodies[member]) for member in SIGNATURES if member in bodies
    }


def report_mistakes(tools: Toolkit, container: Container, errors: Mapping[Fragment, str]) -> None:
    """In a preset's own kind, a failure is a mistake unless the elements can be the cause."""
    project, abilities = tools.context.project, tools.context.abilities
    if container.name not in project.preset.containers:
        return
    are_ordinary = all(abilities.of(part).copyable and abilities.of(part).assignable for part in container.parts)
    for member, fragment in operations(tools, container).items():
        if fragment in errors and (are_ordinary or member in ("span", "at", "each", "count")):
            keys = _KEYS.get(member, (member,))
            raise UserError(
                f"the kind `{container.name}` does not fit {container.type.display}: {errors[fragment]}",
                where=project.where("containers", container.name, keys[0]),
                fix=f"give it a C++ expression for {' and '.join(f'`{key}`' for key in keys)} that compiles",
            )


def _span(container: Container) -> list[str]:
    return [f"return {{{container.spell(container.kind.data or 'nullptr')}, bs::Size({container.size})}};"]


def _find(part: Type, expression: str) -> str:
    if part.const:
        return f"bs::Reached{{bs::Finder<{part.bare}>::of({expression}, place).element, true}}"
    return f"bs::Finder<{part.bare}>::of({expression}, place)"


def _given(part: Type, name: str) -> str:
    return f"bs::moved(*static_cast<{part.bare} *>({name}))"


def _visit(container: Container) -> str:
    entries = zip(container.parts, entry_parts(container), strict=True)
    return f"if (!visit({', '.join(f'bs::pointer_to<{part.bare}>({entry})' for part, entry in entries)})) return;"


def _each(container: Container) -> list[str]:
    return code.block(f"for (auto &&entry : {container.spell(container.kind.each or 'self')})", [_visit(container)])


def _tuple(container: Container) -> dict[str, list[str]]:
    found = [_find(part, container.at(i=str(index))) for index, part in enumerate(container.parts)]
    return {"span": [f"return {{nullptr, {len(found)}}};"], "at": switch("i", found or ["{}"])}


def _sequence(container: Container, has_layout: bool) -> dict[str, list[str]]:
    kind = container.kind
    bodies = {"span": _span(container)}
    if not kind.data:
        bodies["at"] = [f"return {_find(container.element, container.at(i='i'))};"]
    if kind.each:
        bodies["each"] = _each(container)
    for member in ("set", "append", "pop", "insert", "erase", *["resize"] * (has_layout and bool(kind.data))):
        if expression := getattr(kind, member):
            bodies[member] = [f"{container.spell(expression, i='i', n='n', value=_given(container.element, 'value'))};"]
    return bodies


def _keyed(container: Container) -> dict[str, list[str]]:
    kind, key_type = container.kind, container.parts[0]
    key = f"(*static_cast<const bs::Same<{key_type.bare}> *>(key))"
    added = container.spell(kind.insert or "", key=_given(key_type, "key"), value=_given(container.element, "value"))
    bodies = {
        "span": _span(container),
        "each": _each(container),
        "count": [f"return {container.spell(kind.count or '', key=key)};"],
        "add": [f"{added};"],
        "clear": [f"{container.spell(kind.clear)};"],
    }
    if kind.erase:
        bodies["remove"] = [f"(void){container.spell(kind.erase, key=key)};"]
    if kind.matches:
        loop = f"for (auto [at, end] = {container.spell(kind.matches, key=key)}; at != end; ++at)"
        bodies["matches"] = code.block(loop, ["auto &&entry = *at;", _visit(container)])
    elif container.shape == "map":
        bodies["find"] = [f"return {_find(container.element, container.at(key=key))};"]
    return bodies
