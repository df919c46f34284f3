// Chooses an overload, converts its arguments and makes the call.
#pragma once
#include "calls/arguments.hpp"

namespace bindsmith {

// What Python passed, as vectorcall lays it out.
struct Arguments {
    Object *self;
    Object *const *items;
    long count;        // of the positional ones
    Object *keywords;  // a tuple of names for the rest, or null
};

constexpr unsigned short is_accessor = 1 << 15;  // Function::flags: the getter or setter of a Property
inline bool is_constructor(const Function &function) { return !function.entry && !(function.flags & is_accessor); }

// Why an overload does not fit.
struct Misfit {
    enum Reason { too_many, unknown_keyword, repeated, missing, gap, wrong_type } reason;
    unsigned index;  // of the parameter, from 1; 0 is the receiver
    Object *culprit;
};
// Rates the overload, or loads `values` if they are given. It gives up at `limit`.
Cost match(Overload &, Arguments, Value *values, Call &, Cost limit = mismatch, Misfit * = nullptr);
bool load_receiver(const Parameter &, Object *source, Value *out, Call &);
Object *const *keywords_of(Overload &);
struct Choice {
    Overload *overload = nullptr;
    Cost cost = mismatch;
};
Choice choose(const Function &, const Arguments &, unsigned required_flags, Call &);  // the cheapest overload
void refuse_wide_integers(const Function &, const Arguments &, const Overload &chosen, Call &);
Object *choose_and_invoke(const Function &, const Arguments &, Value *values, Call &);
Cost convert_implicitly(const Class &, Object *source, Value *out, Call &);
Object *refuse_call(const Function &, const Arguments &);  // NotImplemented from an operator; else null
[[gnu::cold]] Object *set_mismatch_error(const Function &, const Arguments &);  // returns null

// sections.cpp. Comes before the arguments are loaded, since another thread's call could move them.
void await_turn(const Function &, const Arguments &, Call &);

Object *invoke(const Function &, const Overload &, Value *values, Call &);
Object *run_thunk(const Function &, const Overload &, Value *values, Call &);  // the same, if its row asks for nothing
// The library's exception that is being raised may point into what the call was given, and so keeps that.
[[gnu::cold]] void link_exception(const Arguments &);
// recovery.cpp. Comes before a Python error is thrown, since an exception remembers the terminate handler of that time.
void watch_for_termination();
enum class Reporting { if_no_call_waits, at_once_too };
void defer_exception(Reporting) noexcept;
// Does what was put off until a call returned. Takes the call's result, and returns it or null.
Object *finish_pending_work(Object *result, const Function &, const Value *values);

}  // namespace bindsmith
