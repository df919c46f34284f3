"""The thunks of a pointer field that has a length, and of the field that counts it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bindsmith.infer.fields import TERMINATED, FieldLength
from bindsmith.lower import fragments as cpp
from bindsmith.lower.arguments import measured
from bindsmith.lower.code import Lower
from bindsmith.lower.field_arrays import assigned_array, element_size
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.literals import cpp_string
from bindsmith.model.declarations import Field
from bindsmith.model.types import Kind, Type
from bindsmith.plan.bodies import CountedFieldBody
from bindsmith.plan.values.conversions import Incoming


def counted_field_thunk(lower: Lower, body: CountedFieldBody) -> Fragment:
    field, value, owner = body.field, body.value, lower.declaration(body.owner)
    statements = [f"auto &self = *static_cast<{body.owner.bare} *>(a[0].pointer);"]
    if isinstance(value, Incoming):
        code = lower.incoming(value)
        statements += [*_assignment(body, code.value_of("a[1]")), "return bs::give_none();"]
    else:
        code = measured(lower, value, _length(body))
        given = code.of(f"self.{field.name}{'[index]' if field.type.kind is Kind.ARRAY else ''}")
        if field.type.kind is Kind.ARRAY:
            each = ", ".join(f"give({index})" for index in range(field.type.size))
            statements.append(f"auto give = [&](int index) {{ return {given}; }};")
            given = f"bs::give_all({each})"
        statements.append(f"return {given};")
    name = lower.unique(f"{cpp.word(body.purpose)} {field.qualified}", f"{owner.name} {field.qualified}")
    return cpp.thunk(name, field.declaration, statements, [*code.needs, cpp.C_LIBRARY, owner])


def _length(body: CountedFieldBody) -> str:
    if body.is_flexible:
        return f"(bs::is_bare_struct(a[0]) ? 0 : {_length(replace(body, is_flexible=False))})"
    if isinstance(body.length, Field):
        return f"self.{body.length.name}"
    if body.length == TERMINATED:
        return f"__builtin_strlen((const char *)self.{body.field.name})"
    used = sorted(set(re.findall(r"(?<![\w.>])\w+", body.length)).intersection(body.siblings))
    declared = "".join(f"auto &&{name} = self.{name}; " for name in used)
    return f"[&] {{ {declared}return bs::Wide({body.length}); }}()"


def counted_pointer_row(owner: Type, pointer: Field, own: FieldLength) -> str:
    assert isinstance(own.length, Field)
    present = f"bs::CountedPointer::Present{{owner->{pointer.name}, bs::Wide(owner->{own.length.name})}}"
    read = f"[](const void *at) {{ auto *owner = static_cast<const {owner.bare} *>(at); return {present}; }}"
    names = cpp_string(pointer.name), cpp_string(own.length.name)
    values = (*names, element_size(pointer.type), cpp.boolean(own.is_cursor), cpp.boolean(own.may_be_null), read)
    return f"static constexpr bs::CountedPointer {pointer.name}_row{{{', '.join(values)}}};"


def _assignment(body: CountedFieldBody, given: str) -> Iterator[str]:
    """Nothing changes until all has been checked."""
    field, length = body.field, body.length
    if field is length:
        yield f"auto count = {given};"
    else:
        yield f"(void){given};"
        yield f"auto *array = {assigned_array(field.type, 'a[1]')};"
        if isinstance(length, str) and length != TERMINATED:
            yield f"if (array) bs::check_length(a[1], {_length(body)}, {cpp_string(field.name)});"
        elif isinstance(length, Field):
            largest = (1 << 8 * length.type.size - length.type.signed) - 1
            yield f"auto count = bs::assigned_count(a[1], self.{length.name}, !self.{field.name}, {largest}ULL);"
    if body.cursor:
        yield counted_pointer_row(body.owner, field, body.cursor)
        yield f"bs::check_cursor(a[0], {field.name}_row, a[1]);"
    for other, own in body.sharers:
        yield counted_pointer_row(body.owner, other, own)
        yield f"bs::check_field_count(a[0], {other.name}_row, count, {cpp.boolean(field is not length)});"
    if field is not length:
        yield f"self.{field.name} = array;"
    if isinstance(length, Field):
        yield f"self.{length.name} = count;"
        yield from [f"self.{body.capacity.name} = count;"] if body.capacity else ()
