// The methods of sets. Their operators give Python sets.
#include "containers/protocols.hpp"

namespace bindsmith::containers::set {
namespace {

Object *add(Object *self, Arguments given) { return insert_key(self, given[0], nullptr), Py_NewRef(Py_None); }
Object *discard(Object *self, Arguments given) { return erase_key(self, given[0]), Py_NewRef(Py_None); }

Object *remove(Object *self, Arguments given) {
    if (!erase_key(self, given[0])) fail_missing(given[0]);
    Py_RETURN_NONE;
}

Object *pop(Object *self, Arguments) {
    Ref key(first_key(self));
    for (Size erased = erase_key(self, key); erased > 1; --erased) insert_key(self, key, nullptr);
    return key.release();
}

Object *update(Object *self, Arguments given) {
    for (Py_ssize_t i = 0; i < given.count; ++i) {
        Ref keys = snapshot(given[i]);
        for (Py_ssize_t k = 0; k < Py_SIZE(keys.get()); ++k) insert_key(self, PyTuple_GET_ITEM(keys.get(), k), nullptr);
    }
    Py_RETURN_NONE;
}

constexpr const char *of_python_sets[] = {"issubset",     "issuperset", "union",
                                          "intersection", "difference", "symmetric_difference"};
template <int which> Object *ask_set(Object *self, Arguments given) {
    return PyObject_CallOneArg(attribute(checked(PySet_New(self)), of_python_sets[which]), given[0]);
}
template <int which> constexpr Method set_method() {
    return method<ask_set<which>, 1>(of_python_sets[which], "As for a Python set.");
}

constexpr Method methods[] = {
    method<add, 1>("add", "add($self, key, /)\n--\n\nAdds the key."),
    method<discard, 1>("discard", "discard($self, key, /)\n--\n\nRemoves the key if it is there."),
    method<remove, 1>("remove", "remove($self, key, /)\n--\n\nRemoves the key; KeyError if it is not there."),
    method<pop, 0>("pop", "pop($self, /)\n--\n\nRemoves the first key and returns it."),
    method<update, 0, any_number>("update", "update($self, /, *others)\n--\n\nAdds the keys of the others."),
    set_method<0>(),
    set_method<1>(),
    set_method<2>(),
    set_method<3>(),
    set_method<4>(),
    set_method<5>(),
    {},
};

}  // namespace
}  // namespace bindsmith::containers::set

namespace bindsmith {
using namespace containers;

void prepare_set(Class &type) {
    add_keyed_protocol(type);
    add_methods(type, set::methods);
    if (type.container->flags & Container::multiple) return;
    set_attribute(type, "_from_iterable", as_object(&PySet_Type));
    set_attribute(type, "isdisjoint", attribute(imported("_collections_abc", "Set"), "isdisjoint"));
    set_attribute(type, "__ne__", attribute(as_object(&PyBaseObject_Type), "__ne__"));
    join_abstract_class(type, "MutableSet",
                        {"__eq__", "__le__", "__lt__", "__ge__", "__gt__", "__and__", "__rand__", "__or__", "__ror__",
                         "__sub__", "__rsub__", "__xor__", "__rxor__", "__ior__", "__iand__", "__ixor__", "__isub__"});
}

}  // namespace bindsmith
