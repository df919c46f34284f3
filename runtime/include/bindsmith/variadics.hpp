// The arguments of a `...`. Every call passes the same words and floats, and the callee reads only those that it expects.
#pragma once
#include <initializer_list>

#include "thunk.hpp"

#define BINDSMITH_EIGHT(array, i) \
    array[i], array[i + 1], array[i + 2], array[i + 3], array[i + 4], array[i + 5], array[i + 6], array[i + 7]
// The floats come last, so that those for which no register is left displace nothing. A `sentinel` needs the null.
#define BINDSMITH_SPREAD(rest)                                                                       \
    BINDSMITH_EIGHT(rest.words, 0), BINDSMITH_EIGHT(rest.words, 8), BINDSMITH_EIGHT(rest.words, 16), \
        BINDSMITH_EIGHT(rest.words, 24), BINDSMITH_EIGHT(rest.words, 32), BINDSMITH_EIGHT(rest.reals, 0), nullptr

#pragma GCC visibility push(hidden)
namespace bindsmith {

enum class FormatCheck {
    standard,
    extended,  // a conversion that printf lacks takes a pointer
    possible,  // and text without a `%` may be some other kind of format
};

class Rest {
public:
    static constexpr int unknown = -1, most = 32;
    enum Takes { integer = 1, real = 2, text = 4, address = 8, function = 16, any = 31 };

    // `given` is a tuple. The counts are of the registers that the fixed parameters take.
    Rest(Call &, const Value &given, int words_taken, int reals_taken);

    // The call may store the pointers that no format explains. Null stands for the module.
    void keep_pointers_with(Object *owner, bool objects_too) { keeps = true, keeper = owner, keeps_objects = objects_too; }
    // What each argument may be, where no format says. The last goes for all the others too.
    void expect(std::initializer_list<int> order, int fewest, const char *evidence);
    void convert();  // each by its Python type
    void convert(const Value &format, FormatCheck);

    // The registers that are left, then the stack. What is not used stays zero, which ends a list.
    unsigned long long words[most + 8] = {};
    double reals[real_registers] = {};

private:
    struct Conversion;
    Object *next_for(const Conversion &);
    void add_formatted(const Conversion &, FormatCheck);
    void expect_by_letters(const char *format);
    [[noreturn]] void refuse(Object *) const;
    void add_word(unsigned long long);
    void add_real(double);
    bool add_pointer(Object *, bool may_be_stored);

    Call &call;
    Object *given, *keeper = nullptr;
    bool keeps = false, keeps_objects = false, knows_stack;
    int free_words, free_reals, used = 0, next_word = 0, next_real = 0, next_on_stack;
    int fewest = 0;
    unsigned char ruled_out[most] = {};
    const char *evidence = nullptr;
};

// Gives `call` the arguments that follow as a va_list.
template <class Callee> decltype(auto) with_va_list(const Callee &call, int last, ...) {
    struct List {
        __builtin_va_list values;
        ~List() { __builtin_va_end(values); }
    } list;
    __builtin_va_start(list.values, last);
    return call(list.values);
}

}  // namespace bindsmith
#pragma GCC visibility pop
