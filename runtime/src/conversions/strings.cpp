// Text and characters. Bytes that are not UTF-8 travel as surrogate escapes, so that none is lost either way.
#include "bindsmith/strings.hpp"

#include "calls/arguments.hpp"

namespace bindsmith {
namespace {

Cost load_string(const Type &, Object *source, Value *out, Call &call) {
    bool is_text = PyUnicode_Check(source);
    if (!is_text && !PyBytes_Check(source) && !PyByteArray_Check(source)) return mismatch;
    if (!out) return is_text ? cost::exact : cost::slight;
    Py_ssize_t size;
    if (is_text && (out->text = PyUnicode_AsUTF8AndSize(source, &size))) return out->size = size, cost::exact;
    if (is_text) {
        PyErr_Clear();
        source = call.hold(PyUnicode_AsEncodedString(source, "utf-8", "surrogateescape"));
    } else if (!PyBytes_Check(source)) {
        source = call.hold(PyBytes_FromObject(source));  // a callback could resize the original
    }
    *out = {{}, static_cast<Size>(PyBytes_GET_SIZE(source)), source};
    out->text = PyBytes_AS_STRING(source);
    return is_text ? cost::exact : cost::slight;
}

Cost load_c_string(const Type &type, Object *source, Value *out, Call &call) {
    Value rated;
    Value &value = out ? *out : rated;
    Cost rating = load_string(type, source, &value, call);
    if (rating == mismatch || std::strlen(value.text) == value.size) return rating;
    if (out) fail(PyExc_ValueError, "a C string cannot hold a NUL character");
    return 4 * cost::constructor;  // any overload that can carry it is better
}

Cost load_character(const Type &, Object *source, Value *out, Call &call) {
    Value value;
    Cost rating = load_part(string, source, &value, call);
    if (rating != mismatch) {
        if (out && value.size == 1) out->integer = *value.text;
        return value.size == 1 ? rating : mismatch;
    }
    rating = load(int16, source, &value, call);
    if (rating == mismatch || value.integer < -128 || value.integer > 255) return mismatch;
    if (out) out->integer = static_cast<char>(value.integer);
    return rating + cost::reluctant;
}

Cost load_wide_character(const Type &, Object *source, Value *out, Call &) {
    if (!PyUnicode_Check(source) || PyUnicode_GetLength(source) != 1) return mismatch;
    if (out) out->integer = PyUnicode_ReadChar(source, 0);
    return cost::slight;
}

Cost load_wide_string(const Type &type, Object *source, Value *out, Call &call) {
    if (!PyUnicode_Check(source)) return mismatch;
    if (!out) return cost::slight;
    if (&type == &utf32) {
        out->size = PyUnicode_GetLength(source);
        out->source = call.hold(PyBytes_FromStringAndSize(nullptr, (out->size + 1) * sizeof(Py_UCS4)));
        out->pointer = check(
            PyUnicode_AsUCS4(source, reinterpret_cast<Py_UCS4 *>(PyBytes_AS_STRING(out->source)), out->size + 1, true));
        return cost::slight;
    }
    constexpr Size unit = sizeof(char16_t);
    Ref encoded = checked(PyUnicode_AsEncodedString(source, "utf-16", "surrogatepass"));
    // The byte order mark makes way for the NUL.
    Size size = PyBytes_GET_SIZE(encoded.get()) - unit;
    char *units = PyBytes_AS_STRING(encoded.get());
    std::memmove(units, units + unit, size);
    std::memset(units + size, 0, unit);
    *out = {{}, size / unit, call.hold(encoded.release())};
    out->pointer = units;
    return cost::slight;
}

}  // namespace

const Type str_class{Kind::string, load_string, "str", &PyUnicode_Type};
const Type string{Kind::string, load_string, "str"}, c_string{Kind::c_string, load_c_string, "str"};
const Type character{Kind::other, load_character, "a character of one byte"};
const Type wide_character{Kind::other, load_wide_character, "a character"};
const Type utf16{Kind::other, load_wide_string, "str"}, utf32{Kind::other, load_wide_string, "str"};

std::string to_string(const Value &value) { return {value.text, value.size}; }

Object *give_string(const char *text, Size size) {
    constexpr Size longest_scanned = 24;  // Python's decoder is the faster for more
    regain_python();
    char bits = size > 1 && size <= longest_scanned ? 0 : '\x80';
    for (Size i = 0; i < size && !(bits & 0x80); ++i) bits |= text[i];
    if (bits & 0x80) return PyUnicode_DecodeUTF8(text, size, "surrogateescape");
    Object *ascii = PyUnicode_New(size, 127);
    if (ascii) std::memcpy(PyUnicode_1BYTE_DATA(ascii), text, size);
    return ascii;
}
Object *give_string(const std::string &text) { return give_string(text.data(), text.size()); }
Object *give_c_string(const char *text) { return text ? give_string(text, std::strlen(text)) : give_none(); }
Object *give_char_array(const char *text, Size capacity) { return give_string(text, strnlen(text, capacity)); }
Object *give_character(char value) { return give_string(&value, 1); }
Object *give_wide_character(char32_t value) { return regain_python(), PyUnicode_FromOrdinal(value); }

Object *give_wide_string(const void *units, Size count, Size unit_size) {
    regain_python();
    int order = PY_LITTLE_ENDIAN ? -1 : 1;  // stated, so that a leading U+FEFF stays
    auto decode = unit_size == 2 ? PyUnicode_DecodeUTF16 : PyUnicode_DecodeUTF32;
    return decode(static_cast<const char *>(units), count * unit_size, "surrogatepass", &order);
}

void assign_char_array(char *to, Size capacity, const Value &text) {
    if (text.size >= capacity)
        fail(PyExc_ValueError, "%zu bytes and a NUL do not fit in an array of %zu", text.size, capacity);
    std::memcpy(to, text.text, text.size);
    std::memset(to + text.size, 0, capacity - text.size);
}

}  // namespace bindsmith
