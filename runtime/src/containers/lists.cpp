// The commonest containers as arguments: Python's own lists, tuples, sets and dicts.
#include "containers/parts.hpp"

namespace bindsmith::containers {
namespace {

constexpr Size longest_copied = 64;  // a longer list of numbers is packed in its container itself

char *packing_place(const Collection &row, Size count, Value &out, Call &call) {
    const Layout &layout = *row.layout;
    bool has_storage = needs_storage(row.flags, call);
    if (const Presized *container = count > longest_copied ? row.presized : nullptr) {
        if (has_storage) new_storage(out, call, 0);
        void *place = room(out, call, container->size, container->align);
        void *data = container->make(place, count);
        occupy(out, call, place, container->destruct);
        out.pointer = place, out.size = built;
        return static_cast<char *>(data);
    }
    out.size = count;
    if (!has_storage) return static_cast<char *>(out.pointer = call.allocate(count * layout.size, layout.align));
    Size padding = layout.align > alignof(Storage) ? layout.align : 0;
    Storage &storage = new_storage(out, call, count * layout.size + padding);
    storage.is_borrowed = row.flags & Collection::borrows;
    storage.element_size = layout.size;
    return static_cast<char *>(out.pointer = aligned(storage.tail<char>(), layout.align));
}

// Most structures are a few numbers, for which a call of memcpy would take longer than the copying.
[[gnu::always_inline]] inline void copy_small(char *to, const void *from, Size size) {
    if (size < 8 || size > 16) return void(std::memcpy(to, from, size));
    write_as(to, read_as<Size>(from));
    write_as(to + size - 8, read_as<Size>(static_cast<const char *>(from) + size - 8));
}

// As pack_plain, for instances of exactly the elements' class.
Size pack_structures(const Collection &row, char *array, Object *const *items, Size first, Size count) {
    Size i = first, size = row.layout->size;
    if (!has_every_turn()) return i;
    for (void *object; i < count && (object = ready_object(items[i], *row.element, false)); ++i)
        if (array) copy_small(array + i * size, object, size);
    return i;
}

// A conversion may run Python code that changes a list.
Cost pack_list(const Collection &row, Object *items, Value *out, Call &call) {
    Size count = Py_SIZE(items);
    char *array = out ? packing_place(row, count, *out, call) : nullptr;
    Cost worst = cost::exact;
    for (Size i = 0;; ++i) {
        Object *item;
        {
            ObjectLock lock(items);
            if (Size(Py_SIZE(items)) != count) fail(PyExc_RuntimeError, "a list changed size while it was converted");
            Object *const *all = PySequence_Fast_ITEMS(items);
            i = row.element->kind == Kind::object ? pack_structures(row, array, all, i, count)
                                                  : pack_plain(*row.layout, array, all, i, count);
            if (i == count) return worst;
            item = Py_NewRef(all[i]);
        }
        Ref held(item);
        Value value;
        worst = std::max(worst, load(*row.element, item, out ? &value : nullptr, call));
        if (worst == mismatch) return mismatch;
        if (out) pack(*row.layout, array + i * row.layout->size, value);
    }
}

Ref entries_of(Object *dict) {
    for (;;) {  // making the tuple may start a collection, whose finalizers may change the dict
        Ref entries = checked(PyTuple_New(2 * PyDict_Size(dict)));
        ObjectLock lock(dict);
        if (2 * PyDict_GET_SIZE(dict) != PyTuple_GET_SIZE(entries.get())) continue;
        Object **next = &PyTuple_GET_ITEM(entries.get(), 0), **end = next + PyTuple_GET_SIZE(entries.get());
        for (Py_ssize_t position = 0; next != end && PyDict_Next(dict, &position, next, next + 1); next += 2)
            Py_INCREF(next[0]), Py_INCREF(next[1]);
        return entries;
    }
}

// The container in an instance of the row's own class, if that may be passed as it is with no further check.
void *ready_whole(const Collection &row, Object *source) {
    Wrapper *wrapper = wrapper_of(source);
    if (!wrapper || !row.cpp || wrapper->type().cpp != row.cpp || row.flags & Collection::holds) return nullptr;
    return has_every_turn() ? wrapper->ready_object(row.flags & Collection::changes) : nullptr;
}

bool is_number_or_none(Object *source) {
    return PyLong_CheckExact(source) || PyFloat_CheckExact(source) || source == Py_None;
}

}  // namespace

Cost load_items(const Collection &row, Object *items, Value *out, Call &call) {
    Size count = PyTuple_GET_SIZE(items);
    Parts parts(row.flags, items, count, out, call);
    if (out) out->size = row.mapped ? count / 2 : count;
    if (parts.storage) parts.storage->has_items = true, parts.storage->is_borrowed = row.flags & Collection::borrows;
    const Type *types[] = {row.element, row.mapped ? row.mapped : row.element};
    Cost worst = cost::exact;
    const Type &element = unless_null(*row.element);
    bool has_instances = !row.mapped && element.kind == Kind::object;
    Object *const *sources = &PyTuple_GET_ITEM(items, 0);
    for (Size i = 0; i < count && worst != mismatch; ++i) {
        if (has_instances && has_every_turn() && (i = parts.load_instances(i, count, element, sources)) == count) break;
        worst = std::max(worst, parts.load(i, *types[i % 2], sources[i]));
    }
    return worst;
}

Cost load_elements(const Collection &row, Object *items, Value *out, Call &call) {
    return row.flags & Collection::packed ? pack_list(row, items, out, call)
                                          : load_items(row, snapshot(items), out, call);
}

}  // namespace bindsmith::containers

namespace bindsmith {
using namespace containers;

Cost load_sequence(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Collection &>(type);
    if (void *object = ready_whole(row, source)) {
        if (out) out->pointer = object, out->size = whole;
        return cost::exact;
    }
    if (!row.element || row.flags & (Collection::writable | Collection::lone))
        return load_any_sequence(row, source, out, call);
    bool is_tuple = PyTuple_CheckExact(source);
    if (!is_tuple && !PyList_CheckExact(source))
        return is_number_or_none(source) ? mismatch : load_any_sequence(row, source, out, call);
    return has_length(row, Py_SIZE(source)) ? plus(is_tuple, load_elements(row, source, out, call)) : mismatch;
}

Cost load_set(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Collection &>(type);
    if (PyAnySet_CheckExact(source)) return load_elements(row, snapshot(source), out, call);
    return PyList_CheckExact(source) ? plus(cost::conversion, load_elements(row, source, out, call))
                                     : load_any_set(row, source, out, call);
}

Cost load_mapping(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Collection &>(type);
    return PyDict_CheckExact(source) ? load_items(row, entries_of(source), out, call)
                                     : load_any_mapping(row, source, out, call);
}

}  // namespace bindsmith
