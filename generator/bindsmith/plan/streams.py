"""Conversions of std::ostream and std::istream, which Python files stand in for."""

from bindsmith.model.types import Type
from bindsmith.plan.conversion import Incoming
from bindsmith.plan.fragments import include

_STREAMS = {
    "::std::basic_ostream<char>": ("output_stream", "_typeshed.SupportsWrite[typing.Any]"),
    "::std::basic_istream<char>": ("input_stream", "_typeshed.SupportsRead[typing.Any]"),
}
_RANK = 70


def is_stream(type_: Type) -> bool:
    return type_.bare in _STREAMS


def incoming(type_: Type) -> Incoming | None:
    if not is_stream(type_):
        return None
    row, hint = _STREAMS[type_.bare]
    lvalue = f"(*static_cast<{type_.bare} *>($.pointer))"
    return Incoming(f"&bs::{row}", lvalue, hint, (include("bindsmith/streams.hpp"),), _RANK, is_object=True)
