"""Gives their roles to the parameters of a function that Python implements."""

from collections.abc import Sequence

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_byte
from bindsmith.infer.contract import Array, Count, Format, Role, Simple, UserData
from bindsmith.infer.counts import find_arrays
from bindsmith.infer.vocabulary import count_stem, is_count_of, is_plural, last_word, may_be_many
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Parameter
from bindsmith.model.types import NUMBERS, SIZE, VA_LIST, Kind, Type

_USER_DATA = frozenset(
    words_of("app arg baton client closure context cookie ctx opaque priv private refcon ud udata user userdata")
)
_BYTES = frozenset({"buf", "buffer", "bytes"})
_LISTS = frozenset({"argv", "envp", "list", "strv"})
_OUTPUTS = frozenset({"err", "errmsg", "error", "out", "result"})
_FORMATS = frozenset({"fmt", "format", "message", "msg"})


def unnamed_parameters(signature: Type) -> list[Parameter]:
    """A function type has no parameter names, so a size after a pointer to bytes is taken for its length."""
    parameters, after_bytes = [], False
    for type_ in signature.type_arguments:
        parameters.append(Parameter("size" if after_bytes and type_.bare == SIZE.bare else "", type_))
        after_bytes = type_.points_to(Kind.VOID) or (type_.kind is Kind.POINTER and is_byte(type_.target))
    return parameters


def parameters_of(signature: Type) -> list[Parameter]:
    """Of a function pointer, with the names that its declaration gives them."""
    names = signature.parameter_names or ("",) * len(signature.arguments)
    return [Parameter(name, type_) for name, type_ in zip(names, signature.type_arguments, strict=True)]


def is_named_as_user_data(parameter: Parameter) -> bool:
    words = words_of(parameter.name)
    return not _USER_DATA.isdisjoint(words) and _BYTES.isdisjoint(words)


def is_sized(parameters: Sequence[Parameter], index: int) -> bool:
    """Whether a `void *` comes with a length, and so is no user data."""
    pointer = parameters[index]
    if is_named_as_user_data(pointer):
        return False
    for place, other in enumerate(parameters):
        follows, is_size = place == index + 1, other.type.bare == SIZE.bare
        if other.type.kind is Kind.INTEGER and (follows or count_stem(other)):
            if is_count_of(pointer, other, follows=follows) or (follows and is_size and not other.name):
                return True
    return False


def c_callback_roles(facts: Facts, signature: Type, user_data: int | None) -> tuple[list[Parameter], list[Role]]:
    """Besides what any callback has: lists of pointers, and a format with its values."""
    named = parameters_of(signature)
    parameters = [own if own.name else guess for own, guess in zip(named, _by_custom(signature), strict=True)]
    roles = callback_roles(facts, parameters, user_data)
    if signature.variadic and parameters and _is_format(parameters[-1]) and roles[-1] is Simple.VALUE:
        roles[-1] = Format()
    for index, parameter in enumerate(parameters):
        if parameter.type == VA_LIST:
            roles[index] = Simple.DEFAULT
            if index and _is_format(parameters[index - 1]) and roles[index - 1] is Simple.VALUE:
                roles[index - 1] = Format(index)
        elif isinstance(roles[index], Simple) and _is_list(parameter.type):
            if (count := _count_of_list(parameters, index)) is not None:
                roles[index], roles[count] = Array(factors=(count,)), Count((index,))
            elif parameter.type.target.points_to(Kind.CHAR) and _is_named_as_list(parameter):
                roles[index] = Array(is_argv=True)
    return parameters, roles


def _by_custom(signature: Type) -> list[Parameter]:
    """With names for C's commonest unnamed pairs: `argc` and `argv`, and the two sides of a collation."""
    parameters, types = unnamed_parameters(signature), signature.type_arguments
    counts = [index for index, type_ in enumerate(types[:-1]) if type_.bare == "int"]
    sides = [index for index in counts if types[index + 1].bare == "const void *"]
    for index in counts:
        if _is_list(types[index + 1]):
            parameters[index] = Parameter("argc", types[index])
        elif len(sides) == 2 and index in sides and sides[1] == sides[0] + 2:
            side = "left" if index == sides[0] else "right"
            parameters[index : index + 2] = Parameter(f"{side}_size", types[index]), Parameter(side, types[index + 1])
    return parameters


def _is_list(type_: Type) -> bool:
    return type_.kind is Kind.POINTER and type_.target.points_to(Kind.CHAR, Kind.RECORD)


def _is_named_as_list(parameter: Parameter) -> bool:
    return is_plural(parameter) or last_word(parameter) in _LISTS


def _count_of_list(parameters: Sequence[Parameter], index: int) -> int | None:
    """The count before it and its fellows, or the one after it."""
    own, before = parameters[index], index - 1
    while before >= 0 and parameters[before].type == own.type:
        before -= 1
    is_in_run = before < index - 1 and own.type.target.points_to(Kind.CHAR)
    if last_word(own) in _OUTPUTS:
        return None
    for count in (before, index + 1) if is_in_run or before == index - 1 else (index + 1,):
        other = parameters[count] if 0 <= count < len(parameters) else None
        if other and other.type.kind is Kind.INTEGER and count_stem(other) is not None:
            if other.name == "argc" or _is_named_as_list(own):
                return count
    return None


def _is_format(parameter: Parameter) -> bool:
    return parameter.type.bare == "const char *" and (not parameter.name or last_word(parameter) in _FORMATS)


def callback_roles(facts: Facts, parameters: Sequence[Parameter], user_data: int | None = None) -> list[Role]:
    """An array is one that Python gets a copy of: any that it reads, and bytes that it fills."""
    arrays = find_arrays(facts, parameters, frozenset(() if user_data is None else (user_data,)))
    measured = {pointer: (count,) for pointer, count in arrays.count_of.items()} | arrays.factors_of
    lengths = {
        pointer: factors
        for pointer, factors in measured.items()
        if all(parameters[factor].type.kind is Kind.INTEGER for factor in factors)
        if (element := parameters[pointer].type.target).const or element.bare in ("void", "char", "unsigned char")
    }

    def role(index: int, parameter: Parameter) -> Role:
        if index == user_data:
            return UserData()
        if (pointers := arrays.pointers_of(index)) and all(pointer in lengths for pointer in pointers):
            return Count(tuple(pointers))
        if index in lengths:
            return Array(factors=lengths[index])
        is_lone = index not in arrays and parameter.array_length is None
        is_lone = is_lone and not _is_other_half(parameter, parameters)
        return Simple.IN_OUT if is_lone and _is_output(facts, parameter.type) else Simple.VALUE

    return [role(index, parameter) for index, parameter in enumerate(parameters)]


def _is_other_half(pointer: Parameter, parameters: Sequence[Parameter]) -> bool:
    """As `out` is in `(const float *in, float *out, size_t frames)`, where it is no one number."""
    if not pointer.type.points_to(*NUMBERS) or not may_be_many(pointer):
        return False
    has_input = any(each.type == pointer.type.target.with_const(True).pointer() for each in parameters)
    return has_input and any(each.type.kind is Kind.INTEGER for each in parameters)


def _is_output(facts: Facts, type_: Type) -> bool:
    """Whether it is a mutable reference or pointer to something that Python cannot change in place."""
    if type_.kind not in (Kind.LVALUE_REFERENCE, Kind.POINTER) or (target := type_.target).const:
        return False
    if target.kind is Kind.RECORD:
        is_view = (array := facts.types.numeric(target)) and array.is_view
        return not (facts.passings.has_class(target) or facts.types.has_caster(target) or is_view)
    # A lone `char *` is text or a buffer, and a `char **` a list of texts.
    is_narrow = target.size == 1 and target.kind is not Kind.BOOL
    is_text = type_.kind is Kind.POINTER and (is_narrow or target.points_to(Kind.CHAR))
    return target.kind not in (Kind.VOID, Kind.FUNCTION, Kind.ARRAY, Kind.OTHER) and not is_text
