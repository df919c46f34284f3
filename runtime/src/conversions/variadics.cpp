// Converts the arguments of a `...`, by a printf format or else by their Python types.
#include "bindsmith/variadics.hpp"

#include <algorithm>

#include "calls/call.hpp"
#include "lifetimes/effects.hpp"
#include "lifetimes/links.hpp"
#include "platform/addresses.hpp"

namespace bindsmith {

// From a `%` to its letter.
struct Rest::Conversion {
    explicit Conversion(const char *percent) : start(percent), end(percent + 1) {
        for (; Py_ISDIGIT(*end) || is_among(*end, "-+ #'!,.*"); ++end) stars += *end == '*';
        for (; is_among(*end, "hljztL"); ++end) has_length = true, is_wide |= *end != 'h', is_long_double |= *end == 'L';
        if ((letter = *end)) ++end;
    }
    template <Size size> static bool is_among(char letter, const char (&letters)[size]) {
        return std::any_of(letters, letters + size - 1, [=](char each) { return each == letter; });
    }
    template <Size size> bool is_in(const char (&letters)[size]) const { return is_among(letter, letters); }
    std::string text() const { return {start, end}; }

    [[noreturn, gnu::cold]] void refuse(const Type &type, Object *given) const {
        reject(type, given, ("the argument for `" + text() + '`').c_str());
    }
    Value converted(const Type &type, Object *given, Call &call) const {
        Value value;
        if (load(type, given, &value, call) == mismatch) refuse(type, given);
        return value;
    }

    const char *start, *end;
    char letter;
    int stars = 0;
    bool has_length = false, is_wide = false, is_long_double = false;
};

Rest::Rest(Call &call, const Value &arguments, int words_taken, int reals_taken)
    : call(call), given(arguments.source), knows_stack(words_taken != unknown),
      free_words(knows_stack ? std::max(word_registers - words_taken, 0) : 0),
      free_reals(std::max(real_registers - reals_taken, 0)), next_on_stack(free_words) {
    if (PyTuple_GET_SIZE(given) > most)
        fail(PyExc_TypeError, "`...` takes at most %d arguments, not %zd", most, PyTuple_GET_SIZE(given));
}

void Rest::add_word(unsigned long long word) { words[next_word < free_words ? next_word++ : next_on_stack++] = word; }

void Rest::add_real(double real) {
    if (next_real < free_reals) reals[next_real++] = real;
    else if (knows_stack) write_as(words, real, next_on_stack++);
    else fail(PyExc_TypeError, "the `...` of this function takes at most %d floats", free_reals);
}

bool Rest::add_pointer(Object *object, bool may_be_stored) {
    if (object == Py_None) return add_word(0), true;
    Value value;
    const Type &type = PyUnicode_Check(object) ? c_string : PyBytes_Check(object) ? string : const_address;
    // The buffer of a ctypes function is where its address lies, and not that address.
    if ((PyCallable_Check(object) && !wrapper_of(object)) || load(type, object, &value, call) == mismatch) return false;
    add_word(reinterpret_cast<Size>(value.pointer));
    if (!may_be_stored || value.source == keeper || (wrapper_of(value.source) && !keeps_objects)) return true;
    if (wrapper_of(value.source)) link(keeper, value.source, nullptr, 0, Basis::guess);
    else link_presumed(keeper, value);
    return true;
}

void Rest::expect(std::initializer_list<int> order, int at_least, const char *why) {
    for (Size i = 0; i < most; ++i) ruled_out[i] = any & ~order.begin()[std::min(i, order.size() - 1)];
    fewest = at_least, evidence = why;
}

static bool is_plain_number(Object *each) {
    return PyNumber_Check(each) && !PySequence_Check(each) && !wrapper_of(each);
}

// Formats that are none of printf's still agree on a few letters. A letter may take no argument, or several.
void Rest::expect_by_letters(const char *format) {
    Object **first = PySequence_Fast_ITEMS(given), **end = first + PyTuple_GET_SIZE(given);
    std::string letters;
    std::copy_if(format, format + std::strlen(format), std::back_inserter(letters),
                 [](char each) { return Py_ISALPHA(each); });
    if (first == end || ruled_out[most - 1] & text) return;
    if (!evidence) evidence = "the format";
    for (Size i = 0; Py_ssize_t(letters.size()) == end - first && i < letters.size(); ++i) {
        if (Conversion::is_among(letters[i], "soO")) ruled_out[i] |= integer | real;
        if (letters[i] == 'f') ruled_out[i] |= integer | text;
        if (letters[i] == 'i') ruled_out[i] |= real | text;
    }
    if (std::count(letters.begin(), letters.end(), 's') > end - first - std::count_if(first, end, is_plain_number))
        fail(PyExc_TypeError,
             "each `s` of the format needs text; if it means something else, give the rule `format: []`");
}

void Rest::refuse(Object *object) const {
    std::string wanted;
    const char *names[] = {"an int", "a float", "text", "a bound object or a buffer", "a function pointer"};
    for (Size bit = 0; bit < std::size(names); ++bit)
        if (!(ruled_out[used] >> bit & 1)) wanted.append(wanted.empty() ? "" : ", or ").append(names[bit]);
    fail(PyExc_TypeError,
         "going by %s, argument %d of `...` must be %s, not %s; the rule `variadic` adds other types, and `format: []` "
         "ends the check",
         evidence, used + 1, wanted.empty() ? "of a type that needs a rule" : wanted.c_str(),
         object ? Py_TYPE(object)->tp_name : "missing");
}

void Rest::convert() {
    if (PyTuple_GET_SIZE(given) < fewest) refuse(nullptr);
    for (Value value; used < PyTuple_GET_SIZE(given); ++used) {
        Object *each = PyTuple_GET_ITEM(given, used);
        int takes = any & ~ruled_out[used];
        bool is_number = is_plain_number(each), is_text = PyUnicode_Check(each) || PyBytes_Check(each);
        if (is_number && PyIndex_Check(each) && takes != real) {
            if (load(uint64, each, &value, call) == mismatch) value = load_or_reject(int64, each, call, "an argument of `...`");
            bool is_pointer = !(takes & integer) && takes & (address | function) && !(takes & real) &&
                              (!value.integer || is_mapped_address(value.integer));
            if (!(takes & integer) && !is_pointer) refuse(each);
            add_word(value.integer);
        } else if (is_number && load(float64, each, &value, call) != mismatch) {
            if (!(takes & real)) refuse(each);
            add_real(value.real);
        } else if (each == Py_None ? !(takes & ~real) : !(takes & (is_text ? text : address))) {
            Wrapper *wrapper = wrapper_of(each);
            if (!(takes & function && wrapper && wrapper->record->type == globals->address_class)) refuse(each);
            add_pointer(each, false);
        } else if (!add_pointer(each, keeps)) {
            fail(PyExc_TypeError,
                 "`...` takes numbers, text, None, bound objects and buffers, not %s; for others, give the rule `variadic`",
                 Py_TYPE(each)->tp_name);
        }
    }
}

Object *Rest::next_for(const Conversion &conversion) {
    if (used == PyTuple_GET_SIZE(given))
        fail(PyExc_TypeError, "the format has no argument for `%s`", conversion.text().c_str());
    return PyTuple_GET_ITEM(given, used++);
}

void Rest::add_formatted(const Conversion &conversion, FormatCheck check) {
    for (int star = 0; star < conversion.stars; ++star)
        add_word(conversion.converted(int32, next_for(conversion), call).integer);
    // To another library than the C library, `%m` may well take an argument.
    if (conversion.letter == '%' || (conversion.letter == 'm' && check == FormatCheck::standard)) return;
    if (conversion.is_in("diouxX")) {  // an unsigned one also shows the bits of a negative number
        Object *next = next_for(conversion);
        Value value;
        if (conversion.is_in("di") || load(conversion.is_wide ? uint64 : uint32, next, &value, call) == mismatch)
            value = conversion.converted(conversion.is_wide ? int64 : int32, next, call);
        return add_word(value.integer);
    }
    if (conversion.is_in("aAeEfFgG") && !conversion.is_long_double)
        return add_real(conversion.converted(float64, next_for(conversion), call).real);
    bool is_extension = check != FormatCheck::standard && Py_ISALPHA(conversion.letter) && !conversion.is_in("nCS");
    if (conversion.has_length || !(conversion.is_in("csp") || is_extension))
        fail(PyExc_ValueError, "`%s` is not supported in a format; if the text is none of printf's, give the rule `format`",
             conversion.text().c_str());
    Object *next = next_for(conversion);
    if (conversion.letter == 'c') add_word(conversion.converted(character, next, call).integer);
    else if (conversion.letter == 's') add_word(reinterpret_cast<Size>(conversion.converted(c_string, next, call).text));
    else if (!add_pointer(next, false)) conversion.refuse(conversion.letter == 'p' ? const_address : c_string, next);
}

void Rest::convert(const Value &format, FormatCheck check) {
    const char *percent = format.source && format.text ? std::strchr(format.text, '%') : nullptr;
    if (!percent && check == FormatCheck::possible) {
        if (format.source && format.text) expect_by_letters(format.text);
        return convert();
    }
    while (percent) {
        Conversion conversion(percent);
        add_formatted(conversion, check);
        percent = std::strchr(conversion.end, '%');
    }
    if (used < PyTuple_GET_SIZE(given))
        fail(PyExc_TypeError, "the format uses %d of its %zd arguments", used, PyTuple_GET_SIZE(given));
}

}  // namespace bindsmith
