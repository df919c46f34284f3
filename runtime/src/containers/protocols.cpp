// Adds methods and slots to a container's class.
#include "containers/protocols.hpp"

namespace bindsmith::containers {
namespace {

// These slots do not follow from a special method: the buffer's before Python 3.12, and a sequence's item.
void copy_slots(ClassRecord &record, const PyTypeObject &from) {
    PyTypeObject &to = *record.type->python;
    if (from.tp_as_buffer->bf_getbuffer) *to.tp_as_buffer = *from.tp_as_buffer;
    if (from.tp_as_sequence->sq_item) to.tp_as_sequence->sq_item = from.tp_as_sequence->sq_item;
    for (const Descendant &child : record.children) copy_slots(*child.record, from);
}

// To register a class with this is as good as with `abstract`, which would first ask every subclass in the process.
Object *own_subclass(Object *abstract) {
    static Object *const known = check(PyDict_New());
    if (Object *made = PyDict_GetItem(known, abstract)) return made;
    Ref made = checked(PyObject_CallFunction(as_object(Py_TYPE(abstract)), "s(O){ss}", as_type(abstract)->tp_name,
                                             abstract, "__module__", "bindsmith"));
    return check(PyDict_SetDefault(known, abstract, made));
}

}  // namespace

Object *invoke(Object *self, Object *const *items, Py_ssize_t count, Body body, Py_ssize_t least, Py_ssize_t most) {
    if (BINDSMITH_LIKELY(count >= least && count <= most)) return editing([&] { return body(self, {items, count}); });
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
            auto *descriptor = reinterpret_cast<PyWrapperDescrObject *>(value);
            set_attribute(type, PyUnicode_AsUTF8(name),
                          checked(PyDescr_NewWrapper(type.python, descriptor->d_base, descriptor->d_wrapped)));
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
    checked(PyObject_CallMethod(own_subclass(abstract), "register", "O", type.python));
    for (const char *mixin : mixins)
        if (mixin[0] == '_' || wants(type, mixin)) set_attribute(type, mixin, attribute(abstract, mixin));
}

}  // namespace bindsmith::containers
