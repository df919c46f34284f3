// Included before a C header that was not written with C++ in mind; c_end.hpp follows it.

// In C++ these hold templates, so they must be read before the keywords are redefined.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define restrict __restrict
#define _Alignas alignas
#define _Alignof alignof
#define _Bool bool
#define _Noreturn __attribute__((noreturn))
#define _Static_assert static_assert
#define _Thread_local __thread

#define catch catch_
#define class class_
#define concept concept_
#define delete delete_
#define explicit explicit_
#define export export_
#define friend friend_
#define mutable mutable_
#define namespace namespace_
#define new new_
#define operator operator_
#define private private_
#define protected protected_
#define public public_
#define requires requires_
#define template template_
#define this this_
#define try try_
#define typeid typeid_
#define typename typename_
#define using using_
#define virtual virtual_

extern "C" {
