// Calls of classes, and wrappers for instances that exist before their object: those of subclasses, and pybind11's.
#pragma once
#include "calls/dispatch.hpp"
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

Object *construct_by_vectorcall(Object *type, Object *const *arguments, size_t count, Object *keywords);
Object *refuse_construction(const Class &);

ValueAndHolder holder_to_initialize(Object *self, const ClassRecord &);  // TypeError unless __init__ may run
Wrapper &install(const ValueAndHolder &, ClassRecord &, void *object);   // it borrows the object from nothing yet

// dispatch.cpp. For a conversion: the arguments' temporaries are `outer`'s. Null, with no error, if they do not fit.
Object *call_chosen(const Function &, Overload &, const bindsmith::Arguments &, Value *values, Call &outer, Call &);

}  // namespace bindsmith
