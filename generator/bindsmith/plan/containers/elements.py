"""How the runtime makes, gives and moves one element, and the cxx.Pointers and C arrays that hold some."""

from collections.abc import Callable

from bindsmith.model.types import Kind, Type
from bindsmith.plan.containers import code, methods
from bindsmith.plan.containers.arguments import Arguments
from bindsmith.plan.containers.toolkit import Toolkit, operand
from bindsmith.plan.conversion import Outgoing, Passing
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.literals import cpp_string
from bindsmith.plan.skips import Reason, Unbindable

Works = Callable[[Fragment], bool]

_GIVINGS = {"moved": Passing.TEMPORARY, "copy": Passing.COPY, "readonly": Passing.READONLY}


class Elements:
    def __init__(self, tools: Toolkit, arguments: Arguments) -> None:
        self._tools, self._arguments = tools, arguments

    def element(self, type_: Type, works: Works = lambda _: True) -> Fragment:
        """A bs::Element, with those of its optional functions that work."""
        tools, type_ = self._tools, type_.plain
        if type_.is_reference:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"{type_.display} cannot be reached in place")
        functions = self._functions(type_)
        working = {member: made for member, made in functions.items() if member == "give" or works(made)}
        row, needs = "nullptr", [code.CONTAINERS, *working.values()]
        if "make" in working or "give" not in functions:
            incoming = self._arguments.element(type_)
            row, needs = incoming.row, [*needs, *incoming.needs]
        if layout := tools.layouts.of(type_):
            needs.append(layout)
        is_class = tools.is_bound_class(type_)
        members = {
            "type": row,
            "size": f"sizeof({type_.bare})",
            "align": f"alignof({type_.bare})",
            "cpp": f"&typeid({type_.bare})",
            "layout": f"&{layout.name}" if layout else "",
            "flags": code.flags(
                "Element",
                trivial=tools.is_trivial(type_),
                holds=tools.points_elsewhere(type_),
                consumes=not tools.is_copyable(type_),
            ),
            **{member: made.name for member, made in working.items()},
            **({"move": f"bs::safe_move<{type_.bare}>()"} if is_class and self._needs_moving(type_) else {}),
            "destruct": "" if is_class or tools.is_trivial(type_) else f"bs::destruct_all<{type_.bare}>",
        }
        lacking = "".join(f"_no_{member}" for member in functions if member not in working)
        return code.table(tools.name(f"element{lacking}", type_), "bs::Element", members, needs)

    def pointer(self, pointer: Type) -> Outgoing:
        target = pointer.target
        element = self.element(target)
        hint = self._tools.pointer_hint(self._tools.outgoing(target, Passing.LIVE).hint)
        expression = f"bs::give_pointer(call, {element.name}, $, {str(target.const).lower()})"
        return Outgoing(expression, hint, (element,), borrows=True)

    def array(self, array: Type, passing: Passing) -> Outgoing:
        tools, target = self._tools, array.target
        if array.size < 0:
            return self.pointer(target.pointer())
        element = self.element(target)
        elements = code.rows(tools.name("elements", array), "const bs::Element *const", [f"&{element.name}"], [element])
        members = {
            "hooks": "bs::sequence_hooks",
            "elements": elements.name,
            "flags": code.flags("Container", contiguous=True, fixed=True),
            "methods": cpp_string(methods.names(methods.served({"sequence", "contiguous", "settable"}, ()))),
            "span": f"bs::fixed_span<{array.size}>",
        }
        table = code.table(tools.name("container", array), "bs::Container", members, [elements])
        fields = [f"&{table.name}", cpp_string(array.plain.display), f"&typeid({array.bare})"]
        row = code.row(tools.name("array", array), "bs::Array", fields, [table])
        mutable = passing is Passing.LIVE and not target.const and not array.const
        inner = tools.outgoing(target, Passing.LIVE).hint
        if passing in (Passing.COPY, Passing.TEMPORARY):
            return Outgoing(f"bs::give_array_copy(call, {row.name}, $)", f"list[{inner}]", (row,))
        hint = f"collections.abc.{'Mutable' * mutable}Sequence[{inner}]"
        return Outgoing(f"bs::give_array(call, {row.name}, $, {str(not mutable).lower()})", hint, (row,), borrows=True)

    def _needs_moving(self, type_: Type) -> bool:
        abilities = self._tools.context.abilities.of(type_)
        return abilities.movable and abilities.destructible and not abilities.trivial

    def _functions(self, type_: Type) -> dict[str, Fragment]:
        """Numbers and bound classes need almost none: the runtime knows them already."""
        tools, bare = self._tools, type_.bare
        if tools.layouts.number(type_):
            return {}
        made = {}
        if not tools.is_bound_class(type_):
            made["give"] = self._giver(type_)
            try:
                made["make"] = self._arguments.placer(type_)
            except Unbindable:
                pass  # it can still be read
        is_record = type_.kind is Kind.RECORD
        if not is_record or tools.context.abilities.of(type_).default_constructible:
            name = tools.name("default", type_)
            made["make_default"] = code.function(name, "void", "void *place", [f"::new (place) {bare}();"], ())
        if is_record and "give" in made and not tools.is_trivial(type_):
            move = [f"bs::move<{bare}>(place, from);"]
            made["move"] = code.function(tools.name("move", type_), "void", "void *place, void *from", move, ())
        return made

    def _giver(self, type_: Type) -> Fragment:
        tools = self._tools
        live = tools.outgoing(type_, Passing.LIVE)
        statements, needs = [f"auto &value = *static_cast<{type_.bare} *>(element);"], [code.CONTAINERS, *live.needs]
        for giving, passing in _GIVINGS.items():
            outgoing = tools.outgoing(type_, passing)
            if outgoing.expression != live.expression:
                statements.append(
                    f"if (giving == bs::Giving::{giving}) return {outgoing.of(operand(type_, passing, 'value'))};"
                )
                needs += outgoing.needs
        statements.append(f"return {live.of('value')};")
        parameters = "bs::Call &call, void *element, bs::Giving giving"
        return code.function(tools.name("give_element", type_), code.GIVES, parameters, statements, needs)
