"""Addresses, pointers and lifetimes of the C++ objects of torch_cuda_cpp."""

import collections.abc
import types
import typing

import typing_extensions

_T = typing.TypeVar("_T")

@typing.type_check_only
class _Exporter:
    """Has the buffer protocol, which is a method from Python 3.12 on."""
    def __buffer__(self, flags: int, /) -> memoryview: ...

@typing.type_check_only
class _Template:
    """A class template. Its subscript gives a bound instantiation."""
    def __getitem__(self, arguments: object, /) -> type[typing.Any]: ...

@typing.type_check_only
class _Bits:
    """What every enum has: two members combine to a third."""
    @typing.overload
    def __or__(self, other: typing_extensions.Self, /) -> typing_extensions.Self: ...
    @typing.overload
    def __or__(self, other: int, /) -> int: ...
    @typing.overload
    def __and__(self, other: typing_extensions.Self, /) -> typing_extensions.Self: ...
    @typing.overload
    def __and__(self, other: int, /) -> int: ...
    @typing.overload
    def __xor__(self, other: typing_extensions.Self, /) -> typing_extensions.Self: ...
    @typing.overload
    def __xor__(self, other: int, /) -> int: ...
    def __invert__(self) -> typing_extensions.Self: ...
    def __contains__(self, other: typing_extensions.Self, /) -> bool: ...

@typing.final
class Address(metaclass=type):
    """A C++ address of no known type."""
    def __int__(self) -> int: ...
    def __enter__(self) -> typing_extensions.Self: ...
    def __exit__(self, *args: object) -> None: ...

@typing_extensions.disjoint_base
class Pointer(_Exporter, typing.Generic[_T]):
    """A position in an array, checked against its limit where that is known."""

    position: int
    __hash__: typing.ClassVar[None]  # type: ignore[assignment]
    @property
    def limit(self) -> int | None: ...
    @limit.setter
    def limit(self, value: int) -> None: ...
    @property
    def capacity(self) -> int | None: ...
    def put(self, other: collections.abc.Iterable[_T] | typing_extensions.Buffer, /) -> typing_extensions.Self:
        """Copies the other's elements to this position."""
    def fill(self, byte: int, /) -> typing_extensions.Self:
        """Sets every byte up to the limit."""
    def zero(self) -> typing_extensions.Self:
        """Clears every byte up to the limit."""
    def __getitem__(self, index: int, /) -> _T: ...
    def __setitem__(self, index: int, value: _T, /) -> None: ...
    def __len__(self) -> int: ...
    def __bool__(self) -> bool: ...
    def __iter__(self) -> collections.abc.Iterator[_T]: ...
    def __add__(self, offset: int, /) -> typing_extensions.Self: ...
    def __radd__(self, offset: int, /) -> typing_extensions.Self: ...
    @typing.overload
    def __sub__(self, other: int, /) -> typing_extensions.Self: ...
    @typing.overload
    def __sub__(self, other: Pointer[_T], /) -> int: ...
    def __lt__(self, other: Pointer[_T], /) -> bool: ...
    def __le__(self, other: Pointer[_T], /) -> bool: ...
    def __gt__(self, other: Pointer[_T], /) -> bool: ...
    def __ge__(self, other: Pointer[_T], /) -> bool: ...
    def __rsub__(self, other: Pointer[_T], /) -> int: ...
    def __class_getitem__(cls, item: object, /) -> types.GenericAlias: ...

@typing.final
class Iterator(Pointer[_T]):
    """A position in a container. It raises once the container has changed size."""
    def get(self) -> _T: ...
    def increment(self) -> typing_extensions.Self: ...
    def equals(self, other: object, /) -> bool: ...

@typing.final
class Array(Pointer[_T]):
    """A pointer that came with its count, and so is a sequence."""
    @typing.overload
    def __getitem__(self, offset: int, /) -> _T: ...
    @typing.overload
    def __getitem__(self, offset: slice, /) -> list[_T]: ...

@typing.final
class scope:
    """Closes the objects that were made inside it, except those that are kept."""
    def __enter__(self) -> typing_extensions.Self: ...
    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: types.TracebackType | None, /
    ) -> None: ...
    def keep(self, obj: _T, /) -> _T: ...

def address(obj: object, /) -> int:
    """The address of a C++ object, or where a pointer points."""

def is_null(obj: object, /) -> bool:
    """Whether it is None, a null pointer, or an object that is gone."""

def sizeof(type: object, /) -> int:
    """The size of a C++ type, in bytes."""

def offsetof(type: object, field: str, /) -> int:
    """Where a field starts in its class, in bytes."""

@typing.overload
def array(type: type[_T], n: int, /) -> Pointer[_T]:
    """A Pointer that owns n zeroed or default-constructed elements."""

@typing.overload
def array(type: object, n: int, /) -> Pointer[typing.Any]: ...
def cast(obj: object, type: object, /) -> typing.Any:
    """The same object as another class, or the same memory as other elements."""

def close(obj: object, /) -> None:
    """Destroys an object now. Using it, or what borrows from it, then raises ValueError."""

def adopt(obj: _T, deleter: collections.abc.Callable[[_T], object] | None = None) -> _T:
    """Makes Python the owner of a borrowed object, to be ended by deleter(obj) or else by delete."""

def total_count() -> int:
    """How many C++ objects Python owns now."""

def total_bytes() -> int:
    """The sum of their sizes, without what they allocate themselves."""
