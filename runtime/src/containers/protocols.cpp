// Adds protocols to a class, and what all containers share: repr, copying and pickling.
#include "containers/protocols.hpp"

namespace bindsmith::containers {
namespace {

const Class &any_container_class(Object *self) {
    for (Family family : {Family::sequence, Family::set, Family::map, Family::value})
        if (const Class *type = container_class(self, family)) return *type;
    find_access(self, Family::sequence, false);
    __builtin_unreachable();
}

bool is_named(const Class &type) { return type.constructors && !(type.flags & Class::unnamed); }

PyTypeObject *plain_type(const Container &table) {
    if (table.flags & Container::multiple) return &PyList_Type;
    if (table.hooks.family == Family::set) return &PySet_Type;
    if (table.hooks.family == Family::map) return &PyDict_Type;
    return table.flags & Container::tuple ? &PyTuple_Type : &PyList_Type;
}

Object *represent(Object *self) {
    return catching([&] {
        const Class &type = any_container_class(self);
        Ref value(plain_value(self));
        if (!is_named(type)) return PyObject_Repr(value);
        const char *format = PyTuple_Check(value.get()) && type.container->flags & Container::tuple ? "%S%R" : "%S(%R)";
        return PyUnicode_FromFormat(format, attribute(as_object(Py_TYPE(self)), "__name__").get(), value.get());
    });
}

// Making a container of elements that cannot be copied would take them out of this one.
void require_copyable(const Class &type) {
    for (auto element = type.container->elements; *element; ++element)
        if ((*element)->flags & Element::consumes) fail(PyExc_TypeError, "%s cannot be copied", type.name);
}

Object *reduce(Object *self, Arguments) {
    const Class &type = any_container_class(self);
    require_copyable(type);
    if (!is_named(type)) {
        Ref value(plain_value(self));
        return Py_BuildValue("O(O)", Py_TYPE(value.get()), value.get());
    }
    if (Py_TYPE(self) == type.python) return Py_BuildValue("O(N)", type.python, contents(self));
    // A subclass has its own __init__, so the base's is called on a blank instance.
    Ref state(PyObject_GetAttrString(self, "__dict__"));
    PyErr_Clear();
    return Py_BuildValue("N(O)(NO)", imported("copyreg", "__newobj__").release(), Py_TYPE(self), contents(self),
                         state ? state.get() : Py_None);
}

Object *set_state(Object *self, Arguments given) {
    Object *values, *state;
    if (!PyArg_Parse(given[0], "(OO)", &values, &state)) return nullptr;
    checked(PyObject_CallMethod(as_object(record_of(as_object(Py_TYPE(self)))->type->python), "__init__", "OO", self,
                                values));
    if (state != Py_None) check(PyDict_Update(attribute(self, "__dict__"), state));
    Py_RETURN_NONE;
}

Object *reconstruct(Object *self, Object *memo) {
    Ref recipe = checked(reduce(self, {}));
    Ref head = checked(PyTuple_Pack(2, self, memo));
    return PyObject_CallObject(imported("copy", "_reconstruct"), checked(PySequence_Concat(head, recipe)));
}

Object *copy(Object *self, Arguments) {
    const Class &type = any_container_class(self);
    if (!is_named(type) || Py_TYPE(self) != type.python || !(type.container->flags & Container::contiguous))
        return reconstruct(self, Py_None);
    require_copyable(type);
    return PyObject_CallOneArg(as_object(type.python), self);
}

Object *deep_copy(Object *self, Arguments given) { return reconstruct(self, given[0]); }

constexpr Method value_methods[] = {
    method<reduce, 0>("__reduce__", nullptr),      method<reduce, 1>("__reduce_ex__", nullptr),
    method<set_state, 1>("__setstate__", nullptr), method<copy, 0>("__copy__", nullptr),
    method<deep_copy, 1>("__deepcopy__", nullptr), {},
};

// These slots do not follow from a special method: the buffer's before Python 3.12, and a sequence's item.
void copy_slots(ClassRecord &record, const PyTypeObject &from) {
    PyTypeObject &to = *record.type->python;
    if (from.tp_as_buffer->bf_getbuffer) *to.tp_as_buffer = *from.tp_as_buffer;
    if (from.tp_as_sequence->sq_item) to.tp_as_sequence->sq_item = from.tp_as_sequence->sq_item;
    for (const Descendant &child : record.children) copy_slots(*child.record, from);
}

}  // namespace

Object *invoke(Object *self, Object *const *items, Py_ssize_t count, Body body, Py_ssize_t least, Py_ssize_t most) {
    if (BINDSMITH_LIKELY(count >= least && count <= most)) return catching([&] { return body(self, {items, count}); });
    const char *bound = least == most ? "exactly" : count < least ? "at least" : "at most";
    return PyErr_Format(PyExc_TypeError, "this method takes %s %zd argument(s), not %zd", bound,
                        count < least ? least : most, count);
}

bool wants(const Class &type, const char *name) {
    Size size = std::strlen(name);
    const char *names = type.container->methods;
    for (const char *found = names; (found = std::strstr(found, name)); ++found)
        if ((found == names || found[-1] == ' ') && (!found[size] || found[size] == ' ')) return true;
    return false;
}

void set_attribute(const Class &type, const char *name, Object *value) {
    check(PyType_Type.tp_setattro(as_object(type.python), checked(PyUnicode_InternFromString(name)), value));
}

// Python wraps the slots of a scratch type. Assigning such a wrapper to a class puts the C function itself
// in that class's slot, and in its subclasses'.
void add_slots(const Class &type, PyType_Slot *slots) {
    static auto &scratch_types = *new std::map<PyType_Slot *, PyTypeObject *>;
    PyTypeObject *&scratch = scratch_types[slots];
    if (!scratch) scratch = new_type("cxx.Slots", sizeof(Object), slots);
    Object *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(scratch->tp_dict, &position, &name, &value);) {
        if (Py_IS_TYPE(value, &PyWrapperDescr_Type)) {
            auto *instance = reinterpret_cast<PyWrapperDescrObject *>(value);
            set_attribute(type, PyUnicode_AsUTF8(name),
                          checked(PyDescr_NewWrapper(type.python, instance->d_base, instance->d_wrapped)));
        } else if (!PyUnicode_CompareWithASCIIString(name, "__hash__")) {
            set_attribute(type, "__hash__", value);
        }
    }
    copy_slots(*type.record, *scratch);
}

void add_method(const Class &type, const PyMethodDef &shared) {
    auto *definition = const_cast<PyMethodDef *>(&shared);
    for (const Comment *comment = type.container->comments; comment && comment->method; ++comment) {
        if (std::strcmp(comment->method, shared.ml_name)) continue;
        auto *doc = new std::string(std::string(shared.ml_doc) + "\n\n" + comment->text);
        definition = new PyMethodDef{shared.ml_name, shared.ml_meth, shared.ml_flags, doc->c_str()};
        static auto &immortal = *new std::vector<void *>;  // as classes are
        immortal.insert(immortal.end(), {doc, definition});
    }
    set_attribute(type, shared.ml_name, checked(PyDescr_NewMethod(type.python, definition)));
}

void add_methods(const Class &type, const Method *methods) {
    for (; methods->name; ++methods)
        if (methods->name[0] == '_' || wants(type, methods->name)) add_method(type, *definitions(methods));
}

void join_abstract_class(const Class &type, const char *name, std::initializer_list<const char *> mixins) {
    Ref abstract = imported("_collections_abc", name);  // which is loaded already, unlike collections.abc
    checked(PyObject_CallMethod(abstract, "register", "O", type.python));
    for (const char *mixin : mixins)
        if (mixin[0] == '_' || wants(type, mixin)) set_attribute(type, mixin, attribute(abstract, mixin));
}

void add_value_protocol(const Class &type) {
    static PyType_Slot slots[] = {{Py_tp_repr, as_slot(represent)}, {}};
    add_slots(type, slots);
    add_methods(type, value_methods);
}

Object *contents(Object *self) {
    Family family = any_container_class(self).container->hooks.family;
    if (family == Family::value) return check(PyObject_CallMethod(self, "get", nullptr));
    return check(family == Family::map ? PyMapping_Items(self) : PySequence_List(self));
}

Object *plain_value(Object *self) {
    const Container &table = *any_container_class(self).container;
    Ref items(contents(self));
    if (table.hooks.family == Family::value || plain_type(table) == &PyList_Type) return items.release();
    if (Object *plain = PyObject_CallOneArg(as_object(plain_type(table)), items)) return plain;
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw_python_error();
    return PyErr_Clear(), items.release();  // the keys cannot be hashed
}

}  // namespace bindsmith::containers
