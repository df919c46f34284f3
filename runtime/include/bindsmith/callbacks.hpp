// Calls from C++ into Python: overrides of virtual functions, std::function and C function pointers.
#pragma once
#include "platform.hpp"
#include "thunk.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// One virtual function of one trampoline.
struct Virtual {
    const char *name;
    bool lends_result = false;  // its callers never delete what it returns
    Object *interned = nullptr;
    unsigned plain_version = 0;  // the version tag of the last Python class that was found not to override it
};

// A trampoline's second base. The bound class comes first, so that both have one address.
struct Overrider {
    // The bound class's virtual table is still its own at this point, as long as the trampoline's
    // initialisers do not mention `this`: that makes Clang install the trampoline's table early.
    template <class Trampoline> [[gnu::no_sanitize("vptr")]] explicit Overrider(Tag<Trampoline>) {
        remember_table(static_cast<Trampoline *>(this));
    }
    Overrider(const Overrider &) = delete;
    ~Overrider();

    void set_self(Object *instance) { __atomic_store_n(&self, instance, __ATOMIC_RELEASE); }  // any thread may read it

    void *const *original_table;
    Object *self = nullptr;
    mutable Object *results = nullptr;  // see Callback::lasting
    void *life_support[4] = {};  // room for pybind11's trampoline_self_life_support

private:
    void remember_table(const void *object);
};

// The implementation that a trampoline replaced, for a private virtual that it may not name.
template <class Plain, class Member> Plain *original(const Overrider &overrider, Member member) {
    return reinterpret_cast<Plain *>(overrider.original_table[virtual_index(member)]);
}

// A Python callable that C++ may copy and drop on any thread, even after the interpreter has gone.
class Callable {
public:
    explicit Callable(const Value &);  // that the library is given
    explicit Callable(Object *);       // that is only carried
    Callable(const Callable &) noexcept;
    Callable(Callable &&other) noexcept : shared(other.shared) { other.shared = nullptr; }
    Callable &operator=(const Callable &) = delete;
    ~Callable();
    Object *get() const;

    // What all copies have in common.
    struct Shared {
        Object *object;
        Size count;
        Object *kept;  // a dict of what it has returned by pointer or by reference
        void *errand;  // for the runtime
    };
    const Shared *state() const { return shared; }
    void begin_errand() const;  // under Locked, before the runtime itself uses it

private:
    friend class Callback;
    Shared *shared;
};

// One call into Python, from any thread. It converts to true if there is something to call, and then holds the GIL.
// Wrappers that are made through `call()` raise once it is destroyed.
class Callback {
public:
    Callback(const Overrider &, Virtual &);  // false unless Python overrides the function
    explicit Callback(const Callable &);
    explicit Callback(Object *callable);
    Callback(const Callback &) = delete;
    ~Callback();

    explicit operator bool() const { return target; }
    Call &call();  // must come before any argument but numbers and text, since it takes the runtime's lock
    // Converts what Python returns to `result`, which is null for void; the Value lives as long as this object.
    // With `keep`, C++ gets a pointer or view, so its source stays alive with the overrider or callable.
    Value &invoke(Object *const *stolen, Size count, const Type *result, bool keep = false);
    // For a result that C++ gets by reference. Each distinct value lasts as long as the overrider or callable.
    template <class T> const T &lasting(T value) {
        return *static_cast<T *>(keep_result(new T(static_cast<T &&>(value)), destroy<T>));
    }
    // For a false Callback with nothing to fall back on: a pure virtual raises NotImplementedError.
    // Once the interpreter is going, a call that needs no result is dropped, and any other throws.
    template <class Result> Result missing() {
        if constexpr (!__is_same(Result, void)) fail_missing();
        else if (!is_too_late()) fail_missing();
    }
    [[noreturn]] void fail_missing();

private:
    static bool is_too_late();
    void *keep_result(void *made, void (*destroy)(void *));
    struct Frame;
    Frame &frame();

    Object *target;
    alignas(16) unsigned char state[1152];
};

// For `catch (...)` where C++ allows no exception: the bound call in progress raises it when it returns.
void defer_exception() noexcept;

// These two rethrow, unless that would end the process. The second then makes the bound call fail at once.
void rethrow_or_defer();
[[noreturn]] void rethrow_or_abandon();

// For `catch (...)` around a call into Python that has no C++ implementation to fall back on.
template <class Result> Result recover() {
    if constexpr (__is_same(Result, void) || __is_constructible(Result)) return rethrow_or_defer(), Result();
    else rethrow_or_abandon();
}
// The same in a function that is known to be noexcept.
template <class Result> Result recover_quietly() {
    if constexpr (__is_same(Result, void) || __is_constructible(Result)) return defer_exception(), Result();
    else rethrow_or_abandon();
}

[[noreturn, gnu::cold]] void fail_overfilled(long size, long filled);  // of the bytearray that a callback was to fill

}  // namespace bindsmith
#pragma GCC visibility pop
