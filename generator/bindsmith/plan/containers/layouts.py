"""How numbers and plain structures lie in a buffer."""

from bindsmith.model.types import Kind, Type
from bindsmith.plan.containers import code
from bindsmith.plan.containers.catalog import Catalog
from bindsmith.plan.context import Context
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.literals import cpp_string

_INTEGERS = {1: "b", 2: "h", 4: "i", 8: "l"}
_REALS = {4: "f", 8: "d"}


class Layouts:
    def __init__(self, context: Context, catalog: Catalog) -> None:
        self._context, self._catalog = context, catalog
        self._found: dict[Type, Fragment | None] = {}

    def of(self, type_: Type) -> Fragment | None:
        """A bs::Layout, if a buffer can describe the type."""
        if (plain := type_.plain) not in self._found:
            self._found[plain] = self._make(plain)
        return self._found[plain]

    def number(self, type_: Type) -> str:
        """The format of a number that the runtime reads and writes itself, or nothing."""
        if (container := self._catalog.find(type_)) and container.shape == "complex":
            part = container.element
            return f"Z{_REALS[part.size]}" if part.kind is Kind.REAL and part.size in _REALS else ""
        if type_.kind is Kind.INTEGER:
            signed = _INTEGERS.get(type_.size, "")
            return signed if type_.signed else signed.upper()
        return {Kind.BOOL: "?", Kind.CHAR: "c", Kind.REAL: _REALS.get(type_.size, "")}.get(type_.kind, "")

    def _make(self, type_: Type) -> Fragment | None:
        name = self._context.identifiers.of("layout", type_)
        measures = [f"sizeof({type_.bare})", f"alignof({type_.bare})"]
        number = self.number(type_.target if type_.kind is Kind.ENUM else type_)
        if type_.kind is Kind.ARRAY and type_.target.kind is Kind.CHAR:
            number = f"{type_.size}s"
        if number:
            return code.row(name, "const bs::Layout", [cpp_string(number), *measures], [code.COLLECTIONS])
        rows, needs = [], []
        for member, offset, member_type in self._members(type_):
            shape, element = self._dimensions(member_type)
            if not (layout := self.of(element)):
                return None
            shape_text = f"({','.join(shape)})" if shape else ""
            rows.append(
                f'{{{cpp_string(member)}, {offset}, "{shape_text}", &{layout.name}, sizeof({member_type.bare})}}'
            )
            needs.append(layout)
        if not rows:
            return None
        members = code.rows(f"{name}_members", "const bs::LayoutMember", [*rows, "{}"], needs)
        return code.row(name, "const bs::Layout", ["nullptr", *measures, members.name], [members])

    def _members(self, type_: Type) -> list[tuple[str, str, Type]]:
        if self._dimensions(type_)[0]:
            return [("", "0", type_)]
        if type_.kind is not Kind.RECORD or self._catalog.find(type_) or not self._is_plain(type_):
            return []
        layout = self._context.compiler.layout(type_)
        if layout.bases or layout.is_union or any(field.bits or field.in_union for field in layout.fields):
            return []
        offset = f"__builtin_offsetof(bs::Same<{type_.bare}>, {{}})"
        return [(field.name, offset.replace("{}", field.name), field.type) for field in layout.fields]

    def _is_plain(self, type_: Type) -> bool:
        if not self._context.compiler.layout(type_).complete:
            return False
        abilities = self._context.abilities.of(type_)
        return abilities.trivial and abilities.plain_data

    def _dimensions(self, type_: Type) -> tuple[list[str], Type]:
        """The lengths of nested arrays, and their innermost element. A char array is one string."""
        container = self._catalog.find(type_)
        if type_.kind is Kind.ARRAY and type_.size > 0 and type_.target.kind is not Kind.CHAR:
            length, element = str(type_.size), type_.target
        elif container and container.shape == "sequence" and container.kind.data and container.length:
            length, element = container.length, container.element
        else:
            return [], type_
        shape, innermost = self._dimensions(element)
        return ([length, *shape], innermost) if length.isdigit() else ([], type_)
