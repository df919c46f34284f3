"""The bs::Container and the constructors of a class of a listed kind."""

import hashlib

from bindsmith.facts import shapes
from bindsmith.lower import fragments as cpp
from bindsmith.lower.code import Lower, needs_of, spell
from bindsmith.lower.elements import element_list
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.literals import cpp_string
from bindsmith.lower.making import tuple_from
from bindsmith.lower.operations import kind_operation
from bindsmith.plan.bodies import Contents, NewContainerBody
from bindsmith.plan.containers.protocols import Table

_HOOKS = {shapes.Indexed: "sequence", shapes.Tuple: "sequence", shapes.Set: "set", shapes.Map: "map"}


def kind_table(lower: Lower, table: Table) -> Fragment:
    container, comments = table.container, _comments(table)
    elements = element_list(lower, container.type, [lower.element(element) for element in table.elements])
    operations = {cpp.word(operation): kind_operation(lower, container, operation) for operation in table.operations}
    hooks = next((name for shape, name in _HOOKS.items() if isinstance(container, shape)), "value")
    members = {
        "hooks": f"bs::{hooks}_hooks",
        "elements": elements.name,
        "flags": cpp.flags(table.flags),
        "methods": cpp_string(" ".join(method.name for method in table.methods if not method.is_special)),
        "comments": comments.name if comments else "",
        "names": cpp_string(" ".join(container.kind.names)) if container.kind.names else "",
        **{member: function.name for member, function in operations.items()},
    }
    needs = [elements, *operations.values(), *filter(None, [comments])]
    return cpp.table(lower.name("container", container.type), "bs::Container", members, needs)


def _comments(table: Table) -> Fragment | None:
    listed = [f"{{{cpp_string(method)}, {cpp_string(doc)}}}" for method, doc in table.comments]
    # Named by its contents, so that a template's instantiations share it.
    name = f"comments_{hashlib.sha256(repr(listed).encode()).hexdigest()[:8]}"
    return cpp.rows(name, "const bs::Comment", [*listed, "{}"], [cpp.CONTAINERS]) if listed else None


def new_container_thunk(lower: Lower, body: NewContainerBody) -> Fragment:
    container, type_, declaration = body.container, body.container.type, lower.declaration(body.container.type)
    codes = [lower.incoming(value) for _, value in body.parameters]
    value = ""
    if body.contents is Contents.PARTS:
        value = tuple_from(container, codes, [f"a[{index + 1}]" for index in range(len(codes))])
    elif body.contents in (Contents.COUNTED, Contents.RANGED):
        size = "bs::checked_count(a[1], a[2])" if body.contents is Contents.COUNTED else "bs::range_size(a[1], a[2])"
        value = spell(container, container.kind.make, data=codes[0].of("a[1]"), n=size)
    elif codes and not body.fills_afterwards:
        is_iterable = body.contents is Contents.FROM and isinstance(container, shapes.Collection)
        value = codes[0].value_of(f"bs::collected(a[1], call, *{codes[0].row})" if is_iterable else "a[1]")
    made = f"bs::construct(a, call, {declaration.name}, new {type_.bare}({value}))"
    if body.contents in (Contents.SIZED, Contents.FILLED):
        made = f"bs::resized({made}, a[1], {'a[2].source' if body.contents is Contents.FILLED else 'nullptr'})"
    elif body.fills_afterwards:
        made = f"bs::extended({made}, a[1].source)"
    return cpp.thunk(
        lower.name(f"new_{cpp.word(body.contents)}", type_),
        f"{type_.display}({', '.join(name for name, _ in body.parameters)})",
        [f"::new (place) {type_.bare}({value});", "return nullptr;"] if body.in_place else [f"return {made};"],
        [cpp.CONTAINERS, declaration, *needs_of(codes)],
    )
