// What the conventions of C libraries need: handles, status codes, lists of pointers, and fields with a count.
#pragma once
#include <errno.h>   // for a rule's `code`
#include <string.h>  // and its `message`

#include "arguments.hpp"
#include "containers.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// ---- Handles ----

using Free = void (*)(void *);

// Python owns it, and frees it before the handles that it was made from. Unless the call `is_sure` to make a new one,
// a handle that an argument is or depends on stays as it is.
Object *give_handle(Call &, Class &, const void *, Free, bool is_sure);
Object *give_untyped_handle(Call &, const void *, Free, bool is_sure);  // as a cxx.Address

// Around a call that frees its argument. What was made from the handle is freed first.
class FreeingCall {
public:
    // With `later`, which does the same as the call, the runtime may put that off while the handle is in use.
    // If the call gives no answer, it also waits for the objects that point at the handle.
    FreeingCall(const Value &handle, Free later, bool gives_answer);
    FreeingCall(const FreeingCall &) = delete;
    ~FreeingCall();
    bool is_put_off() const { return was_put_off; }

private:
    Object *instance = nullptr;
    bool was_put_off = false;
};

// The object of that class among the arguments and what they were made from; null if there is none.
void *related_handle(Call &, const Class &);

// Frees what a call has allocated, once Python has a copy.
template <class Action> struct AtExit {
    Action action;
    ~AtExit() { action(); }
};
template <class Action> AtExit(Action) -> AtExit<Action>;

// ---- Status codes ----

class Failure {
public:
    explicit Failure(long long code);
    Failure(const Failure &) = delete;
    ~Failure() { Py_DecRef(message); }

    bool lacks_message() const { return !message; }
    void say(const char *text);  // unless it is null or empty
    void say(const unsigned char *text) { say(reinterpret_cast<const char *>(text)); }
    Object *raise(const char *function);  // the module's Error, unless a callback's exception is about to be

    const long long code;
    char buffer[512] = {};  // for a function that writes the message

private:
    Object *message = nullptr;
};

// ---- Arrays ----

// For a negative count: the array becomes one that ends in a zero.
void terminate(Value &array, Call &, Size element_size);

// A list that stands in for a mutable array of pointers. C++ gets a copy, so it must not write there.
class ListCopy {
public:
    enum Flags : unsigned { takes_none = 1, has_mutable_text = 2 };

    ListCopy(Value &list, Call &, const char *parameter, unsigned flags);
    void check(const char *parameter, Object *result) const;

private:
    const void *pointers, *before;
    Size bytes;
};

[[noreturn]] void fail_to_free(const char *function, long long status);  // where no call could return that

// A cxx.Array of a field of the receiver, or of what the call returns.
Object *give_counted(Call &, const Element &, const void *, Wide count, bool readonly);
bool is_bare_struct(const Value &);  // Python has made or copied it, so no flexible array follows it
// Readies the new value of a field. What C++ could write to, and Python's object does not allow, is copied.
// A library may free or reallocate the array, and the texts in it, as if it had made them.
enum class Writes { nothing, elements, text };
void *assigned_array(Value &, Size element_size, Writes);
// The count to go with it: `present`, if that was set ahead of the pointer and fits, or else the array's own.
Size assigned_count(const Value &array, Wide present, bool was_null, unsigned long long maximum);
void require_no_buffer(const Value &address);  // of a `void *` that the call frees

// A pointer field, and the field that counts its elements.
struct CountedPointer {
    struct Present {
        const void *data;
        Wide count;
    };
    const char *name, *count_name;
    Size element_size;
    bool is_cursor;  // the library moves it through the array, and a program assigns the two in either order
    bool may_be_null;
    Present (*read)(const void *owner);
};
// Before the count changes. What the next assignment may yet put right is checked when C++ gets the struct instead.
// A count `is_implied` by the array of another pointer.
void check_field_count(const Value &receiver, const CountedPointer &, Wide wanted, bool is_implied);
void check_given_count(const void *owner, const CountedPointer &, const Value &array);  // as keywords of a constructor
void check_cursor(const Value &receiver, const CountedPointer &, const Value &array);  // before it is assigned

}  // namespace bindsmith
#pragma GCC visibility pop
