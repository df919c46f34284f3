"""The C++ members of a container: which give way to the runtime's, and what guards the others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bindsmith.model.declarations import Access, Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan.compiler import Compiler
from bindsmith.plan.containers import code
from bindsmith.plan.containers.catalog import COLLECTION_SHAPES, Container
from bindsmith.plan.containers.methods import Method
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.hierarchy import ancestors
from bindsmith.plan.literals import cpp_string

# By the standard library's conventions, these name a container's machinery rather than its contents.
_MACHINERY = re.compile(r"iterator|allocator|node_|_compare|_reference|initializer_list", re.IGNORECASE)
_PROTOCOL_OPERATORS = re.compile(r"operator ?(\[\]|=|==|!=|<=?>?|>=?|->)")
_RESIZES = re.compile(
    r"_*(add|append|assign|clear|delete|emplace|erase|extend|grow|insert|load|pop|push|"
    r"re(alloc|move|serve|set|size)|shrink|swap|truncate)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class MemberAdjustment:
    replaced: bool = False  # the runtime serves it
    prologue: tuple[str, ...] = ()  # statements that its thunk runs first
    needs: tuple[Fragment, ...] = ()


def public_functions(compiler: Compiler, type_: Type) -> list[Function]:
    functions = (
        function for owner in ancestors(compiler, type_, public=True) for function in compiler.members(owner).functions
    )
    return [function for function in functions if function.access is Access.PUBLIC and not function.deleted]


def resize_guard(type_: Type, function: Function) -> MemberAdjustment | None:
    """For a class that holds storage which Python may have exported. Only its name says that a method resizes."""
    if function.role is not Role.METHOD or function.const or not _RESIZES.match(function.name):
        return None
    return MemberAdjustment(
        prologue=(f"bs::will_resize(a[0].pointer, sizeof({type_.bare}));",), needs=(code.CONTAINERS,)
    )


class Adjuster:
    def __init__(self, tools: Toolkit, container: Container, served: Sequence[Method]) -> None:
        self._tools, self._container = tools, container
        self._served = {method.name for method in served}
        compiler = tools.context.compiler
        positions = (f.result for f in public_functions(compiler, container.type) if f.name in ("begin", "end"))
        # Its other template arguments are comparisons, hashes and allocators.
        bases = (base for base in ancestors(compiler, container.type) if not tools.catalog.find(base))
        machinery = {*positions, *container.type.type_arguments, *bases}
        self._contents = {container.type, *(part.plain for part in container.parts)}
        self._machinery = {type_.plain for type_ in machinery if type_.kind in (Kind.RECORD, Kind.POINTER)}

    def adjust(self, function: Function) -> MemberAdjustment:
        if self._is_replaced(function):
            return MemberAdjustment(replaced=True)
        if function.role is not Role.METHOD:
            return MemberAdjustment()
        container, bare = self._container, self._container.type.bare
        prologue = []
        if condition := container.kind.preconditions.get(function.name):
            arguments = {name: _integer_argument(function, index) for index, name in enumerate("ab")}
            holds = f"[&](auto &self) {{ return {container.spell(condition, **arguments)}; }}"
            said = cpp_string(f"{function.name}() needs {_readable(condition, function)}")
            prologue.append(f"bs::require({holds}(*static_cast<{bare} *>(a[0].pointer)), {said});")
        if container.shape in ("sequence", "set", "map") and not container.length:
            if not function.const and not self._gives_element(function):
                prologue.append(f"bs::changing(a[0], sizeof({bare}));")
        return MemberAdjustment(prologue=tuple(prologue), needs=(code.CONTAINERS,))

    def _gives_element(self, function: Function) -> bool:
        return (
            not function.parameters
            and function.result.is_reference
            and function.result.target.plain in self._container.parts
        )

    def _is_replaced(self, function: Function) -> bool:
        container = self._container
        if function.name in container.kind.own:
            return False
        if function.name in self._served or _PROTOCOL_OPERATORS.fullmatch(function.name):
            return True
        takes_itself = [p.type for p in function.parameters if p.type.referent.plain == container.type]
        if function.role is Role.CONSTRUCTOR:
            return self._is_replaced_constructor(function, bool(takes_itself))
        if function.name == "operator<<" and function.role is not Role.METHOD and function.result.is_reference:
            return True
        if container.shape not in COLLECTION_SHAPES:
            return function.result.is_reference and function.result.target.plain != container.type
        # Links cannot follow elements from one container into another.
        if self._tools.points_elsewhere(container.type) and any(
            t.is_reference and not t.target.const for t in takes_itself
        ):
            return True
        return self._shows_machinery(function)

    def _is_replaced_constructor(self, function: Function, copies: bool) -> bool:
        if function.is_template or copies or not function.parameters or self._shows_machinery(function):
            return True
        if self._container.shape not in ("sequence", "set", "map"):
            return True
        return bool(self._container.kind.resize) and function.parameters[0].type.kind is Kind.INTEGER

    def _shows_machinery(self, function: Function) -> bool:
        written = [type_.referent.plain for type_ in (function.result, *(p.type for p in function.parameters))]
        # Insertions and searches return an iterator as the first of a pair.
        paired = [part for type_ in written if type_.template == "std::pair" for part in type_.type_arguments[:1]]
        return any(self._is_machinery(type_) for type_ in (*written, *paired) if type_ not in self._contents)

    def _is_machinery(self, type_: Type) -> bool:
        if type_ in self._machinery:
            return True
        return type_.kind is Kind.RECORD and bool(_MACHINERY.search(self._tools.context.compiler.name_of(type_).name))


def _integer_argument(function: Function, index: int) -> str:
    if index >= len(function.parameters):
        return "bs::Size(0)"
    return f"bs::Size(a[{index + 1}].source ? a[{index + 1}].integer : 0)"


def _readable(condition: str, function: Function) -> str:
    names = [*(parameter.name.strip("_") or "n" for parameter in function.parameters), "0", "0"]
    return condition.replace("$a", names[0]).replace("$b", names[1]).replace("self.", "")
