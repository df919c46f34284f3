// What all modules of one layout share. Each module has its own copy of the runtime's code.
#pragma once
#include <functional>
#include <vector>

#include "bindsmith/shared.hpp"
#include "python/python.hpp"

namespace bindsmith {

constexpr unsigned max_arity = 64;

// For what the GIL guards if there is one, and what is otherwise read without a lock.
template <class T> using ReadFreely = std::conditional_t<is_free_threaded, Published<T>, T>;

struct Globals {
    // No lock guards these.
    Published<Thread *> threads, thread_buckets[256];  // lists that only grow
    Thread *first_thread = nullptr;                    // is set by the first import
    Published<bool> has_pending_work;                  // the next call to return must run finish_pending_work
    Published<bool> is_closed;                         // to the libraries' threads, at exit
    Published<bool> has_answered_worker;               // with a callback's result, since the exit last looked
    Published<bool> is_forked;                         // this is a child process
    Published<std::exception_ptr *> parked_error;      // of such a thread, which could not take the GIL
#ifdef Py_GIL_DISABLED
    alignas(128) PyMutex mutex{};      // of the runtime lock
    Published<unsigned> lock_holders;  // written under it
#endif

    // The runtime lock guards the rest.
    alignas(128) bool has_groups = is_free_threaded;  // edges join them, since some library has threads or locks
    bool has_threads = false;       // some library may start its own
    unsigned unsettled = 0;         // how many Unsettled are alive
    ReadFreely<unsigned> bypasses = 0;  // calls in progress that skip an override, as super() does
    Object *scopes = nullptr;       // the innermost open cxx.scope of any thread
    Size pooled_bytes = 0;          // in the classes' free lists, unless each thread has its own
    Size block_bytes = 0;           // in the blocks that cxx.Address objects own

    PyTypeObject *instance_base = nullptr, *metaclass = nullptr, *lenient_metaclass = nullptr, *tombstone = nullptr;
    PyTypeObject *method_type = nullptr, *static_property_type = nullptr, *function_pointer_type = nullptr;
    Object *scoped_enum = nullptr, *unscoped_enum = nullptr;
    // dict: "module.path" to the address of a Type, "module" to that of its Heritage; and each module's fingerprint
    Object *exports = nullptr;
    Class *address_class = nullptr;
    std::vector<ClassRecord *> records;
    std::vector<class Library *> libraries;

    bool is_collecting = false;   // between the two calls that the cycle collector makes to its callbacks
    bool is_exiting = false;      // and the collection that follows the clearing of sys.modules is yet to end
    std::vector<Ref> condemned;   // the garbage whose objects are destroyed when that collection ends

    std::vector<std::function<void()>> chores;  // for the main thread
    bool are_chores_scheduled = false;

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
