// The Python object that keeps an array's elements alive: the base of a result, or the source of an argument.
#pragma once
#include "arrays/strided.hpp"
#include "containers/storage.hpp"

namespace bindsmith::arrays {

struct Hold : Watchpoint {
    ~Hold() { clear(); }
};

// All that it has is optional.
struct Keeper {
    PyObject_HEAD Object *owner;  // of the elements, if another Python object is
    Object *callers_array;        // that a mutable argument stands in for
    const ArrayType *copy_type;   // set if `object` is a copy of that, which is written back
    containers::ExportedMemory *exported;
    containers::ElementView *follower;
    std::forward_list<Hold> *holds;  // the blocks that it has followed its element to
    void *elements;  // a converted argument's, from malloc

    void *object, *allocation;
    void (*destruct)(void *);
    alignas(16) unsigned char small_object[96];

    void *make_room(Size size, Size align);  // for `object`
    void take(const Kept &);
};

void describe_result(const ArrayType &, const void *object, Strided &out);  // as Python sees it
Ref new_keeper();
inline PyTypeObject *keeper_type;  // null until there is one. The runtime lock guards it.
inline Keeper &as_keeper(Object *object) { return *reinterpret_cast<Keeper *>(object); }
inline Keeper *keeper_of(Object *object) {
    return object && Py_IS_TYPE(object, keeper_type) ? &as_keeper(object) : nullptr;
}

}  // namespace bindsmith::arrays
