// What all modules of one layout share. Each module has its own copy of the runtime's code. The GIL guards all of it.
#pragma once
#include <vector>

#include "bindsmith/shared.hpp"
#include "python/python.hpp"

namespace bindsmith {

constexpr unsigned max_arity = 64;

struct Globals {
    unsigned calls = 0;             // bound calls in progress, on all threads
    bool has_pending_work = false;  // the next call to return must run finish_pending_work
    bool has_threads = false;       // some library may start its own
    unsigned unsettled = 0;         // how many Unsettled are alive
    unsigned bypasses = 0;          // calls in progress that skip an override, as super() does
    Object *scopes = nullptr;       // the innermost open cxx.scope of any thread
    Size pooled_bytes = 0;          // in the classes' free lists
    Size block_bytes = 0;           // in the blocks that cxx.Address objects own

    PyTypeObject *instance_base = nullptr, *metaclass = nullptr, *lenient_metaclass = nullptr, *tombstone = nullptr;
    PyTypeObject *method_type = nullptr, *static_property_type = nullptr;
    Object *scoped_enum = nullptr, *unscoped_enum = nullptr;
    // dict: "module.path" to the address of a Type, "module" to that of its throwables; and each module's fingerprint
    Object *exports = nullptr;
    Class *address_class = nullptr;
    std::vector<ClassRecord *> records;
    std::vector<Shared> new_instance_shares;  // those that share_instance has made during the calls in progress

    bool is_collecting = false;   // between the two calls that the cycle collector makes to its callbacks
    bool is_exiting = false;      // and the collection that follows the clearing of sys.modules is yet to end
    std::vector<Ref> condemned;   // the garbage whose objects are destroyed when that collection ends

    Object *deferred = nullptr;         // an exception that could not pass through C++
    unsigned deferred_calls = 0;        // how many calls were in progress then
    unsigned long deferred_thread = 0;  // zero if Python did not start the thread
    Object *raised = nullptr;           // a library's exception that Python raised into C++
    std::exception_ptr raised_copy;     // the C++ exception that was thrown in its place
};
inline Globals *globals;

// While it lives, C++ is in the middle of changing some object, so the collector must look inside none.
struct Unsettled {
    Unsettled() { ++globals->unsettled; }
    ~Unsettled() { --globals->unsettled; }
};

}  // namespace bindsmith
