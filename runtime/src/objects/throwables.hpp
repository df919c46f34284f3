// A library's exception class is two classes in Python: a hidden bound class, and an exception class whose instances
// each hold an instance of the first.
#pragma once
#include "bindsmith/exceptions.hpp"
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

using Throwables = std::vector<ClassRecord *>;
inline Throwables &known_throwables = *new Throwables;  // this module's own, and those of the modules that it imports

constexpr const char *class_key = "_cxx_class";  // the attribute of the exception class that names the bound class
Object *object_key();                            // and the attribute of an exception that holds the instance

Object *thrown_object(Object *exception);  // that instance, not as a new reference; null if it has none
Ref message_of(Object *instance);          // the text of what(), or null if the class has none
Object *wrap_in_exception(Object *instance);

}  // namespace bindsmith
