"""C++ declarations."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from bindsmith.model.types import VOID, Type

# For each namespace, itself if it declares anything, and those that it stands for through `using` or as an alias.
Namespaces = Mapping[tuple[str, ...], tuple[tuple[str, ...], ...]]


class Access(Enum):
    PUBLIC = auto()
    PROTECTED = auto()
    PRIVATE = auto()


@dataclass(frozen=True, kw_only=True, slots=True)
class Declaration:
    name: str
    scope: tuple[str, ...] = ()  # enclosing namespaces and classes, without inline and unnamed namespaces
    header: str = ""  # as it is included
    line: int = 0
    doc: str = ""
    access: Access = Access.PUBLIC

    @property
    def qualified(self) -> str:
        return "::".join((*self.scope, self.name))

    @property
    def declaration(self) -> str:
        return self.qualified


class Direction(Enum):
    IN = auto()
    OUT = auto()
    IN_OUT = auto()


@dataclass(frozen=True)
class Proxy:
    """What a parameter is declared as, where the preset has it stand for the type that this is made from."""

    type: Type
    direction: Direction


@dataclass(frozen=True)
class Parameter:
    name: str  # empty if it has none
    type: Type  # an array has decayed to a pointer
    has_default: bool = False
    default: str = ""  # the expression, qualified to work at global scope; empty where the compiler hides it
    default_is_empty: bool = False  # null, zero or `T()`
    array_length: int | None = None  # if it is declared as an array; -1 for `[]`
    lifetimebound: bool = False
    noescape: bool = False
    nonnull: bool = False
    nullable: bool = False  # marked _Nullable
    alias: str = field(default="", compare=False)  # the qualified name of the typedef that it is declared with
    proxy: Proxy | None = None

    @property
    def declared_type(self) -> Type:
        return self.proxy.type if self.proxy else self.type


class Role(Enum):
    FUNCTION = auto()
    STATIC = auto()
    METHOD = auto()
    CONSTRUCTOR = auto()
    CONVERSION = auto()


@dataclass(frozen=True, kw_only=True, slots=True)  # with this many fields, each would have a large dict
class Function(Declaration):
    role: Role = Role.FUNCTION
    callee: str = ""  # what a call writes: qualified unless it is a method or a hidden friend
    parameters: tuple[Parameter, ...] = ()
    result: Type = VOID
    result_alias: str = field(default="", compare=False)  # the typedef that a number comes back as
    const: bool = False
    ref_qualifier: str = ""  # "", "&" or "&&"
    noexcept: bool = False
    virtual: bool = False
    pure: bool = False
    final: bool = False
    explicit: bool = False
    is_cast: bool = False  # no name reaches it: `operator auto`, which compilers name differently, or the way to a base
    variadic: bool = False
    has_va_list: bool = False  # as a last parameter, for which the `...` stands in
    has_sentinel: bool = False  # an attribute says that a null pointer ends its `...`
    printf_format: int | None = None  # the parameter that an attribute says is one
    is_macro: bool = False
    alias_of: "Function | None" = None  # for a macro that is only another name
    deleted: bool = False
    inline: bool = True  # the headers define it
    is_template: bool = False  # then it stands for all the templates of its name, and has no parameters
    patterns: tuple[int, ...] = field(default=(), compare=False)  # how the front end finds those that can be called
    is_instantiation: bool = False  # of a function template, that no preset names
    is_constructor_template: bool = False
    deprecated: str | None = None
    undefined: str = ""  # itself, or something that its body needs, that no library defines
    uncallable: str = ""  # why an attribute forbids a call from the module
    origin: int | None = field(default=None, compare=False)  # how the front end finds its body

    @property
    def parameter_list(self) -> str:
        types = [parameter.type.display for parameter in self.parameters]
        return ", ".join([*types, "..."] if self.variadic else types)

    @property
    def qualifiers(self) -> str:
        return (" const" if self.const else "") + (f" {self.ref_qualifier}" if self.ref_qualifier else "")

    @property
    def declaration(self) -> str:
        return self.qualified if self.is_template else f"{self.qualified}({self.parameter_list}){self.qualifiers}"


@dataclass(frozen=True, kw_only=True)
class Field(Declaration):
    type: Type
    bits: int = 0
    in_union: bool = False
    mutable: bool = False
    packed: bool = False
    offset: int | None = None  # in bytes; None inside an anonymous struct or union
    points_to_volatile: bool = False

    @property
    def is_reachable(self) -> bool:
        """Whether a value of its type always lies, aligned, at its offset."""
        return self.offset is not None and not (self.in_union or self.packed)


@dataclass(frozen=True, kw_only=True)
class Variable(Declaration):
    """A global, a static member, an enumerator of an unnamed enum, or a macro."""

    type: Type
    expression: str
    is_macro: bool = False
    per_unit: bool = False  # each source file that includes the header has its own
    undefined: str = ""
    text_length: int | None = None  # in characters, of a constant string that holds a NUL before its end


@dataclass(frozen=True, kw_only=True)
class Alias(Declaration):
    type: Type


@dataclass(frozen=True, kw_only=True)
class TypeName(Declaration):
    """Where a class or enum is declared. An instantiation has its template's name."""

    type: Type
    in_library: bool = True
    outer: Type | None = None  # the class that it is nested in


@dataclass(frozen=True, kw_only=True)
class ClassTemplate(Declaration):
    pass


@dataclass(frozen=True, kw_only=True)
class Unsupported(Declaration):
    """What the headers declare and Python has nothing for. It is there to be reported."""

    kind: str  # such as "macro" or "variable template"; a macro has no scope
    why: str  # a clause, such as "it takes arguments"


@dataclass(frozen=True)
class Enumeration:
    scoped: bool
    enumerators: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Base:
    type: Type
    access: Access
    virtual: bool


@dataclass(frozen=True)
class Layout:
    """What a class holds, whatever the access."""

    complete: bool
    bases: tuple[Base, ...] = ()
    fields: tuple[Field, ...] = ()  # with those of its anonymous structs and unions
    is_union: bool = False
    user_destructor: bool = False
    allocates: bool = False  # it has a public operator new
    allows_new: bool | None = None  # one of them serves a plain `new`; None if it declares no operator new
    user_copy: bool = False  # it declares a copy or move constructor
    defaulted_copy: bool = False  # its copy constructor is `= default`
    has_virtuals: bool = False  # that it declares itself
    size: int = 0


@dataclass(frozen=True)
class Members:
    """What a class declares itself, whatever the access."""

    functions: tuple[Function, ...] = ()  # constructors, methods and friends
    variables: tuple[Variable, ...] = ()
    types: tuple[TypeName | Alias | ClassTemplate, ...] = ()
    using: tuple[tuple[str, Access], ...] = ()  # names brought in from bases
    inherits_constructors: bool = False
    unsupported: tuple[Unsupported, ...] = ()


@dataclass(frozen=True)
class Traits:
    """What the compiler and the linker say of a complete class. A yes to copying still needs a probe."""

    trivially_copyable: bool = False
    trivially_destructible: bool = False
    default_constructible: bool = False
    copy_constructible: bool = False
    copies_implicitly: bool = False  # its copy constructor is not explicit
    copies_mutable: bool = False  # as `T(T &)` does too
    move_constructible: bool = False
    copy_assignable: bool = False
    destructible: bool = False
    polymorphic: bool = False
    virtual_destructor: bool = False
    abstract: bool = False
    final: bool = False
    aggregate: bool = False
    has_type_info: bool = True
    has_virtual_table: bool = True  # else only the library's own constructors can make one
