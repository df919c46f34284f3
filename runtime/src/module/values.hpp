// What repr, copying and pickling share.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// ---- values.cpp ----

// The names of the data members that can be read without following a pointer, those of the bases first.
Ref data_names(const ClassRecord &);
Wrapper &usable_wrapper(Object *self);  // throws unless `self` wraps exactly one valid C++ object
void initialize_copy(Object *self, ClassRecord &, const void *from);
Ref instance_attributes(Object *self);  // the __dict__ of a Python subclass's instance, else None
void restore_attributes(Object *self, Object *attributes);

// ---- pickling.cpp ----

void add_pickling(Class &);
// The `__self__` of a class's static methods, through which pickle finds them. The class itself would
// make them look like class methods, and METH_STATIC would keep the interpreter from specialising their calls.
Ref make_static_owner(const Class &);
// By name, those data members that pickle: all that can be saved of an object that is not plain data.
Ref picklable_members(Object *self);

}  // namespace bindsmith
