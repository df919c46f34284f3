// Arrays as C has them: ended by a zero, lists of pointers, and fields beside their counts. cxx.Array shows the last.
#include "bindsmith/c_library.hpp"
#include "containers/access.hpp"
#include "lifetimes/field_counts.hpp"
#include "module/module.hpp"

namespace bindsmith::containers::counted {
namespace {

void copy_texts(Storage &storage, char **texts, Size count) {
    Size bytes = 0;
    for (Size i = 0; i < count; ++i) bytes += texts[i] ? std::strlen(texts[i]) + 1 : 0;
    char *next = static_cast<char *>(storage.allocation = ::operator new(bytes));
    for (Size i = 0; i < count; ++i)
        if (texts[i]) texts[i] = std::strcpy(next, texts[i]), next += std::strlen(next) + 1;
}

// ---- cxx.Array ----

PyMappingMethods &of_pointer() { return *common->pointer->tp_as_mapping; }

Ref from_the_end(Object *self, Object *key) {
    Py_ssize_t index = to_index(key), size = index < 0 ? check(PyObject_Size(self)) : 0;
    if (index + size < 0) fail(PyExc_IndexError, "offset %zd is out of range for this pointer", index);
    return checked(PyLong_FromSsize_t(index + size));
}

Object *subscript(Object *self, Object *key) {
    return catching([&] {
        if (PySlice_Check(key)) return PyObject_GetItem(checked(PySequence_List(self)), key);
        return of_pointer().mp_subscript(self, from_the_end(self, key));
    });
}

int assign_subscript(Object *self, Object *key, Object *value) {
    return catching([&] { return of_pointer().mp_ass_subscript(self, from_the_end(self, key), value); });
}

Object *compare(Object *self, Object *other, int operation) {
    if (!PyList_Check(other) && !PyTuple_Check(other) && !PyBytes_Check(other) && !PyByteArray_Check(other))
        return common->pointer->tp_richcompare(self, other, operation);
    return catching([&] {
        return PyObject_RichCompare(checked(PySequence_List(self)), checked(PySequence_List(other)), operation);
    });
}

}  // namespace
}  // namespace bindsmith::containers::counted

namespace bindsmith {
using namespace containers;

PyTypeObject *containers::make_array_type() {
    inquiry is_true = [](Object *self) {
        Py_ssize_t size = PyObject_Size(self);
        return size < 0 ? -1 : int(size > 0);
    };
    PyType_Slot slots[] = {
        {Py_tp_doc, const_cast<char *>("A pointer that came with its count, and so is a sequence.")},
        {Py_tp_dealloc, as_slot(common->pointer->tp_dealloc)},
        {Py_mp_subscript, as_slot(counted::subscript)},
        {Py_mp_ass_subscript, as_slot(counted::assign_subscript)},
        {Py_tp_richcompare, as_slot(counted::compare)},
        {Py_nb_bool, as_slot(is_true)},
        {},
    };
    return new_type("cxx.Array", sizeof(Pointer), slots, 0, common->pointer);
}

Object *give_counted(Call &call, const Element &element, const void *data, Wide count, bool readonly) {
    alignas(64) static char nothing;
    Ref token(give_token(call));
    // The field may be assigned again while this still points at its old value.
    if (call.overload && call.overload->parameters->type)
        for (Object *target : linked_at(call.values->source, call.values->pointer))
            if (storage_of(target)) graph->add_owner(*wrapper_of(token), target);
    Size size = data && count > 0 ? Size(std::min<Wide>(count, PY_SSIZE_T_MAX / element.size)) : 0;
    return new_pointer(common->array, token, data ? const_cast<void *>(data) : &nothing, element, 0, size, readonly);
}

bool is_bare_struct(const Value &value) {
    Wrapper *wrapper = wrapper_of(value.source);
    return wrapper && wrapper->disposal() == Wrapper::Disposal::in_storage;
}

Size assigned_count(const Value &array, Wide present, bool was_null, unsigned long long maximum) {
    if (is_none(array)) return 0;
    bool stands = array.size == unknown || (was_null && present > 0 && present <= array.size);
    return stands ? Size(std::max<Wide>(present, 0)) : count_of(array, maximum);
}

void check_field_count(const Value &receiver, const CountedPointer &field, Wide wanted, bool is_implied) {
    auto [data, present] = field.read(receiver.pointer);
    FieldArray array{data, Size(std::max<Wide>(present, 0))};
    for (Object *target : linked_at(receiver.source, receiver.pointer)) {
        Storage *storage = storage_of(target);
        if (!storage || !storage->assigned.data) continue;
        Size used = offset_in(storage->assigned.data, data) / field.element_size;
        if (used <= storage->assigned.size) array.count = std::max(array.count, storage->assigned.size - used);
    }
    if (wanted <= array.count && data) return;
    if ((field.is_cursor || !data) && check_count_later(receiver, field, array, false)) return;
    if (data || !is_implied) require_room(field, array, data, wanted);
}

void check_given_count(const void *owner, const CountedPointer &field, const Value &given) {
    auto [data, count] = field.read(owner);
    Size size = unknown;
    if (given.source && PyMemoryView_Check(given.source)) size = PyMemoryView_GET_BUFFER(given.source)->len;
    else if (given.source && (PyUnicode_Check(given.source) || PyBytes_Check(given.source))) size = given.size;
    require_room(field, {data, size}, data, count);
}

void check_cursor(const Value &receiver, const CountedPointer &field, const Value &given) {
    FieldArray array{given.pointer, given.size};
    if (!check_count_later(receiver, field, array, true))
        require_room(field, array, array.start, field.read(receiver.pointer).count);
}

void terminate(Value &array, Call &call, Size element_size) {
    constexpr Size zeros = sizeof(char32_t);
    Storage *storage = storage_of(array.source);
    if (!storage || array.size == unknown) return;
    Size bytes = array.size * element_size;
    Value ended = array;
    Storage &copy = new_storage(ended, call, bytes + zeros);
    copy.element_size = element_size;
    ended.pointer = std::memset(copy.tail<char>(), 0, bytes + zeros);
    if (bytes) std::memcpy(ended.pointer, array.pointer, bytes);
    array = ended;
}

ListCopy::ListCopy(Value &list, Call &call, const char *parameter, unsigned flags) : pointers(list.pointer) {
    Storage *storage = storage_of(list.source);
    Size count = storage && storage->array ? list.size : 0;
    auto **elements = static_cast<char **>(list.pointer);
    if (!(flags & takes_none) && std::count(elements, elements + count, nullptr))
        fail(PyExc_TypeError, "`%s` cannot hold None; if the library allows that, give the rule `nullable`", parameter);
    if (count && flags & has_mutable_text) counted::copy_texts(*storage, elements, count);
    bytes = count * sizeof *elements;
    before = bytes ? std::memcpy(call.allocate(bytes), pointers, bytes) : nullptr;
}

void ListCopy::check(const char *parameter, Object *result) const {
    if (!bytes || !std::memcmp(pointers, before, bytes)) return;
    Py_XDECREF(result);
    fail(PyExc_ValueError, "C++ has written to `%s`, which a list cannot show: pass a bound container or a cxx.Pointer",
         parameter);
}

}  // namespace bindsmith
