"""A function's contract: the role of each parameter and of the result, and what the call does to them."""

from dataclasses import dataclass, field
from enum import Enum, auto

from bindsmith.facts.passing import Passing
from bindsmith.model.bodies import THIS
from bindsmith.model.declarations import Field, Function, Parameter
from bindsmith.model.lengths import Bound, Certainty
from bindsmith.model.types import Type
from bindsmith.model.variadics import Reads
from bindsmith.preset.schema import Rule

RECEIVER = THIS  # among the indices of parameters


class Source(Enum):
    """The strongest first."""

    RULE = auto()
    ATTRIBUTE = auto()
    BODY = auto()
    TYPE = auto()
    NAME = auto()


@dataclass(frozen=True)
class Evidence:
    source: Source
    what: str  # follows "from"


BY_RULE, BY_BODY, BY_TYPE, BY_NAME = (
    Evidence(Source.RULE, "a rule"),
    Evidence(Source.BODY, "the body"),
    Evidence(Source.TYPE, "its type"),
    Evidence(Source.NAME, "its name"),
)
BY_HIDDEN_STATE = Evidence(Source.TYPE, "the class's hidden state")
BY_OUT_POINTER = Evidence(Source.TYPE, "its being a pointer to a pointer")
BY_LIKE_POINTERS = Evidence(Source.TYPE, "pointers of the same type in both")


@dataclass(frozen=True)
class Call:
    """What a contract is inferred for."""

    function: Function
    owner: Type | None  # the class of a method, a constructor or a static function
    rule: Rule


class Simple(Enum):
    """The roles that involve no other parameter."""

    VALUE = auto()
    ADDRESS = auto()  # a `void *` or a C string
    READ = auto()  # one thing, through a const reference or pointer
    CHANGED = auto()  # an object, in place
    IN_OUT = auto()  # a value goes in, and its new value comes out
    DEFAULT = auto()  # Python has nothing to pass, so it keeps its default


Length = Bound | str  # a rule gives it as a C++ expression


@dataclass(frozen=True)
class Array:
    minimum: int = 0
    count: int | None = None
    end: int | None = None
    factors: tuple[int, ...] = ()  # their product is its length
    or_one: bool = False  # a lone pointer, which may as well be to one number
    is_argv: bool = False
    is_list: bool = False  # it is a mutable array of pointers, and a copy of a list stands in for it
    lengths: tuple[Length, ...] = ()  # it is at least as long as each
    row_length: str = ""  # of an array of pointers: an expression for how long each one's must be

    @property
    def is_measured(self) -> bool:
        return self.count is not None or self.end is not None or bool(self.factors)


@dataclass(frozen=True)
class Count:
    arrays: tuple[int, ...]  # the nearest first


@dataclass(frozen=True)
class End:
    begin: int


@dataclass(frozen=True)
class OutArray:
    """It comes back pointing to a constant array, which another out-parameter measures."""

    measure: int  # a length, or an `OutEnd`


@dataclass(frozen=True)
class OutEnd:
    begin: int


@dataclass(frozen=True)
class Callback:
    """A function pointer."""

    user_data: int | None = None  # the parameter that the library hands back to it
    place: int | None = None  # of that among its own parameters
    release: int | None = None  # the parameter that tells when the library is done with it
    on_error: str = ""  # a rule's expression for what C gets if it raises


@dataclass(frozen=True)
class UserData:
    callbacks: tuple[int, ...] = ()  # none where it is itself a callback's parameter
    release: int | None = None


@dataclass(frozen=True)
class Release:
    """A function pointer that the library calls when it is done with the user data."""

    user_data: int


@dataclass(frozen=True)
class Format:
    """Text in the manner of `printf`."""

    values: int | None = None  # a `va_list`; None for `...`


Role = Simple | Array | Count | End | OutArray | OutEnd | Callback | UserData | Release | Format


@dataclass(frozen=True)
class Cleanup:
    """What comes out of a call is the caller's to free."""

    function: Function | str  # one that the library does not declare, such as `free`, has only its name
    evidence: Evidence
    is_sure: bool = True  # else it may be a handle that Python has already
    fails: str = ""  # a condition over the `result` of a function that may fail to write what it closes


@dataclass(frozen=True)
class Freed:
    """The call frees the handle that it is given."""

    evidence: Evidence
    is_usual: bool  # Python would free it with this very function


class Copied(Enum):
    """What a rule has a pointer copied into."""

    TEXT = auto()
    BYTES = auto()


class Supplied(Enum):
    """What a function that gives a failure's message is called with, besides a handle."""

    CODE = auto()
    BUFFER = auto()
    BUFFER_SIZE = auto()


@dataclass(frozen=True)
class MessageCall:
    function: Function
    # A handle is an out-pointer's index, or the class to look for among the arguments and what they were made from.
    arguments: tuple[Supplied | int | Type, ...]
    field: str = ""  # that has the text, if it returns a struct


@dataclass(frozen=True)
class Failure:
    """When the call raises the module's Error. The expressions are a rule's."""

    condition: str
    code: str
    messages: tuple[MessageCall | str, ...]
    is_only_status: bool  # so Python does not get the result
    evidence: Evidence  # for that

    @property
    def handles(self) -> list[Type]:
        """The classes that its messages come from."""
        calls = (message for message in self.messages if isinstance(message, MessageCall))
        return [each for call in calls for each in call.arguments if isinstance(each, Type)]


@dataclass(frozen=True)
class Use:
    parameter: Parameter
    role: Role
    evidence: Evidence = BY_TYPE
    nullable: Evidence | None = None  # why it takes None
    output_only: Evidence | None = None  # why Python does not pass it
    optional_output: Evidence | None = None  # why Python may pass it only after the arguments that it must
    needs_room: bool = False  # C++ may reach further through it than is checked
    may_be_negative: Evidence | None = None  # why a count may, to say that its text is terminated
    cleanup: Cleanup | None = None  # of what an out-pointer gives
    copied: Copied | None = None
    freed: Freed | None = None

    @property
    def is_doubted(self) -> bool:
        """Whether it is an array that is given room, and not refused, if it is shorter than its lengths say."""
        lengths = self.role.lengths if isinstance(self.role, Array) else ()
        return any(isinstance(length, Bound) and length.certainty is Certainty.DOUBTED for length in lengths)

    comes_out_new: bool = False  # Python owns the object that the call leaves in it, or those in a container


class Returns(Enum):
    NOTHING = auto()
    NEW_OBJECT = auto()  # of a bound class, by value
    CONVERTED = auto()  # as `passing` says
    OWNED = auto()  # an object that Python deletes
    OWNED_TEXT = auto()  # a C string that Python frees
    COPIED = auto()  # an object behind a pointer or a reference
    ARRAY = auto()  # a constant one, with its length in an out-parameter
    LIST = auto()  # of the items of a range view
    ITERATOR = auto()  # over those of a generator, or of a view that may have no end


@dataclass(frozen=True)
class Result:
    role: Returns
    type: Type  # of the value or the object; an array's is its pointer, and a view's its item
    evidence: Evidence = BY_TYPE
    passing: Passing = Passing.TEMPORARY
    length: int | None = None  # the parameter that measures an array
    expression: str = ""  # or a rule's, which does
    empty_if: str = ""  # a rule's condition, under which a null array is an empty one
    is_snapshot: bool = False  # it is a copy of a const object, which C++ may know by its address
    owns_parts: bool = False  # it is a container, and Python deletes the objects that it points to
    cleanup: Cleanup | None = None
    copied: Copied | None = None
    failure: Failure | None = None


@dataclass(frozen=True)
class Roles:
    uses: tuple[Use, ...]
    result: Result


class Does(Enum):
    LENDS = auto()  # the result may point into it
    STORES = auto()  # the keeper may point to it afterwards
    COPIES_POINTERS = auto()  # the keeper may point to what it points to
    NEEDS = auto()  # the keeper ends with it
    TAKES = auto()  # C++ owns it afterwards
    DESTROYS = auto()


@dataclass(frozen=True)
class Effect:
    does: Does
    parameter: int
    evidence: Evidence
    replaces: str | None = None  # names the one field that a store overwrites
    keeper: int | None = None  # a parameter, RESULT, GLOBAL or BEYOND, if not the contract's
    # Only until this function's next call, for what is probably just read. With `replaces`, if it misses that field.
    is_latest: bool = False

    @property
    def is_guess(self) -> bool:
        return self.evidence in (BY_HIDDEN_STATE, BY_LIKE_POINTERS)


@dataclass(frozen=True)
class Vacated:
    """A value that the call overwrites. If Python still refers to it, that wrapper gets a copy first."""

    type: Type
    field: Field | None  # of the receiver; else it is the static variable that the function returns
    evidence: Evidence
    is_replaced: bool  # wholly and for certain, so that a late write could not have been meant for C++
    holder: Type | None = None  # the class that declares the field
    is_hidden: bool = False  # it lies wherever the receiver's last such result did, and may well stay as it is


class Keeper(Enum):
    """What outlives the call, and can hold what it stores."""

    NEW_OBJECT = auto()
    RECEIVER = auto()
    FIRST_ARGUMENT = auto()
    MODULE = auto()


class Gil(Enum):
    RELEASED = auto()
    LENT = auto()  # released if another Python thread could use it, though calls still take turns
    LENT_TO_WAKERS = auto()  # the same, but while it is blocked, any other call may go ahead
    LOOPING = auto()  # lent, and any other call may go ahead while it waits for events on several files
    INTERRUPTING = auto()  # it may be what another thread's call is waiting for, and so goes ahead of a long one
    HELD = auto()


@dataclass(frozen=True)
class GilUse:
    gil: Gil
    evidence: Evidence


class FormatCheck(Enum):
    STANDARD = auto()
    EXTENDED = auto()  # the library may have conversions of its own
    POSSIBLE = auto()  # and it may be no printf format at all


@dataclass(frozen=True)
class Rest:
    """The arguments of a `...`."""

    keeper: int | None  # of the pointers that no format explains: RECEIVER, the first parameter or GLOBAL
    keeps_objects: bool = False  # besides text and buffers, which it lets go once nothing points into them
    format: int | None = None
    check: FormatCheck = FormatCheck.POSSIBLE
    evidence: Evidence = BY_TYPE
    reads: Reads = field(default_factory=Reads)  # of the arguments that no format explains.
    why_read: Evidence = BY_TYPE


@dataclass(frozen=True)
class Contract:
    roles: Roles
    effects: tuple[Effect, ...]
    keeper: Keeper
    result_borrows: bool
    result_is_shared: bool  # C++ may hold a share of it too
    owns_result: Evidence | None  # why Python does
    retained: frozenset[int]  # the parameters whose temporaries must outlive the call
    written_later: frozenset[
        int
    ]  # the containers that C++ may delete, or change after the call, so that no copy will do
    gil: GilUse | None  # None where it is released only once the library could wait for it
    vacates: tuple[Vacated, ...]
    addressed: frozenset[tuple[int, Type]]  # the const objects whose addresses may matter, with their classes
    located: frozenset[int]  # those of them whose places the body works out, so that no copy will do
    presumed: frozenset[int]  # the texts, buffers and callbacks that are kept one and all, on no more than a guess
    visited: frozenset[int]  # the callbacks that are kept only if the call has not called them
    installed: frozenset[int]  # the structs whose function pointers may be copied into a global
    endangered: frozenset[int]  # const arguments that the call may destroy and then read, so it gets a copy
    seized: frozenset[int]  # the arrays and addresses that the library may free or reallocate
    rest: Rest | None
