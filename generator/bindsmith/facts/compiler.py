"""All that may be asked of the compiler. Each question costs a parse, so it is asked of many things at once."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from bindsmith.model.bodies import Body, Concealed, Destructor, Slot, Writes
from bindsmith.model.declarations import (
    Declaration,
    Enumeration,
    Function,
    Layout,
    Members,
    Namespaces,
    Traits,
    TypeName,
)
from bindsmith.model.generics import Generic, Instantiation, TemplateCall
from bindsmith.model.lengths import Extent
from bindsmith.model.questions import Instantiated, OperatorCall
from bindsmith.model.types import Type
from bindsmith.model.variadics import Constant, Reads


class Compiler(Protocol):
    def declarations(self, wanted: Callable[[tuple[str, ...]], bool]) -> Sequence[Declaration]:
        """What the library declares at namespace scope, in order, then its macros, chosen by qualified name."""

    def functions(self) -> Sequence[Function]:
        """All of the library's at namespace scope, without templates."""

    def remarks(self, function: Function) -> str:
        """The last comment before it, of any style and even if other declarations lie between."""

    def definition_text(self, function: Function) -> str:
        """Empty if none is in sight."""

    def va_args(self, function: Function) -> Reads:
        """What its body reads from its `...`, if that is in sight."""

    def constants_before_rest(self, function: Function) -> Iterable[Constant]:
        """Those that its last parameter, an enum or an integer, might be given."""

    def namespaces(self) -> Namespaces:
        """Those that the library opens."""

    def mentions(self, names: tuple[str, ...]) -> bool:
        """Whether the code of the library's headers holds one of these names, spelled just so."""

    def has_text(self, pattern: re.Pattern[str]) -> bool:
        """Whether it is in the library's headers, outside comments."""

    def thrown_names(self) -> frozenset[str]:
        """The unqualified names of the classes that the library's headers and sources throw."""

    def bases_of_thrown(self) -> frozenset[str]:
        """The same of those classes' bases."""

    def exports_type_info(self, type_: Type) -> bool:
        """Whether one of the libraries does, for a class that declares a method."""

    def dependents(self, variables: frozenset[str]) -> frozenset[str]:
        """With these qualified names, those of all the functions and classes whose code in the headers leads to one."""

    def release(self) -> None:
        """Frees memory that the functions read so far are unlikely to need again. It changes no answer."""

    def prepare(self, types: Iterable[Type]) -> None:
        """Instantiates these classes in one go, so that the next five methods answer at once."""

    def name_of(self, type_: Type) -> TypeName: ...

    def enumeration(self, type_: Type) -> Enumeration: ...

    def layout(self, type_: Type) -> Layout: ...

    def members(self, type_: Type) -> Members: ...

    def traits(self, type_: Type) -> Traits: ...

    def body(self, function: Function) -> Body | None:
        """None if none is in sight. A virtual function's stands for those of its overriders too."""

    def passes_itself_on(self, function: Function) -> bool:
        """Whether any visible method of its class, or of a base, uses `this` as a value."""

    def global_targets(self) -> frozenset[tuple[tuple[str, ...], Type]]:
        """Each namespace with a class that a variable there points to, or a function with no parameters does."""

    def extents(self, function: Function) -> Mapping[int, Extent]:
        """Of its pointer parameters, by index, if its body is in sight."""

    def frame(self, function: Function) -> tuple[Type, ...] | None:
        """The objects that a generator makes as it runs, or None if its body is out of sight."""

    def shaped_first(self, function: Function) -> frozenset[int]:
        """The parameters whose first use in its visible body assigns or resizes them."""

    def destructor(self, type_: Type) -> Destructor:
        """Of a class that declares one."""

    def behind_pimpls(self, type_: Type) -> tuple[Concealed, ...]:
        """Where one of the `sources` defines its destructor."""

    def concealed_in(self, type_: Type) -> tuple[Concealed, ...]:
        """Of a container whose elements are of a private class."""

    def slot(self, function: Function) -> Slot | None:
        """None unless its body is in sight, and returns nothing but members and static variables."""

    def writes(self, function: Function) -> Writes: ...

    def resolve_types(self, spellings: Sequence[str], *, suggest: bool = False) -> list[Type | str]:
        """The types that a preset writes, or the compiler's errors, with the names that were meant if `suggest`."""

    def resolve_entries(self, entries: Sequence[tuple[str, str]]) -> list[Instantiated]:
        """What entries of `instantiate` mean. Each is its C++ and where it is written."""

    def resolve_operators(self, calls: Sequence[OperatorCall]) -> list[Function | None]:
        """The function that each call picks."""

    def generics(self, template: Function) -> list[Generic]:
        """The public overloads of a function template."""

    def accepts(self, calls: Sequence[TemplateCall]) -> list[bool]:
        """Whether each call picks its own template, whatever its body would make of the arguments."""

    def instantiate(self, calls: Sequence[TemplateCall]) -> list[Instantiation | None]:
        """The function that each call picks, unless that or its body does not compile."""

    def iterators(self, types: Sequence[Type]) -> list[tuple[Type | None, Type | None]]:
        """What each class's `begin()` gives, and what that points to."""

    def item_of_result(self, function: Function, owner: Type | None) -> Type | None:
        """What `*begin()` is of its result, whose type may have no name."""

    def hashable(self, types: Sequence[Type]) -> list[Type]:
        """Those that have a std::hash."""
