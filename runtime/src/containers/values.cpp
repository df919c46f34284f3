// The methods of named optionals, variants and the like.
#include "containers/protocols.hpp"

namespace bindsmith::containers::value {
namespace {

Object *get(Object *self, Arguments) {
    Access holder = access(self, Family::value);
    Call call(self);
    return give_element(call, holder.element(), holder.object, holder.is_readonly() ? Giving::readonly : Giving::live);
}

Object *get_present(Object *self, Arguments) {
    Ref held(get(self, {}));
    if (held.get() == Py_None) fail(PyExc_ValueError, "this %s holds no value", Py_TYPE(self)->tp_name);
    return held.release();
}

Object *put(Object *self, Arguments given) {
    const Element &type = access(self, Family::value, true).element();
    Batch batch(type, 1), dropped(type, 1);
    batch.add(given[0]);
    Access holder = access(self, Family::value, true);
    before_resize(holder.object, type.size);
    if (!batch.sources.empty()) link(self, batch.sources[0], holder.object, 1);
    overwrite(type, holder.object, batch[0], dropped);
    return Py_NewRef(self);
}

Object *compare(Object *self, Object *other, int operation) {
    return catching([&] {
        Ref theirs(container_class(other, Family::value) ? get(other, {}) : Py_NewRef(other));
        return PyObject_RichCompare(comparable(Ref(get(self, {}))), theirs, operation);
    });
}

constexpr Method methods[] = {
    method<get, 0>("get", "get($self, /)\n--\n\nThe Python value."),
    method<get_present, 0>("value", "value($self, /)\n--\n\nThe Python value; ValueError if there is none."),
    method<put, 1>("put", "put($self, value, /)\n--\n\nAssigns the value, and returns this object."),
    {},
};

}  // namespace
}  // namespace bindsmith::containers::value

namespace bindsmith {
using namespace containers;

void prepare_value(Class &type) {
    static PyType_Slot slots[] = {{Py_tp_richcompare, as_slot(value::compare)}, {}};
    add_slots(type, slots);
    add_methods(type, value::methods);
    add_value_protocol(type);
}

}  // namespace bindsmith
