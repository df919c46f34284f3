"""The growing arrays inside an ordinary class that its methods' results may point into."""

from collections.abc import Iterator

from bindsmith.model.declarations import Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan.containers import code
from bindsmith.plan.containers.members import public_functions
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.hierarchy import ancestors


def field_stores(tools: Toolkit, type_: Type) -> Iterator[Fragment]:
    compiler = tools.context.compiler
    arrays = [
        (owner, field, container)
        for owner in ancestors(compiler, type_)
        for field in compiler.layout(owner).fields
        if (container := tools.catalog.find(field.type)) and container.shape == "sequence" and not field.in_union
        if container.kind.data and not container.length
    ]
    results = [f.result for f in public_functions(compiler, type_) if f.role is Role.METHOD] if arrays else []
    # A reference to a number is read at once.
    targets = {
        r.target.plain for r in results if r.kind is Kind.POINTER or (r.is_reference and r.target.kind is Kind.RECORD)
    }
    for owner, field, container in arrays:
        if not targets.isdisjoint(_pieces(tools, container.element.plain)):
            values = {
                "holder": type_.bare,
                "owner": owner.bare,
                "field": field.name,
                "type": field.type.spelling,
                "data": container.spell(container.kind.data or ""),
                "size": container.size,
            }
            name = tools.context.identifiers.unique(f"store {type_.display} {field.name}", owner.bare)
            yield Fragment(name, "containers/store.j2", values, (code.CONTAINERS,))


def own_store(tools: Toolkit, type_: Type, data: str, size: str) -> Fragment:
    statements = [f"auto &self = *static_cast<{type_.bare} *>(object);", f"return bs::bytes_of({data}, {size});"]
    return code.function(tools.name("store", type_), "bs::Span", "void *object", statements, [code.CONTAINERS])


def _pieces(tools: Toolkit, type_: Type) -> Iterator[Type]:
    """A type, and those of the objects that lie inside one."""
    yield type_
    if type_.kind is Kind.ARRAY:
        yield from _pieces(tools, type_.target.plain)
    elif tools.is_bound_class(type_):
        layout = tools.context.compiler.layout(type_)
        for part in [base.type for base in layout.bases] + [field.type for field in layout.fields]:
            yield from _pieces(tools, part.plain)
