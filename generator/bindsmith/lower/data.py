"""The thunks that read and write fields and variables."""

from bindsmith.facts.forms import Form, is_standard, native_form
from bindsmith.facts.members import Datum
from bindsmith.facts.shapes import Container, Keyed, Map, NdArray, Sequence
from bindsmith.lower import fragments as cpp
from bindsmith.lower import numeric
from bindsmith.lower.code import Lower
from bindsmith.lower.counted_fields import counted_pointer_row
from bindsmith.lower.elements import array_assignment
from bindsmith.lower.field_arrays import assigned_array
from bindsmith.lower.fragments import Fragment
from bindsmith.model.declarations import Field, Variable
from bindsmith.model.types import Kind
from bindsmith.plan.bodies import AccessorBody, Assignment, FieldOffset, FromFieldsBody
from bindsmith.plan.glue import is_glue
from bindsmith.plan.values.conversions import Elements, Numbers, Take


def offset_of(field: FieldOffset) -> str:
    return f"__builtin_offsetof({field.owner.bare}, {field.datum.name})"


def offset_probe(lower: Lower, field: FieldOffset) -> Fragment:
    name = lower.unique(f"offset {field.datum.qualified}", field.datum.qualified)
    return cpp.thunk(name, field.datum.declaration, [f"(void){offset_of(field)};", "return nullptr;"])


def accessor_thunk(lower: Lower, body: AccessorBody) -> Fragment:
    datum, owner = body.datum, lower.declaration(body.owner) if body.owner else None
    if isinstance(datum, Variable):
        target = datum.expression
    else:
        assert body.owner is not None
        target = _member(f"static_cast<{body.owner.bare} *>(a[0].pointer)->", datum)
    if isinstance(body.action, Assignment):
        statements, needs = _assignment(lower, body.action, target, "a[1]", is_setter=True)
        if body.action.linked:
            statements[:0], needs = _unlinking(body.action.linked, target), [*needs, cpp.CONTAINERS]
        if body.action.checks_exports:
            statements.insert(0, f"bs::will_resize(__builtin_addressof({target}), sizeof({target}));")
        statements.append("return bs::give_none();")
    elif isinstance(datum, Variable) and datum.text_length is not None:
        statements, needs = (
            [f"return bs::give_string(reinterpret_cast<const char *>({target}), {datum.text_length});"],
            [],
        )
    else:
        value = lower.outgoing(body.action)
        statements, needs = [f"return {value.of(f'{target}.load()' if body.is_atomic else target)};"], list(value.needs)
    name = lower.unique(f"{cpp.word(body.purpose)} {datum.qualified}", f"{owner and owner.name} {datum.qualified}")
    return cpp.thunk(name, datum.declaration, statements, [*needs, *filter(None, [owner])], is_glue=is_glue(body))


def _unlinking(container: Container, target: str) -> list[str]:
    """Ends the link to what was assigned to it last, and those to the elements that Python has added since."""
    has_iterators = container.kind.each or not container.kind.at or container.kind.data
    is_walked = isinstance(container, Sequence | Keyed) and is_standard(container.type) and has_iterators
    places = ("each.first", "each.second") if isinstance(container, Map) else ("each",)
    parts = zip(places, container.parts, strict=True) if is_walked else ()
    raw = [place for place, part in parts if part.kind is Kind.POINTER or native_form(part) is Form.STRING_VIEW]
    each = "".join(f"bs::unlink_bytes(call, &{target}, &{place}, sizeof {place}); " for place in raw)
    return ["bs::unlink_field(call);", *([f"for (auto &each : {target}) {{ {each}}}"] if raw else [])]


def from_fields_thunk(lower: Lower, body: FromFieldsBody) -> Fragment:
    bare = body.type.bare
    statements, needs = [f"{bare} made{{}};"], [lower.declaration(body.type)]
    for position, assignment in enumerate(body.assignments, 1):
        (statement,), own_needs = _assignment(lower, assignment, _member("made.", assignment.datum), f"a[{position}]")
        statements.append(f"if (a[{position}].source) {statement}")
        needs += own_needs
    values = {each.datum.name: f"a[{position}]" for position, each in enumerate(body.assignments, 1)}
    for pointer, own in body.counted:
        check = f"bs::check_given_count(&made, {pointer.name}_row, {values.get(pointer.name, 'bs::Value{}')});"
        statements += [counted_pointer_row(body.type, pointer, own), check]
        needs.append(cpp.C_LIBRARY)
    statements += [f"::new (place) {bare}(static_cast<{bare} &&>(made));", "return nullptr;"]
    return cpp.thunk(lower.name("from_fields", body.type), body.type.display, statements, needs)


def _member(receiver: str, datum: Datum) -> str:
    """g++ binds no reference to a packed field, or binds it to a copy."""
    is_packed = isinstance(datum, Field) and datum.packed and datum.type.kind in (Kind.RECORD, Kind.ARRAY)
    return f"bs::object_at(&{receiver}{datum.name})" if is_packed else receiver + datum.name


def _assignment(
    lower: Lower, assignment: Assignment, target: str, value: str, *, is_setter: bool = False
) -> tuple[list[str], list[Fragment]]:
    datum, type_, code = assignment.datum, assignment.value.type, lower.incoming(assignment.value)
    needs = [*code.needs, cpp.CONTAINERS] if assignment.checks_exports else [*code.needs]
    if type_.kind is Kind.ARRAY:
        return [array_assignment(lower, assignment.value, target, value)], needs
    if isinstance(loader := assignment.value.loader, Numbers) and isinstance(loader.container, NdArray):
        return [numeric.assignment(lower, loader.container, target, code.of(value))], needs
    if assignment.old_value:
        old = lower.outgoing(assignment.old_value)
        statements = [f"auto next = {code.value_of(value)};", f"{target}.swap(next);", f"Py_DecRef({old.of('next')});"]
        return statements, [*needs, *old.needs, cpp.ARGUMENTS]
    if isinstance(datum, Field) and datum.bits and type_.kind is Kind.INTEGER:
        return [f"{target} = bs::checked_bits({value}, {datum.bits}, {cpp.boolean(type_.signed)});"], needs
    if is_setter and type_.kind is Kind.RECORD and assignment.value.how is not Take.TEXT:
        # The old value's destructor may wait for a thread.
        assign = f"bs::NativeSection section(call); {target} = static_cast<decltype(next) &&>(next);"
        return [f"[&](auto &&next) {{ {assign} }}({code.value_of(value)});"], needs
    statement = f"{target} = {code.value_of(value)};"
    if type_.kind is Kind.POINTER and isinstance(assignment.value.how, Elements):
        statement = f"(void){code.value_of(value)}, {target} = {assigned_array(type_, value)};"
        needs.append(cpp.C_LIBRARY)
    return [statement], needs
