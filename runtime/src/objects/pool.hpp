// Allocates the instances of bound classes, and reuses dead ones.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// An instance and its only wrapper, in one allocation. A dead one waits in a free list of its class. It stays in
// pybind11's map of addresses, where its type, the tombstone, matches no search.
struct Pooled {
    Instance instance;
    Wrapper wrapper;
    Pooled *next_free;
};

constexpr unsigned free_list_allowance = 8;  // a list may be this long whatever the budget
inline Size pooled_size(const ClassRecord &record, const FreeList &list) {
    return sizeof(Pooled) + (&list == &record.with_storage ? record.type->size : 0);
}
inline Pooled *take_pooled(const ClassRecord &record, FreeList &list) {
    if (BINDSMITH_UNLIKELY(--list.length >= free_list_allowance)) globals->pooled_bytes -= pooled_size(record, list);
    return std::exchange(list.first, list.first->next_free);
}
inline Object *revive(Pooled &pooled, const Class &type) {
    Object *self = as_object(&pooled);
    self->ob_type = type.python;  // bound classes never die, so a pooled instance holds no reference to its own
    self->ob_refcnt = 1;
    return self;
}

// An instance that will own the object built at `place()`. Unless it is finished, nothing is destructed.
class Fresh {
public:
    explicit Fresh(const Class &type)
        : record(*type.record),
          pooled(record.with_storage.first ? take_pooled(record, record.with_storage) : allocate(record)) {}
    Fresh(const Fresh &) = delete;
    [[gnu::always_inline]] ~Fresh() {
        if (BINDSMITH_UNLIKELY(pooled)) discard(*pooled);
    }
    void *place() const { return pooled->wrapper.object(); }
    Object *finish() {
        Pooled &made = *std::exchange(pooled, nullptr);
        made.wrapper.own_reserved();
        Object *self = revive(made, *record.type);
        if (BINDSMITH_UNLIKELY(!record.is_simple || globals->scopes)) complete(made.wrapper);
        return self;
    }

private:
    static Pooled *allocate(ClassRecord &);
    static void discard(Pooled &);
    static void complete(Wrapper &);
    ClassRecord &record;
    Pooled *pooled;
};

Wrapper &new_wrapper(ClassRecord &, void *object);  // in a new instance; it borrows the object from nothing yet
void deallocate(Object *);                          // tp_dealloc of every bound class

// collector.cpp: tp_traverse and tp_finalize.
int traverse(Object *, visitproc, void *argument);
void finalize(Object *);
void join_collector();  // once for all modules: runs at the ends of each collection, and at exit

}  // namespace bindsmith
