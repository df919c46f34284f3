"""The plan: everything that the templates need, with every name and type settled."""

from dataclasses import dataclass
from enum import Enum, auto

from bindsmith.model.declarations import Declaration
from bindsmith.model.types import Type
from bindsmith.plan.fragments import Fragment


@dataclass(frozen=True)
class Slot:
    """One Python argument, or the receiver: a bs::Parameter."""

    name: str
    row: str
    hint: str
    flags: frozenset[str] = frozenset()  # of bs::Parameter
    link: int = 0
    rank: int = 50
    default: str = "..."  # as a signature shows it

    @property
    def optional(self) -> bool:
        return not self.flags.isdisjoint(("has_default", "output"))


@dataclass(frozen=True)
class Overload:
    """A bs::Overload. The thunk needs all that its rows name."""

    thunk: Fragment
    receiver: Slot | None
    parameters: tuple[Slot, ...]
    result_hint: str
    flags: frozenset[str] = frozenset()  # of bs::Overload
    makes: str = ""  # a class row's name
    doc: str = ""
    ownership: tuple[str, ...] = ()
    precedence: int = 0  # the lower goes first, whatever the ranks


class Purpose(Enum):
    CALL = auto()
    CONSTRUCT = auto()
    GET = auto()
    GET_CONST = auto()
    SET = auto()


@dataclass(frozen=True)
class Candidate:
    """One way into C++ under one Python name, before the compiler has had its say."""

    name: str
    # Tried in turn; the first whose thunks all compile is bound.
    variants: tuple[tuple[Overload, ...], ...]
    declaration: Declaration | None = None  # None for what no header declares: its failure is no skip
    purpose: Purpose = Purpose.CALL
    flags: frozenset[str] = frozenset()  # of bs::Property
    offset: str = ""  # of a field, in C++
    chosen_at: str = ""  # where the preset gives it its name, other than by a rule


@dataclass(frozen=True)
class Function:
    name: str
    overloads: tuple[Overload, ...]
    flags: frozenset[str] = frozenset()  # of bs::Function


@dataclass(frozen=True)
class Field:
    name: str
    member: str
    row: str
    hint: str
    readonly: bool
    doc: str
    needs: tuple[Fragment, ...]
    check: Fragment  # compiles if the row will


@dataclass(frozen=True)
class Property:
    name: str
    get: Overload
    get_const: Overload | None
    set: Overload | None
    flags: frozenset[str]  # of bs::Property
    offset: str


@dataclass(frozen=True)
class Reference:
    """How generated code and stubs name a bound class or enum."""

    type: Type
    row: str  # the name of its bs::Class or bs::Enum
    module: str
    path: str
    declaration: Fragment  # its `extern` line
    unnamed: bool = False

    @property
    def hint(self) -> str:
        return f"{self.module}.{self.path}"


@dataclass(frozen=True)
class Protocols:
    """What a container's kind, or the shape of its members, adds to a class."""

    container: Fragment | None = None  # defines a bs::Container of its name
    candidates: tuple[Candidate, ...] = ()
    stub_bases: tuple[str, ...] = ()
    stub_lines: tuple[str, ...] = ()  # members that the runtime adds, with hints in full


@dataclass(frozen=True)
class Class:
    reference: Reference
    doc: str
    flags: frozenset[str] = frozenset()  # of bs::Class
    complete: bool = True
    has_type_info: bool = True
    lifecycle: tuple[tuple[str, str], ...] = ()  # bs::Lifecycle's members that are set, in order
    bases: tuple[tuple[Reference, bool], ...] = ()  # each with whether dynamic_cast can come back down
    constructors: Function | None = None
    methods: tuple[Function, ...] = ()
    fields: tuple[Field, ...] = ()
    properties: tuple[Property, ...] = ()
    trampoline: str = ""
    shares_itself: bool = False
    throwable: Fragment | None = None
    builtin_exception: str = ""
    protocols: Protocols = Protocols()
    needs: tuple[Fragment, ...] = ()


@dataclass(frozen=True)
class Enumeration:
    reference: Reference
    doc: str
    scoped: bool
    enumerators: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Scope:
    path: str
    functions: tuple[Function, ...]
    properties: tuple[Property, ...]


@dataclass(frozen=True)
class Shard:
    name: str
    classes: tuple[Class, ...]
    enums: tuple[Enumeration, ...]
    imported: tuple[Reference, ...]
    scopes: tuple[Scope, ...]
    aliases: tuple[tuple[str, Reference], ...]


@dataclass(frozen=True)
class Plan:
    module: str
    imports: tuple[str, ...]
    shards: tuple[Shard, ...]
    converted: tuple[Type, ...]  # the types that need a pybind11 caster
