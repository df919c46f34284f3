"""From a C++ value to a new reference."""

from dataclasses import replace

from bindsmith.facts.forms import STRING, UNIQUE, WEAK
from bindsmith.facts.passing import Passing
from bindsmith.facts.shapes import Feature
from bindsmith.lower import fragments as cpp
from bindsmith.lower import numeric
from bindsmith.lower.callbacks import functor
from bindsmith.lower.code import Code, Expression, Lower, allocation, calling, with_count
from bindsmith.lower.elements import element_list
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.freeing import free_function
from bindsmith.lower.function_pointers import given_pointer
from bindsmith.lower.gathering import gathered
from bindsmith.lower.literals import cpp_string
from bindsmith.lower.loaders import caster_row
from bindsmith.model.types import Kind, Type
from bindsmith.plan.containers.methods import served
from bindsmith.plan.flags import ContainerFlag
from bindsmith.plan.values.conversions import (
    AsInstance,
    AsNumbers,
    Caster,
    CastInPlace,
    FunctionObject,
    FunctionPointer,
    Give,
    InMemory,
    ItemByItem,
    NewObject,
    Outgoing,
    OwnedHandle,
    PartByPart,
    Released,
    Unwrapped,
    Unwrapping,
)

_NUMBERS = {Kind.BOOL: "bool", Kind.REAL: "real", Kind.CHAR: "character", Kind.WIDE_CHAR: "wide_character"}
_INDIRECT = {Give.OWNED: "adopted", Give.COPIED: "copy", Give.SNAPSHOT: "snapshot"}
_OBJECTS = {Passing.TEMPORARY: "moved", Passing.COPY: "copy", Passing.LIVE: "borrowed", Passing.READONLY: "readonly"}


def outgoing_code(lower: Lower, value: Outgoing) -> Code:
    type_, bare = value.type, value.type.bare
    match how := value.how:
        case Give.NUMBER:
            return _number(lower, type_)
        case Give.TEXT:
            return _text(type_)
        case Give.OWNED_TEXT:
            return _giving("allocated_string", cpp.ARGUMENTS)
        case Give.ADDRESS:
            return _giving("address")
        case Give.POINTER:
            return _object(lower, "readonly" if type_.target.const else "borrowed", type_.target, lambda v: v)
        case Give.OWNED | Give.COPIED | Give.SNAPSHOT:
            return _object(lower, _INDIRECT[how], type_.target, _mutable_address(type_))
        case Released(counted):
            target = type_.type_arguments[0]
            cast = f"const_cast<{target.bare} *>"
            return _object(lower, "owned", target, lambda v: with_count(counted, f"{cast}(({v}).release())"))
        case Give.SHARED:
            header = cpp.DELETERS if type_.template == UNIQUE else cpp.SHARED
            return _object(lower, "shared", type_.type_arguments[0], _strong(type_, to_shared=True), header)
        case Give.SHARED_ADDRESS:
            return Code(lambda v: f"bs::give_shared_address({_strong(type_)(v)})", (cpp.SHARED,))
        case ItemByItem():
            return _items(how, lower.outgoing(how.item))
        case Caster():
            return Code(lambda v: f"bs::Converter<{bare}>::give({v})", (caster_row(lower, how),))
        case CastInPlace(caster):
            return Code(
                lambda v: f"bs::Converter<{bare}>::view(call, {v})", (caster_row(lower, caster),), uses_call=True
            )
        case AsInstance() if how.container:
            return _object(
                lower, _OBJECTS[how.passing], type_, lambda v: f"bs::pointer_to<{bare}>({v})", cpp.COMPOSITES
            )
        case AsInstance() if how.passing.is_view:
            return _object(lower, _OBJECTS[how.passing], type_, lambda v: f"__builtin_addressof({v})")
        case AsInstance():
            return _object(lower, _OBJECTS[how.passing], type_, lambda v: f"bs::address_of({v})", cpp.ARGUMENTS)
        case NewObject(counted):
            return _object(lower, "owned", type_, lambda v: allocation(counted, f"{bare}({v})"))
        case Unwrapped():
            return _unwrapped(type_, how.unwrapping, lower.outgoing(how.inner))
        case PartByPart():
            return calling(gathered(lower, how))
        case AsNumbers():
            return numeric.given(lower, how, _strong(type_))
        case FunctionObject():
            declaration = lower.declaration(type_)
            functors = [functor(lower, type_, how.callback)] if how.callback else []
            values = {"type": bare, "row": declaration.name, "functors": [found.name for found in functors]}
            give = Fragment(lower.name("give", type_), "cpp/give_function.cpp.j2", values, (declaration, *functors))
            return calling(give)
        case FunctionPointer():
            return given_pointer(lower, type_, how)
        case OwnedHandle(cleanup):
            rest = f"{free_function(cleanup.function, type_, cleanup.fails)}, {cpp.boolean(cleanup.is_sure)}"
            if type_.points_to(Kind.VOID):
                return Code(lambda v: f"bs::give_untyped_handle(call, {v}, {rest})", (cpp.C_LIBRARY,), uses_call=True)
            return _object(lower, "handle", type_.target, lambda v: f"{v}, {rest}", cpp.C_LIBRARY)
        case InMemory():
            return _in_memory(lower, type_, lower.element(how.element), how.passing)


def _giving(what: str, *needs: Fragment) -> Code:
    return Code(lambda v: f"bs::give_{what}({v})", needs)


def _object(lower: Lower, how: str, class_: Type, address: Expression, *needs: Fragment) -> Code:
    declaration = lower.declaration(class_.plain)
    return Code(
        lambda v: f"bs::give_{how}(call, {declaration.name}, {address(v)})", (declaration, *needs), uses_call=True
    )


def _mutable_address(indirect: Type) -> Expression:
    cast = f"const_cast<{indirect.target.bare} *>"
    return lambda v: f"{cast}(__builtin_addressof({v}))" if indirect.is_reference else f"{cast}({v})"


def _strong(pointer: Type, *, to_shared: bool = False) -> Expression:
    if pointer.template == UNIQUE and to_shared:  # which takes the deleter along
        return lambda v: f"bs::keep_deleter({v})"
    return lambda v: f"({v}).lock()" if pointer.template == WEAK else v


def _items(how: ItemByItem, item: Code) -> Code:
    given = item.of(f"static_cast<{how.item.type.bare} &&>(item)" if how.moves else "item")
    give = f"[](bs::Call &call, auto &item) {{ return {given}; }}"
    name = "give_lazily" if how.is_lazy else "give_items"
    return Code(lambda v: f"bs::{name}(call, {v}, {give})", (*item.needs, cpp.VIEWS), uses_call=True)


def _number(lower: Lower, type_: Type) -> Code:
    if type_.kind is Kind.ENUM:
        enum = lower.declaration(type_)
        return Code(lambda v: f"bs::give_enum({enum.name}, static_cast<unsigned long long>({v}))", (enum,))
    if type_.kind is Kind.NULLPTR:
        return Code(lambda v: f"((void){v}, bs::give_none())")
    return _giving(_NUMBERS.get(type_.kind) or ("signed" if type_.signed else "unsigned"))


def _text(type_: Type) -> Code:
    if type_.kind is Kind.RECORD:
        return _giving("string" if type_ == STRING else "text", cpp.STRINGS)
    if type_.kind is Kind.ARRAY and type_.size > 0:
        return Code(lambda v: f"bs::give_char_array({v}, {type_.size})")
    if type_.target.kind is Kind.WIDE_CHAR:
        return _giving("wide_c_string", cpp.ARGUMENTS)
    if type_.target.bare == "char":
        return _giving("c_string")
    return Code(lambda v: f"bs::give_c_string(reinterpret_cast<const char *>({v}))")


def _unwrapped(type_: Type, unwrapping: Unwrapping, inner: Code) -> Code:
    if unwrapping is Unwrapping.GET:
        return replace(inner, of=lambda v: inner.of(f"({v}).get()"))
    if unwrapping is Unwrapping.ADOPT:
        return replace(inner, of=lambda v: f"bs::adopt_all(call, {inner.of(v)})")
    if unwrapping is Unwrapping.COPY:
        return replace(inner, of=lambda v: inner.of(f"{type_.bare}({v})"))
    if unwrapping is Unwrapping.FREEZE:
        return replace(inner, of=lambda v: f"bs::freeze({inner.of(v)})", needs=(*inner.needs, cpp.CONVERTERS))
    give = f"[&](auto &target) {{ return {inner.of('target')}; }}"
    return Code(
        lambda v: f"bs::give_or_none({_strong(type_)(v)}, {give})", (*inner.needs, cpp.ARGUMENTS), inner.uses_call
    )


def _in_memory(lower: Lower, type_: Type, element: Fragment, passing: Passing) -> Code:
    if type_.kind is Kind.POINTER:
        is_const = cpp.boolean(type_.target.const)
        return Code(lambda v: f"bs::give_pointer(call, {element.name}, {v}, {is_const})", (element,), uses_call=True)
    elements = element_list(lower, type_, [element])
    methods = served(Feature.SEQUENCE | Feature.CONTIGUOUS | Feature.SETTABLE)
    members = {
        "hooks": "bs::sequence_hooks",
        "elements": elements.name,
        "flags": cpp.flags(ContainerFlag.CONTIGUOUS | ContainerFlag.FIXED),
        "methods": cpp_string(" ".join(method.name for method in methods if not method.is_special)),
        "span": f"bs::fixed_span<{type_.size}>",
    }
    table = cpp.table(lower.name("container", type_), "bs::Container", members, [elements])
    fields = [f"&{table.name}", cpp_string(type_.plain.display), f"&typeid({type_.bare})"]
    row = cpp.row(lower.name("array", type_), "bs::Array", fields, [table])
    if passing is Passing.COPY:
        return Code(lambda v: f"bs::give_array_copy(call, {row.name}, {v})", (row,), uses_call=True)
    is_readonly = cpp.boolean(passing is Passing.READONLY)
    return Code(lambda v: f"bs::give_array(call, {row.name}, {v}, {is_readonly})", (row,), uses_call=True)
