"""What the code behind one overload does, as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bindsmith.facts.members import Datum, Virtual
from bindsmith.facts.shapes import Container
from bindsmith.infer.contract import Cleanup, Failure, Rest, Simple, Use, Vacated
from bindsmith.infer.fields import FieldLength
from bindsmith.infer.requirements import Requirement
from bindsmith.model.declarations import Field, Function
from bindsmith.model.types import Type
from bindsmith.plan.flags import OPTIONAL, ParameterFlag
from bindsmith.plan.hints import Hint
from bindsmith.plan.values.conversions import (
    DEFAULT_RANK,
    Callback,
    CopiedArray,
    CountedArray,
    Incoming,
    Loader,
    Outgoing,
)
from bindsmith.preset.schema import Count


@dataclass(frozen=True)
class PythonParameter:
    """Or the receiver."""

    name: str
    loader: Loader
    hint: Hint
    flags: ParameterFlag = ParameterFlag.NONE
    replaces: str | None = None  # the field whose last link this argument's takes the place of
    rank: int = DEFAULT_RANK
    default: object = ...  # as a signature shows it

    @property
    def optional(self) -> bool:
        return bool(self.flags & OPTIONAL)


@dataclass(frozen=True)
class Argument:
    """What is passed for one C++ parameter."""

    use: Use
    python: PythonParameter | None  # None if Python does not pass it
    value: Incoming | None = None
    output: Outgoing | CopiedArray | CountedArray | None = None  # returned after the result
    is_retained: bool = False  # its temporary moves to the heap, where a link can keep it
    outlives_call: bool = False  # so a default that is a temporary must too
    must_be_bound: bool = False  # C++ may delete it or write to it later, so a list's copy will not do
    is_endangered: bool = False  # the call may destroy it, and then needs a copy
    is_visited: bool = False  # a callback that nothing need keep once the call has called it
    is_installed: bool = False  # a struct whose function pointers may be copied into a global
    is_seized: bool = False  # an array or an address that the library may free or reallocate
    is_never_null: bool = False  # an out-parameter that the call's other results depend on

    @property
    def is_required(self) -> bool:
        return not (self.use.parameter.has_default or (self.python and ParameterFlag.OUTPUT in self.python.flags))

    @property
    def may_be_defaulted(self) -> bool:
        return self.use.role is Simple.DEFAULT or bool(self.python and ParameterFlag.HAS_DEFAULT in self.python.flags)


def python_order(arguments: Sequence[Argument]) -> list[int]:
    """The indices of those that Python passes. An output that it may pass comes after all that it must."""
    passed = [index for index, argument in enumerate(arguments) if argument.python]
    outputs = [index for index in passed if arguments[index].use.optional_output]
    if not outputs:
        return passed
    others = [index for index in passed if index not in outputs]
    end = max((place + 1 for place, i in enumerate(others) if i < outputs[0] or arguments[i].is_required), default=0)
    return [*others[:end], *outputs, *others[end:]]


@dataclass(frozen=True, eq=False)
class Override:
    virtual: Virtual
    index: int  # among its class's virtual functions
    name: str  # in Python
    callback: Callback | None  # None where Python cannot take the arguments of a pure virtual
    lends_result: bool = False
    compiles: bool = True


class Overriding(Enum):
    ALL = auto()
    ONE = auto()  # only to find those that do not compile
    THE_REST = auto()


@dataclass(frozen=True, eq=False)
class Trampoline:
    """The C++ subclass through which a Python subclass overrides virtual functions."""

    type: Type
    overrides: tuple[Override, ...]
    overriding: Overriding
    restores_new: bool = False  # its base forbids `new`, so it declares allocation functions of its own


class Callee(Enum):
    """The ways to call that need nothing but the function."""

    DIRECT = auto()
    ON_A_COPY = auto()  # of the receiver
    PROTECTED = auto()
    AS_BOOL = auto()
    PRINTED = auto()  # by a free operator<<


@dataclass(frozen=True)
class Hashed:
    expression: str | None  # a rule's, over `self`; or else by std::hash


@dataclass(frozen=True)
class FreeOperator:
    own: Type  # of the parameter that the receiver goes to
    reflected: bool


@dataclass(frozen=True)
class Through:
    pointer: Type  # to a function, which is the object that Python calls


@dataclass(frozen=True)
class Postfix:
    target: "Target"


@dataclass(frozen=True)
class Compared:
    """Through operator<=>."""

    symbol: str


@dataclass(frozen=True)
class OrNarrower:
    """A conversion to a number. If it throws, as a tagged value's does for another tag, these are tried in turn."""

    conversions: tuple[Function, ...]


@dataclass(frozen=True)
class Subscript:
    index: Type
    bound: Function | None  # gives the size that the index is checked against
    assigns: bool = False
    lowest: Function | None = None  # gives the first index, where that need not be zero


@dataclass(frozen=True)
class Construct:
    in_place: bool
    is_direct: bool = True  # the class itself can be made, and not only its trampoline
    counted: Count | None = None
    trampoline: Trampoline | None = None
    in_braces: bool = False


Target = Callee | Hashed | FreeOperator | Through | Postfix | Compared | OrNarrower | Subscript | Construct


class Check(Enum):
    """Made on the receiver before the call."""

    CHANGING = auto()  # no buffer of the container is exported; its elements' wrappers are detached
    NOT_SUBCLASSED = auto()


@dataclass(frozen=True)
class Precondition:
    container: Container
    function: Function


@dataclass(frozen=True)
class Site:
    """Where and how a function is called."""

    owner: Type | None = None
    target: Target = Callee.DIRECT
    guards: tuple[Check | Precondition, ...] = ()
    returns_receiver: bool = False

    def moves_from_receiver(self, function: Function) -> bool:
        return function.ref_qualifier == "&&" and self.target is Callee.DIRECT


class Defaults(Enum):
    """The ways to leave arguments to their defaults, the most capable first."""

    BY_VALUE = auto()  # the thunk writes each default's expression
    BY_COUNT = auto()  # C++ fills them in, so each number of arguments has its own call
    IN_FULL = auto()  # none is left out that Python can pass


class Section(Enum):
    """Which part of a thunk can run without the GIL."""

    NONE = auto()
    WHOLE = auto()  # up to the giving of its result, so the runtime sees to it
    MARKED = auto()  # only the C++ call, once the arguments are made
    AFTER_CALLABLES = auto()  # marked, but only for the making of its callables, which needs no lock of the runtime's
    RELEASED = auto()  # the same, and it always does


@dataclass(frozen=True, eq=False)
class CallBody:
    declared: Function
    function: Function  # as it is called: a free operator has become a method
    name: str
    form: int  # among the overloads of one function
    site: Site
    arguments: tuple[Argument, ...]
    result: Outgoing | CopiedArray | None
    result_length: int | str | None  # the parameter that measures an array, or a rule's expression
    in_place: bool  # the result is built in the runtime's memory
    section: Section
    defaults: Defaults
    counts: range  # of the arguments that its calls pass
    vacates: tuple[Vacated, ...] = ()
    cleanup: Cleanup | None = None  # of the result
    failure: Failure | None = None
    rest: Rest | None = None
    empty_if: str = ""  # a condition under which a null array as the result is an empty one
    requirements: tuple[Requirement, ...] = ()

    @property
    def outputs(self) -> list[Outgoing | CopiedArray | CountedArray]:
        if isinstance(self.site.target, Construct) or self.site.returns_receiver:
            return []
        return [argument.output for argument in self.arguments if argument.output]


class Purpose(Enum):
    CALL = auto()
    CONSTRUCT = auto()
    GET = auto()
    GET_CONST = auto()  # for a read-only receiver
    SET = auto()


@dataclass(frozen=True)
class Assignment:
    datum: Datum
    value: Incoming
    old_value: Outgoing | None  # of a unique_ptr: Python may still name it, so its wrapper takes it over
    checks_exports: bool
    linked: Container | None = None  # its type, if that is a container of which the links end


@dataclass(frozen=True, eq=False)
class AccessorBody:
    purpose: Purpose
    datum: Datum
    owner: Type | None
    action: Outgoing | Assignment
    is_atomic: bool


@dataclass(frozen=True, eq=False)
class CountedFieldBody:
    """Reads or assigns a pointer that has a length, or assigns the field that is that length."""

    purpose: Purpose
    owner: Type
    field: Field
    length: Field | str
    siblings: frozenset[str]  # the names of the fields, which an expression may use
    value: CopiedArray | CountedArray | Incoming
    sharers: tuple[tuple[Field, FieldLength], ...] = ()  # the other pointers that must be as long as the new count
    cursor: FieldLength | None = None  # of a pointer that is assigned without its count
    capacity: Field | None = None  # which an assigned array's count limits too
    is_flexible: bool = False


@dataclass(frozen=True, eq=False)
class FromFieldsBody:
    """Constructs an aggregate. Any field may be left at its default."""

    type: Type
    assignments: tuple[Assignment, ...]
    counted: tuple[tuple[Field, FieldLength], ...] = ()  # the pointers whose counts are among them


class Contents(Enum):
    """What a container is constructed from."""

    EMPTY = auto()
    FROM = auto()  # an iterable, or one value
    VALUES = auto()  # any number of arguments
    PARTS = auto()
    COUNTED = auto()
    RANGED = auto()
    SIZED = auto()
    FILLED = auto()


@dataclass(frozen=True, eq=False)
class NewContainerBody:
    container: Container
    contents: Contents
    parameters: tuple[tuple[str, Incoming], ...]
    in_place: bool
    fills_afterwards: bool  # it is made empty, and the runtime adds the elements


@dataclass(frozen=True)
class FieldOffset:
    """Compiles if the row of a field will."""

    owner: Type
    datum: Datum


@dataclass(frozen=True)
class FieldType:
    """Asserted in the generated code, so that the build stops if the compiler reads it otherwise than the parser."""

    owner: Type
    datum: Datum


@dataclass(frozen=True)
class EnumValues:
    """Likewise."""

    type: Type
    values: tuple[tuple[str, int], ...]


Body = CallBody | AccessorBody | CountedFieldBody | FromFieldsBody | NewContainerBody
