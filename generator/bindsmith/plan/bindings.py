"""The plan: all that a module binds, with every type and name settled."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bindsmith.facts.abilities import Action
from bindsmith.facts.forms import FUTURES
from bindsmith.facts.holdings import Held, Inventory
from bindsmith.facts.pointing import PointingMembers
from bindsmith.infer.contract import Contract
from bindsmith.model import declarations
from bindsmith.model.declarations import Declaration
from bindsmith.model.types import Type
from bindsmith.output import Export
from bindsmith.plan.bodies import Body, EnumValues, FieldOffset, FieldType, Purpose, PythonParameter, Trampoline
from bindsmith.plan.containers.protocols import ProtocolPart, RangeTable, Table
from bindsmith.plan.flags import ClassFlag, FunctionFlag, OverloadFlag, PropertyFlag
from bindsmith.plan.hints import Hint
from bindsmith.plan.skips import Unbindable
from bindsmith.plan.values.conversions import FunctionPointer, Incoming, NumericKind
from bindsmith.preset.schema import Count

# What the compiler is asked to try before it goes into a plan.
Probed = Body | Trampoline | FieldOffset | ProtocolPart | FieldType | EnumValues | NumericKind
Failures = Mapping[Probed, Unbindable]
Prober = Callable[[Iterable[Sequence[Probed]]], Failures]  # those likely to fail together share a group


@dataclass(frozen=True)
class Overload:
    body: Body
    receiver: PythonParameter | None
    parameters: tuple[PythonParameter, ...]
    result_hint: Hint
    binds: tuple[Type, ...]  # the classes, enums and casters that its code names
    flags: OverloadFlag = OverloadFlag.NONE
    makes: Type | None = None  # the class that it builds in the runtime's memory
    doc: str = ""
    precedence: int = 0  # the lower goes first, whatever the ranks
    contract: Contract | None = None


@dataclass(frozen=True)
class CallsThrough(FunctionPointer):
    """A function pointer that Python can call."""

    overloads: tuple[Overload, ...] = field(compare=False)


@dataclass(frozen=True)
class Candidate:
    """One way into C++ under one Python name, before the compiler has had its say."""

    name: str
    variants: tuple[tuple[Overload, ...], ...]  # tried in turn; the first whose overloads all compile is bound
    declaration: Declaration | None = None  # None for what no header declares
    purpose: Purpose = Purpose.CALL
    flags: PropertyFlag = PropertyFlag.NONE
    offset: FieldOffset | None = None
    chosen_at: str = ""  # where the preset gives it its name, other than by a rule
    is_speculative: bool = False  # a template is tried on arguments that nobody asked for, so its failure is no skip
    implied: Declaration | None = None  # what no header declares, and is reported only if it fails

    @property
    def binds(self) -> Iterator[Type]:
        return (type_ for overload in self.variants[0] for type_ in overload.binds)


@dataclass(frozen=True)
class Function:
    name: str
    overloads: tuple[Overload, ...]
    flags: FunctionFlag


@dataclass(frozen=True)
class Field:
    """One that the runtime reaches by its offset alone."""

    name: str
    offset: FieldOffset
    value: Incoming
    readonly: bool


@dataclass(frozen=True)
class Property:
    name: str
    get: Overload
    get_const: Overload | None
    set: Overload | None
    flags: PropertyFlag
    offset: FieldOffset | None


@dataclass(frozen=True)
class Members:
    constructors: Function | None = None
    functions: tuple[Function, ...] = ()
    properties: tuple[Property, ...] = ()

    def overloads(self) -> Iterator[Overload]:
        for function in filter(None, (self.constructors, *self.functions)):
            yield from function.overloads
        for found in self.properties:
            yield from filter(None, (found.get, found.get_const, found.set))


@dataclass(frozen=True)
class Throwable:
    builtin: str  # the Python exception that it derives from
    message: declarations.Function | None
    is_copyable: bool


@dataclass(frozen=True)
class Lifecycle:
    actions: tuple[Action, ...] = ()  # those that the runtime needs a function for
    deletes_trampoline: bool = False  # as such, since no virtual destructor would
    counted: Count | None = None


@dataclass(frozen=True)
class Class:
    type: Type
    doc: str
    flags: ClassFlag
    complete: bool = True
    has_type_info: bool = True
    lifecycle: Lifecycle = Lifecycle()
    trampoline: Trampoline | None = None
    shares_itself: bool = False
    throwable: Throwable | None = None
    holdings: Inventory | None = None
    pointing: PointingMembers = ()
    contents: Held | None = None  # if the copy of a const result is to remember its origin
    size: int = 0  # as the parser laid it out
    members: Members = Members()
    fields: tuple[Field, ...] = ()
    protocol: Table | RangeTable | None = None
    bases: tuple[tuple[Type, bool], ...] = ()  # each with whether dynamic_cast can come back down
    asserted: tuple[FieldType, ...] = ()
    pointee: Type | None = None  # the class that its `operator->` gives

    @property
    def is_future(self) -> bool:
        return self.type.template in FUTURES

    @property
    def binds(self) -> Iterable[Type]:
        for override in self.trampoline.overrides if self.trampoline else ():
            yield from override.callback.binds if override.callback and override.compiles else ()
        yield from (type_ for field in self.fields for type_ in field.value.binds)
        yield from (type_ for overload in self.members.overloads() for type_ in overload.binds)
        yield from self.protocol.binds if self.protocol else ()


@dataclass(frozen=True)
class Enumeration:
    type: Type
    doc: str
    scoped: bool
    enumerators: tuple[tuple[str, int], ...]
    operators: Members
    asserted: EnumValues | None


@dataclass(frozen=True)
class Scope:
    path: str
    members: Members


@dataclass(frozen=True)
class Template:
    """The name of a class template."""

    path: str
    classes: tuple[tuple[str, Type], ...]  # each after a key that finds it


@dataclass(frozen=True)
class Together:
    """What must be compiled in one unit."""

    classes: frozenset[Type] = frozenset()
    names: frozenset[str] = frozenset()  # of functions and variables, in any scope


@dataclass(frozen=True)
class Location:
    """Of a class or an enum, in Python."""

    module: str
    path: str
    unnamed: bool = False  # a container that only signatures name


@dataclass(frozen=True)
class Outcome:
    """What became of a declaration."""

    declaration: Declaration
    python_name: str = ""
    overloads: tuple[Overload, ...] = ()
    hint: Hint | None = None  # of a field or a variable
    alias_of: str = ""
    skip: Unbindable | None = None


@dataclass(frozen=True)
class Plan:
    module: str
    imports: tuple[str, ...]
    locations: Mapping[Type, Location]  # of all that it binds, and of what it uses of inherited modules
    inherited: Mapping[str, Export]  # by C++ type, used or not
    classes: tuple[Class, ...]
    enums: tuple[Enumeration, ...]
    scopes: tuple[Scope, ...]
    aliases: Mapping[str, Type]  # by path; a string's is another name for `str`
    templates: tuple[Template, ...]
    casters: tuple[Type, ...]
    together: Together
    outcomes: tuple[Outcome, ...]
    error: str  # the name of the exception that status codes raise; empty if there are none
