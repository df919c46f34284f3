"""What a parameter's name says of it: a count, a buffer, one value, a table."""

import re
from collections.abc import Sequence

from bindsmith.facts.forms import is_byte, is_c_string
from bindsmith.infer.words import letters_of, words_of
from bindsmith.model.declarations import Parameter
from bindsmith.model.types import NUMBERS, Kind, Type

_LENGTHS = frozenset({"len", "length"})
SIZES = _LENGTHS | {"size", "sz"}
COUNTS = SIZES | {"n", "count", "cnt", "num", "nbytes", "nmemb", "nitems", "nelem", "nelems", "argc"}
ROOM = frozenset({"cap", "capacity", "max", "room"})  # these count only what is to be filled
INPUTS = frozenset({"in", "input", "source", "src"})
INDICES = frozenset({"idx", "index", "indexes", "indices"})
MESHES = INDICES | frozenset(words_of("normal normals point points position positions triangle vertex vertices"))
_BEGINNINGS, _ENDINGS = frozenset({"begin", "first", "start"}), frozenset({"end", "last"})
_BUFFERS = frozenset(words_of("arr array buf buffer data image list matrix pixels"))
_MANY = _BUFFERS | frozenset(words_of("dest dst out output rgb rgba vec vector xy xyz"))  # or, just as well, one
_ONE = frozenset(words_of("code consumed err error found index offset ok pos position status used written"))
# Arrays with a length of their own, whatever the count or the size of the image beside them.
_TABLES = frozenset(
    words_of("bins coeff coefficients coeffs coefs hist histogram kernel lut palette shuffler table taps")
)
_SECRETS = frozenset(words_of("checksum digest hash iv key mac md nonce salt tag"))  # as bytes
_GROUPS = MESHES | frozenset(words_of("bgr bgra complex frames interleaved pixels rgb rgba stereo xy xyz"))
_CONTEXTS = frozenset(words_of("context ctx decoder encoder parser reader self session state stream strm writer"))
_HANDLES = frozenset(words_of("conn connection file h handle opaque s sock socket user"))
_STEM = 3  # letters that `vertices` and `vertexCount` must share


def is_out_integer(type_: Type) -> bool:
    is_indirect = type_.kind in (Kind.POINTER, Kind.LVALUE_REFERENCE)
    return is_indirect and type_.target.kind is Kind.INTEGER and not type_.target.const


def is_out_pointer(type_: Type) -> bool:
    is_indirect = type_.kind in (Kind.POINTER, Kind.LVALUE_REFERENCE)
    return is_indirect and type_.target.kind is Kind.POINTER and not type_.target.const


def letters_in(parameter: Parameter) -> str:
    return letters_of(parameter.name)


def last_word(parameter: Parameter) -> str:
    return "".join(words_of(parameter.name)[-1:])


def count_stem(parameter: Parameter) -> str | None:
    """What the name says that it counts: empty for a bare `n`, None if it is no count."""
    words, type_ = words_of(parameter.name), parameter.type
    is_integer = type_.referent.kind is Kind.INTEGER or is_out_integer(type_)
    if not words or not is_integer or parameter.array_length is not None:
        return None
    if words[-1] in COUNTS:
        return "".join(words[:-1])
    if words[0] in ("n", "num"):
        return "".join(words[1:])
    glued = re.fullmatch(r"(\w{3,})(?:len|size|count)|num(?!bers)(\w{2,}s)", words[-1])
    return glued[1] or glued[2] if glued else None


def is_named_as_count(parameter: Parameter) -> bool:
    return count_stem(parameter) is not None


def is_named_as_size(count: Parameter) -> bool:
    """Of memory, and not a number of things."""
    return letters_in(count) == "n" or letters_in(count).endswith((*SIZES, *ROOM, "bytes"))


def is_related(stem: str, name: str) -> bool:
    return bool(stem and name) and (stem[:_STEM] in name or name[:_STEM] in stem)


def is_plural(pointer: Parameter) -> bool:
    """`points` is; `status` is not, nor is the name of an `Options *options`."""
    name, target = letters_in(pointer), pointer.type.target
    if name == "s" and target.kind is Kind.RECORD:  # as C calls a stream or a state
        return False
    return name.endswith("s") and not name.endswith(("ss", "us", "pos")) and not _is_named_in_the_plural(target)


def _is_named_in_the_plural(target: Type) -> bool:
    return bool(target.kind is Kind.RECORD and target.tag and re.sub("_[st]$", "", target.tag.name).endswith("s"))


def _is_context(pointer: Parameter) -> bool:
    """As in `update(sha_ctx *ctx, size_t length, const uint8_t *data)`: it is what the function acts on."""
    tag = pointer.type.target.tag
    type_words = words_of(tag.name.removesuffix("_t")) if tag and letters_in(pointer) not in _MANY else ()
    return last_word(pointer) in _CONTEXTS or not _CONTEXTS.isdisjoint(type_words[-1:])


def is_untyped_handle(first: Parameter, second: Parameter) -> bool:
    """As `s` is in `send(void *s, const void *buf, size_t len)`, and is not in `compare(s1, s2, n)`."""
    is_named = last_word(first) in _CONTEXTS | _HANDLES and last_word(first) != last_word(second)
    return first.type.points_to(Kind.VOID) and is_named and is_source(second)


def is_buffer(pointer: Parameter) -> bool:
    target = pointer.type.target
    return target.kind is Kind.VOID or is_byte(target) or last_word(pointer) in _BUFFERS


def may_be_many(pointer: Parameter) -> bool:
    return is_buffer(pointer) or is_plural(pointer) or last_word(pointer) in _MANY


def is_one(pointer: Parameter, parameters: Sequence[Parameter]) -> bool:
    """Whether a mutable pointer beside a count is more likely a status or a length than an array."""
    target = pointer.type.target
    if target.const or pointer.array_length is not None or may_be_many(pointer):
        return False
    follows_text = any(is_c_string(parameter.type) for parameter in parameters)
    return last_word(pointer) in _ONE or (follows_text and last_word(pointer) in ("result", "value"))


def is_count_of(pointer: Parameter, count: Parameter, *, follows: bool) -> bool:
    target, name, stem = pointer.type.target, letters_in(pointer), count_stem(count)
    if count.type.kind is Kind.INTEGER:
        is_glued = bool(name) and letters_in(count) in (f"n{name}", *(name + size for size in SIZES))
        is_glued = is_glued or (
            follows and letters_in(count) in (name[:1] + size for size in SIZES)
        )  # `ibuffer`, `ilen`
        is_room = follows and not target.const and last_word(count) in ROOM
        if is_glued or (is_room and (is_buffer(pointer) or is_plural(pointer))):
            return True
    if stem is None:
        return False
    related = is_related(stem, name)
    if is_out_integer(count.type):
        is_array = target.kind in NUMBERS or target.kind is Kind.VOID
        return follows and is_array and (not target.const or (related and not is_c_string(pointer.type)))
    if target.kind is Kind.RECORD:
        is_near = follows and (not stem or name in _MANY)
        is_near = is_near and not (_is_named_in_the_plural(target) or _is_context(pointer))
        return related or is_near or is_plural(pointer)
    if target.kind is Kind.CHAR and target.const:
        # `set_font(const char *name, int pointSize)` has no count.
        is_length = stem in ("", "bytes", "byte", "chars", "char") or last_word(count).endswith(tuple(_LENGTHS))
        return related or (follows and is_length)
    return follows or target.kind is not Kind.VOID or related


def is_source(pointer: Parameter) -> bool:
    """As a `const char *`, it is data and no font's name."""
    return letters_in(pointer) in _BUFFERS | INPUTS | {"bytes"}


def is_argv(pointer: Parameter, count: Parameter) -> bool:
    target = pointer.type.target
    is_named = pointer.name in ("argv", "args") or count.name == "argc"
    return is_named and target.kind is Kind.POINTER and target.target.bare == "char"


def is_range(begin: Parameter, end: Parameter) -> bool:
    is_named = _BEGINNINGS.intersection(words_of(begin.name)) and _ENDINGS.intersection(words_of(end.name))
    return begin.type == end.type and bool(is_named)


def is_out_range(begin: Parameter, end: Parameter) -> bool:
    """`(const char **begin, const char **end)` gives a range, and takes none."""
    type_ = begin.type
    return is_range(begin, end) and type_.inner is not None and not type_.target.const and is_c_string(type_.target)


def names_with_own_length(element: Type) -> frozenset[str]:
    names = _TABLES | (_SECRETS if is_byte(element) else frozenset())
    return names if element.const else names | {"counts"}


def may_count_groups(pointer: Parameter, count: Parameter) -> bool:
    """Whether each thing that is counted may take several elements, as a pixel or a vertex does."""
    stem = "" if is_named_as_size(count) else count_stem(count)
    return not _GROUPS.isdisjoint(words_of(pointer.name)) or bool(stem and not is_related(stem, letters_in(pointer)))


def is_named_as_maximum(function: str, count: Parameter) -> bool:
    """Whether text may end before it, as with `strncmp` or `maxlen`."""
    return letters_in(count).startswith("max") or bool(re.search(r"strn(?!o)|n(case|i)?cmp", letters_of(function)))


def is_length_of_text(result: Type, length: Parameter, parameters: Sequence[Parameter]) -> bool:
    """As in `char *get(const char *key, size_t keylen, size_t *vallen)`, where it can measure nothing else."""
    stem, is_length = count_stem(length), letters_in(length).endswith(tuple(_LENGTHS))
    others = (letters_in(other) for other in parameters if other is not length and other.type.kind is Kind.POINTER)
    is_free = stem is not None and not any(is_related(stem, name) for name in others)
    return result.points_to(Kind.CHAR) and is_out_integer(length.type) and is_length and is_free


def is_returned_length(pointer: Type, name: str, length: Parameter) -> bool:
    """Whether an out-parameter says how long the constant array is that comes back in `pointer`."""
    stem = count_stem(length)
    if stem is None or not is_out_integer(length.type) or pointer.kind is not Kind.POINTER or not pointer.target.const:
        return False
    if stem not in ("", "out", "p") and not is_related(stem, letters_of(name)):
        return False
    if pointer.target.kind is Kind.CHAR:  # `const char *font(int *size)` gives no length
        is_size = last_word(length) in SIZES and length.type.target.bare == "unsigned long"
        return is_size or last_word(length) in _LENGTHS
    return pointer.points_to(Kind.VOID, Kind.INTEGER, Kind.REAL)
