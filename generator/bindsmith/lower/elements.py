"""How the runtime makes, gives and moves one element, and how elements lie in a buffer."""

from bindsmith.facts.buffers import BufferLayout
from bindsmith.facts.passing import Passing
from bindsmith.lower import fragments as cpp
from bindsmith.lower.code import Code, Lower, needs_of
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.literals import cpp_string
from bindsmith.model.types import Kind, Type
from bindsmith.plan.values.conversions import Element, ElementFunction, Elements, Incoming, Take

_GIVINGS = {Passing.TEMPORARY: "moved", Passing.COPY: "copy", Passing.READONLY: "readonly"}


def operand(part: Type, passing: Passing, expression: str) -> str:
    """`expression`, which may be a proxy, as the operand that an outgoing conversion of the part expects."""
    if part.is_reference or part.kind is Kind.ARRAY or passing is Passing.LIVE:
        return expression
    if passing is Passing.TEMPORARY and not part.const:
        return f"bs::Taken<{part.bare}>::from({expression})"
    return f"static_cast<{part.with_const(True).reference().spelling}>({expression})"


def pointer_to_elements(lower: Lower, elements: Elements) -> Code:
    element = elements.element
    if elements.each is None:
        return Code(lambda v: f"static_cast<{element.pointer().bare}>({v}.pointer)", (cpp.COLLECTIONS,))
    place = _placer(lower, elements.each)
    return Code(
        lambda v: f"bs::stored<{element.bare}>({v}, call, {place.name})", (cpp.COLLECTIONS, place), uses_call=True
    )


def array_assignment(lower: Lower, array: Incoming, target: str, value: str) -> str:
    if array.how is Take.CHARACTERS:
        return f"bs::assign_char_array({target}, {array.type.size}, {value});"
    return f"bs::assign_array({target}, {lower.incoming(array).of(value)});"


def element_row(lower: Lower, element: Element) -> Fragment:
    bare = element.type.bare
    functions = {cpp.word(which): element_function(lower, element, which) for which in element.functions}
    incoming = lower.incoming(element.incoming) if element.incoming else None
    layout = lower.layout(element.layout) if element.layout else None
    members = {
        "type": incoming.row if incoming else "nullptr",
        "size": f"sizeof({bare})",
        "align": f"alignof({bare})",
        "cpp": f"&typeid({bare})",
        "layout": f"&{layout.name}" if layout else "",
        "flags": cpp.flags(element.flags),
        **{member: function.name for member, function in functions.items()},
        **({"move": f"bs::safe_move<{bare}>()"} if element.moves_as_object else {}),
        "destruct": f"bs::destruct_all<{bare}>" if element.needs_destructor else "",
    }
    needs = [cpp.CONTAINERS, *functions.values(), *(incoming.needs if incoming else ()), *filter(None, [layout])]
    lacking = "".join(f"_no_{cpp.word(which)}" for which in element.lacking)
    return cpp.table(lower.name(f"element{lacking}", element.type), "bs::Element", members, needs)


def element_function(lower: Lower, element: Element, which: ElementFunction) -> Fragment:
    type_ = element.type
    match which:
        case ElementFunction.GIVE:
            return _giver(lower, element)
        case ElementFunction.MAKE:
            assert element.incoming is not None
            return _placer(lower, element.incoming)
        case ElementFunction.MAKE_DEFAULT:
            return cpp.function(lower.name("default", type_), "void", "void *place", [f"::new (place) {type_.bare}();"])
        case ElementFunction.MOVE:
            move = f"bs::move<{type_.bare}>(place, from);"
            return cpp.function(lower.name("move", type_), "void", "void *place, void *from", [move])


def element_list(lower: Lower, owner: Type, elements: list[Fragment]) -> Fragment:
    listed = [*(f"&{element.name}" for element in elements), "nullptr"]
    return cpp.rows(lower.name("elements", owner), "const bs::Element *const", listed, [cpp.CONTAINERS, *elements])


def layout_row(lower: Lower, layout: BufferLayout) -> Fragment:
    name, bare = lower.name("layout", layout.type), layout.type.bare
    measures = [f"sizeof({bare})", f"alignof({bare})"]
    if layout.format:
        return cpp.row(name, "const bs::Layout", [cpp_string(layout.format), *measures], [cpp.COLLECTIONS])
    needs, listed = [lower.layout(member.layout) for member in layout.members], []
    for member, inner in zip(layout.members, needs, strict=True):
        offset = f"__builtin_offsetof(bs::Same<{bare}>, {member.name})" if member.name else "0"
        shape = f"({','.join(member.shape)})" if member.shape else ""
        listed.append(f'{{{cpp_string(member.name)}, {offset}, "{shape}", &{inner.name}, sizeof({member.type.bare})}}')
    members = cpp.rows(f"{name}_members", "const bs::LayoutMember", [*listed, "{}"], needs)
    return cpp.row(name, "const bs::Layout", ["nullptr", *measures, members.name], [members])


def _placer(lower: Lower, value: Incoming) -> Fragment:
    """Constructs one element from its bs::Value."""
    bare, code = value.type.bare, lower.incoming(value)
    if value.type.kind is Kind.ARRAY:
        start = [] if value.how is Take.CHARACTERS else [f"::new (place) {bare}{{}};"]
        statements = [*start, array_assignment(lower, value, f"*static_cast<{bare} *>(place)", "from")]
    else:
        statements = [f"::new (place) {bare}({code.value_of('from')});"]
    return cpp.function(
        lower.name("place", value.type), "void", f"void *place, {cpp.TAKES_VALUE}", statements, code.needs
    )


def _giver(lower: Lower, element: Element) -> Fragment:
    type_ = element.type
    *others, (_, live) = [(passing, lower.outgoing(value)) for passing, value in element.outgoing]
    statements = [
        f"auto &value = *static_cast<{type_.bare} *>(element);",
        *(
            f"if (giving == bs::Giving::{_GIVINGS[p]}) return {code.of(operand(type_, p, 'value'))};"
            for p, code in others
        ),
        f"return {live.of('value')};",
    ]
    needs = [cpp.CONTAINERS, *live.needs, *needs_of(code for _, code in others)]
    parameters = "bs::Call &call, void *element, bs::Giving giving"
    return cpp.function(lower.name("give_element", type_), cpp.GIVES, parameters, statements, needs)
