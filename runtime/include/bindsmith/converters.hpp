// Types that a pybind11 caster handles. A shard sees only these declarations; caster.hpp defines them.
#pragma once
#include "thunk.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

template <class T> struct Converter {
    static Cost load(const Type &, Object *, Value *, Call &);  // a T, in `pointer`
    static Object *give(const T &);
};

// What caster.hpp needs of a call.
void *allocate_temporary(Call &, Size size, Size align);
void at_end_of(Call &, void (*action)(void *), void *argument);
constexpr Cost converted_by_caster = 1024;

}  // namespace bindsmith
#pragma GCC visibility pop
