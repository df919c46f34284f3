// A library's exception classes. Each is a hidden bound class, and a Python exception class that holds one.
#pragma once
#include "bindsmith/exceptions.hpp"
#include "module/module.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

using Throwables = std::vector<ClassRecord *>;
extern Throwables &known_throwables;  // this module's own, and those of the modules that it imports

void create_exception_class(Class &, const Naming &);
void complete_exception_class(Class &);
ClassRecord *exception_record(Object *type);  // null unless it is such a class or derives from one
Object *thrown_object(Object *exception);     // its wrapper, not as a new reference; null if it has none
Object *wrap_in_exception(Object *wrapper);

}  // namespace bindsmith
#pragma GCC visibility pop
