#include "classes/records.hpp"

#include "platform/abi.hpp"

namespace bindsmith {

const Ancestor *find_ancestor(const ClassRecord &record, const ClassRecord *base) {
    for (const Ancestor &ancestor : record.ancestors)
        if (ancestor.record == base) return &ancestor;
    return nullptr;
}

void *cast_up(void *object, const ClassRecord *from, const ClassRecord *to) {
    while (from != to) {
        const Ancestor *ancestor = find_ancestor(*from, to);
        if (!ancestor) return nullptr;
        if (BINDSMITH_LIKELY(ancestor->offset != no_offset)) return static_cast<char *>(object) + ancestor->offset;
        object = ancestor->first_step->up(object);
        from = ancestor->first_step->type->record;
    }
    return object;
}

Size owned_count(const ClassRecord &record) {
    Size count = record.stock.owned;
#ifdef Py_GIL_DISABLED
    for (Thread *each = globals->threads; each; each = each->next)
        if (has_stock(*each, record)) count += each->stocks[record.number].owned;
#endif
    return count;
}

static bool is_overaligned(const Class &type) { return type.align > __STDCPP_DEFAULT_NEW_ALIGNMENT__; }

void *allocate_storage(const Class &type) {
    return is_overaligned(type) ? ::operator new(type.size, std::align_val_t{type.align}) : ::operator new(type.size);
}

void free_storage(const Class &type, void *storage) {
    if (is_overaligned(type)) ::operator delete(storage, std::align_val_t{type.align});
    else ::operator delete(storage);
}

void copy_construct(const Class &type, void *place, const void *from) {
    if (type.lifecycle.copy) type.lifecycle.copy(place, from);
    else if (type.flags & Class::trivial) std::memcpy(place, from, type.size);
    else fail(PyExc_TypeError, "%s cannot be copied", type.name);
}

void copy_assign(const Class &type, void *to, const void *from) {
    if (type.lifecycle.assign) type.lifecycle.assign(to, from);
    else if (type.flags & Class::trivial) std::memmove(to, from, type.size);
    else fail(PyExc_TypeError, "%s cannot be assigned", type.name);
}

[[gnu::noinline]] void dispose(const ClassRecord &record, void *object, bool is_in_storage, void **unfreed) {
    auto has_only = [](const Class &type, unsigned wanted, unsigned unwanted) {
        return (type.flags & (wanted | unwanted)) == wanted;
    };
    const Class &type = *record.type;
    const Lifecycle &life = type.lifecycle;
    if (!is_in_storage) {
        if (life.release) return life.release(object);
        if (type.flags & Class::indestructible) {
            for (const Ancestor &base : record.ancestors)
                if (has_only(*base.record->type, Class::virtual_destructor, Class::indestructible))
                    return dispose(*base.record, cast_up(object, &record, base.record), false);
            return;
        }
        bool frees_later = unfreed && has_only(type, Class::virtual_destructor, Class::own_allocation);
        if (life.destroy && !frees_later) return life.destroy(object);
    }
    char *start = static_cast<char *>(object) + (type.flags & Class::polymorphic ? offset_to_top(object) : 0);
    if (life.destruct) life.destruct(object);
    if (unfreed) *unfreed = start;
    else free_storage(type, start);
}

}  // namespace bindsmith
