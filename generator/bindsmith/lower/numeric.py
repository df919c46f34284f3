"""The rows and functions through which the runtime reads and makes arrays and sparse matrices."""

import re
from collections.abc import Iterator, Sequence

from bindsmith.facts.forms import number_name
from bindsmith.facts.passing import Passing
from bindsmith.facts.shapes import NdArray, Numeric, Sparse
from bindsmith.lower import fragments as cpp
from bindsmith.lower.code import Code, Expression, Lower, spell
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.literals import cpp_string
from bindsmith.plan.flags import ArrayTypeFlag, chosen
from bindsmith.plan.values.conversions import AsNumbers, Numbers

_OPERANDS = {"rank": "from.rank", "shape": "from.shape", "strides": "from.strides", "code": "code", "owner": "owner"}


def parameter_row(lower: Lower, loader: Numbers) -> Fragment:
    array, flags = loader.container, cpp.flags(loader.flags)
    uses = [cpp.word(flag) for flag in type(loader.flags) if flag & loader.flags]
    name = lower.name("_".join(uses) or "takes", array.type)
    if isinstance(array, NdArray):
        maker = _maker_row(lower, array)
        fields = ["bs::explain_array", f"&{maker.name}", flags]
        return cpp.loader_row(name, "bs::ArrayParameter", "load_array", loader.hint, fields, [maker], kind="array")
    row, make = type_row(lower, array), _sparse_maker(lower, array)
    fields = [f"&{row.name}", make.name, flags]
    return cpp.loader_row(name, "bs::SparseParameter", "load_sparse", loader.hint, fields, [row, make])


def given(lower: Lower, how: AsNumbers, share: Expression) -> Code:
    array, row = how.container, type_row(lower, how.container)
    bare, readonly = array.type.bare, cpp.boolean(how.passing is Passing.READONLY)

    def of(v: str) -> str:
        if isinstance(array, Sparse):  # SciPy could not follow a change of its structure
            moved = v if how.passing is Passing.TEMPORARY else f"{bare}({v})"
            return f"bs::give_sparse<{bare}>({row.name}, {moved}, {cpp.boolean(how.passing.is_view)})"
        if how.is_shared:
            return f"bs::give_pointed_array(call, {row.name}, {share(v)}, {readonly})"
        if how.passing is Passing.TEMPORARY:
            return f"bs::give_moved_array<{bare}>(call, {row.name}, {v})"
        if how.passing is Passing.COPY:
            return f"bs::give_copied_array<{bare}>({row.name}, {v})"
        return (
            f"bs::give_{'shared' if array.kind.shared else 'viewed'}_array<{bare}>(call, {row.name}, {v}, {readonly})"
        )

    return Code(of, (row,), uses_call=True)


def assignment(lower: Lower, array: NdArray, target: str, value: str) -> str:
    row = type_row(lower, array).name
    if array.is_view:
        return f"bs::assign_in_place({row}, __builtin_addressof({target}), __builtin_addressof({value}));"
    return f"bs::assign_array_value({row}, {target}, {value});"


def whole_kind(lower: Lower, array: Numeric) -> Fragment:
    return _maker_row(lower, array) if isinstance(array, NdArray) else _sparse_maker(lower, array)


def type_row(lower: Lower, array: Numeric) -> Fragment:
    return _array_row(lower, array) if isinstance(array, NdArray) else _sparse_row(lower, array)


def _needs(lower: Lower, array: Numeric) -> list[Fragment]:
    needs = [cpp.ARRAYS, *([cpp.SPARSE] if isinstance(array, Sparse) else []), *map(cpp.include, array.kind.includes)]
    if not array.kind.helpers:
        return needs
    name = lower.unique("helpers", array.kind.helpers)
    return [Fragment(name, "containers/helpers.j2", {"code": array.kind.helpers.strip()}, tuple(needs))]


def _number(name: str) -> str:
    return f"bs::Number::{'boolean' if name == 'bool' else name}"


def _lifecycle(array: Numeric) -> list[str]:
    bare = array.type.bare
    return [f"sizeof({bare})", f"alignof({bare})", f"bs::destructor<{bare}>"]


def _array_row(lower: Lower, array: NdArray) -> Fragment:
    kind, parameters = array.kind, "const void *object, bs::Strided &out"
    describe = cpp.function(
        lower.name("describe", array.type), "void", parameters, list(_description(array)), _needs(lower, array)
    )
    extents = [f"long({spell(array, extent, i='i')})" for extent in kind.fixed]
    statements = cpp.switch("i", extents) if len(extents) > 1 else [f"return {extent};" for extent in extents]
    fixed = [cpp.function(lower.name("fixed", array.type), "long", "int i", statements)] if extents else []
    flags = {
        ArrayTypeFlag.VIEW: array.is_view,
        ArrayTypeFlag.CONSTANT: array.element.const,
        ArrayTypeFlag.SHARED: kind.shared,
        ArrayTypeFlag.VECTORS: kind.vectors,
        ArrayTypeFlag.LONE: kind.lone,
        ArrayTypeFlag.OVERLAYS: kind.overlays,
    }
    rank = spell(array, kind.rank or str(len(kind.extents)))
    fields = [
        describe.name,
        f"bs::set_of({', '.join(map(_number, kind.codes or [number_name(array.element)]))})",
        "-1" if re.search(r"\bself\b", rank) else f"int({rank})",
        fixed[0].name if fixed else "nullptr",
        cpp.flags(chosen(flags)),
        *_lifecycle(array),
    ]
    return cpp.row(lower.name("array_type", array.type), "const bs::ArrayType", fields, [describe, *fixed])


def _description(array: NdArray) -> Iterator[str]:
    kind = array.kind
    yield f"auto &self = *static_cast<{array.type.bare} *>(const_cast<void *>(object));"
    if kind.codes:
        yield f"out.data = (void *)({spell(array, kind.data)});"
        choices = "".join(f"code == {spell(array, code)} ? {_number(name)} : " for name, code in kind.codes.items())
        yield f"auto code = {spell(array, kind.code)};"
        yield f"out.number = {choices}bs::Number::other;"
    else:  # the first cast refuses a pointer to another type
        yield f"out.data = (void *)static_cast<const {array.element.bare} *>({spell(array, kind.data)});"
        yield f"out.number = {_number(number_name(array.element))};"
    yield f"out.is_owned = {spell(array, kind.owns) or cpp.boolean(not array.is_view)};"
    yield f"out.rank = {f'bs::checked_rank({spell(array, kind.rank)})' if kind.rank else len(kind.extents)};"
    yield from _for_each_axis(array, "shape", kind.extents)
    yield from _for_each_axis(array, "strides", kind.strides)
    if not kind.strides:
        yield f"out.set_dense_strides({spell(array, kind.column_major)});"


def _for_each_axis(array: Numeric, member: str, expressions: Sequence[str]) -> Iterator[str]:
    for axis, expression in enumerate(expressions):
        if array.kind.rank:
            yield f"for (int i = 0; i < out.rank; ++i) out.{member}[i] = {spell(array, expression, i='i')};"
        else:
            yield f"out.{member}[{axis}] = {spell(array, expression, i=str(axis))};"


def _maker_row(lower: Lower, array: NdArray) -> Fragment:
    kind, bare, row = array.kind, array.type.bare, type_row(lower, array)
    start = [f"auto code = {spell(array, next(iter(kind.codes.values())))};"] if kind.codes else []
    start += [f"if (from.number == {_number(name)}) code = {spell(array, c)};" for name, c in [*kind.codes.items()][1:]]
    data = "from.data" if kind.codes else f"static_cast<{array.element.bare} *>(from.data)"

    def said(expression: str | None) -> str:
        return spell(array, expression, data=data, **_OPERANDS)

    def function(name: str, result: str, parameters: str, statements: list[str]) -> Fragment:
        return cpp.function(lower.name(name, array.type), result, parameters, statements, [row])

    accepts = make = wrap = unwrap = None
    if kind.accepts:
        accepts = function("accepts", "bool", "const bs::Strided &from", [f"return {said(kind.accepts)};"])
    if array.can_be_made:
        made = said(kind.make) or f"[&] {{ {bare} self; {said(kind.resize)}; return self; }}()"
        make = function(
            "make", "void", "void *place, const bs::Strided &from", [*start, f"::new (place) {bare}({made});"]
        )
    if kind.wrap:
        guard = [f"if (!({said(kind.wraps_if)})) return false;"] if kind.wraps_if else []
        statements = [*guard, *start, f"return ::new (place) {bare}({said(kind.wrap)}), true;"]
        wrap = function("wrap", "bool", "void *place, const bs::Strided &from, bs::Object *owner", statements)
    if kind.unwrap:
        statements = [
            f"auto &self = *static_cast<{bare} *>(object);",
            f"{said(kind.unwrap)};",
            f"bs::destruct<{bare}>(object);",
        ]
        unwrap = function("unwrap", "void", "void *object", statements)
    functions = (accepts, make, wrap, unwrap)
    fields = [f"&{row.name}", *(each.name if each else "nullptr" for each in functions)]
    fields += [f"bs::alignment({said(kind.alignment)})", cpp_string(array.type.display)]
    return cpp.row(lower.name("maker", array.type), "const bs::ArrayMaker", fields, [row, *filter(None, functions)])


def _sparse_row(lower: Lower, matrix: Numeric) -> Fragment:
    kind, (index, element) = matrix.kind, matrix.parts
    statements = [
        f"auto &self = *static_cast<{matrix.type.bare} *>(object);",
        *([f"{spell(matrix, kind.compress)};"] if kind.compress else []),
        *_for_each_axis(matrix, "shape", kind.extents),
        f"const {index.bare} *indices = {spell(matrix, kind.indices)}, *starts = {spell(matrix, kind.starts)};",
        f"out.values = static_cast<const {element.bare} *>({spell(matrix, kind.data)});",
        "out.indices = indices, out.starts = starts;",
        f"out.count = starts ? starts[out.shape[bool({spell(matrix, kind.column_major)})]] : 0;",
    ]
    parameters = "void *object, bs::Compressed &out"
    describe = cpp.function(lower.name("describe", matrix.type), "void", parameters, statements, _needs(lower, matrix))
    numbers = [_number(number_name(part)) for part in (element, index)]
    fields = [describe.name, *numbers, f"bool({spell(matrix, kind.column_major)})", *_lifecycle(matrix)]
    return cpp.row(lower.name("sparse_type", matrix.type), "const bs::SparseType", fields, [describe])


def _sparse_maker(lower: Lower, matrix: Numeric) -> Fragment:
    index, element = (f"static_cast<const {part.bare} *>" for part in matrix.parts)
    operands = {
        "data": f"{element}(from.values)",
        "indices": f"{index}(from.indices)",
        "starts": f"{index}(from.starts)",
    }
    made = spell(matrix, matrix.kind.make, shape="from.shape", n="from.count", **operands)
    statements, parameters = [f"::new (place) {matrix.type.bare}({made});"], "void *place, const bs::Compressed &from"
    return cpp.function(lower.name("make", matrix.type), "void", parameters, statements, [type_row(lower, matrix)])
