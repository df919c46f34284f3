// Python's type objects for bound classes.
#include "calls/construction.hpp"
#include "lifetimes/handles.hpp"
#include "module/module.hpp"
#include "objects/pool.hpp"
#include "platform/addresses.hpp"

namespace bindsmith {
namespace {

void trace_ancestors(ClassRecord &record) {
    record.is_of_shared_library = is_in_another_image(record.type->cpp);
    auto add = [&](Ancestor ancestor) {
        auto place = record.ancestors.begin();
        while (place != record.ancestors.end() && place->depth <= ancestor.depth)
            if (place++->record == ancestor.record) return;
        record.ancestors.insert(place, ancestor);
        record.has_plain_base |= ancestor.offset && !(ancestor.record->type->flags & Class::polymorphic);
        record.is_of_shared_library |= is_in_another_image(ancestor.record->type->cpp);
        if (!record.container) record.container = ancestor.record->container;
        ancestor.record->located.clear();
    };
    for (const Base *base = record.type->bases; base && base->type; ++base) {
        ClassRecord &parent = *base->type->record;
        parent.children.push_back({&record, base});
        // Converting a pointer reads no memory unless the base is virtual.
        constexpr Size anywhere = Size{1} << 30;
        Size offset = base->is_virtual
                          ? no_offset
                          : reinterpret_cast<Size>(base->up(reinterpret_cast<void *>(anywhere))) - anywhere;
        add({&parent, base, 1, offset});
        for (const Ancestor &ancestor : parent.ancestors) {
            bool is_fixed = offset != no_offset && ancestor.offset != no_offset;
            add({ancestor.record, base, ancestor.depth + 1, is_fixed ? offset + ancestor.offset : no_offset});
        }
    }
}

// Null, with a TypeError, if Python finds no order for the bases.
PyTypeObject *try_to_make_class(const Class &type, const Naming &naming, Object *bases, PyTypeObject *metaclass) {
    Object *full_name = check(PyUnicode_FromFormat("%U.%U", naming.module.get(), naming.qualified_name.get()));
    Ref members = checked(Py_BuildValue("{sOsz}", "__module__", naming.module.get(), "__doc__", type.doc));
    // From here until it is ready, the collector must not run.
    auto *bound = reinterpret_cast<BoundType *>(check(metaclass->tp_alloc(metaclass, 0)));
    PyHeapTypeObject &heap = bound->heap;
    PyTypeObject &made = heap.ht_type;
    made.tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HEAPTYPE | Py_TPFLAGS_HAVE_GC |
                    (type.flags & Class::final ? 0 : Py_TPFLAGS_BASETYPE);
    bound->record = type.record;
    heap.ht_name = Py_NewRef(naming.name);
    heap.ht_qualname = Py_NewRef(naming.qualified_name);
    made.tp_name = PyUnicode_AsUTF8(full_name);
    made.tp_dict = members.release();
    made.tp_bases = Py_NewRef(bases);
    made.tp_base = as_type(Py_NewRef(PyTuple_GET_ITEM(bases, 0)));
    made.tp_basicsize = sizeof(Instance);
    made.tp_as_async = &heap.as_async;
    made.tp_as_number = &heap.as_number;
    made.tp_as_sequence = &heap.as_sequence;
    made.tp_as_mapping = &heap.as_mapping;
    made.tp_as_buffer = &heap.as_buffer;
    made.tp_dealloc = deallocate;
    made.tp_free = PyObject_GC_Del;
    made.tp_traverse = traverse;
    made.tp_vectorcall = construct_by_vectorcall;
    if (PyType_Ready(&made) < 0) return Py_DECREF(&made), nullptr;
    made.tp_finalize = finalize;  // only now, or it would be offered as __del__
    make_immortal(as_object(&made));
    return &made;
}

PyTypeObject *make_class(const Class &type, const Naming &naming) {
    Ref listed = checked(PyList_New(0));
    PyTypeObject *metaclass = globals->metaclass;
    for (const Base *base = type.bases; base && base->type; ++base) {
        check(PyList_Append(listed, as_object(base->type->python)));
        if (Py_TYPE(base->type->python) != globals->metaclass) metaclass = Py_TYPE(base->type->python);
    }
    Ref bases =
        checked(PyList_GET_SIZE(listed.get()) ? PyList_AsTuple(listed) : PyTuple_Pack(1, globals->instance_base));
    if (PyTypeObject *made = try_to_make_class(type, naming, bases, metaclass)) return made;
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw_python_error();
    PyErr_Clear();
    return check(try_to_make_class(type, naming, bases, lenient_metaclass()));
}

bool has_member(PyTypeObject *type, const char *name) {
    return _PyType_Lookup(type, checked(PyUnicode_InternFromString(name)));
}

}  // namespace

void create_class(Class &type, const Naming &naming) {
    ClassRecord &record = *(type.record = new ClassRecord);
    record.type = &type;
    if (type.container) record.container = &type;
    for (unsigned i = 0; type.constructors && i < type.constructors->count; ++i) {
        unsigned flags = type.constructors->overloads[i].flags |= Overload::constructs;
        record.converts |= flags & (Overload::implicit | Overload::takes_tuple) && !(type.flags & Class::abstract);
    }
    trace_ancestors(record);
    type.python = make_class(type, naming);
    record.info = register_class(type, sizeof(Wrapper));
    globals->records.push_back(&record);
    if (type.throwable) create_exception_class(type, naming);

    PyTypeObject *python = type.python;
    add_value_methods(type);
    if (type.flags & Class::is_handle) add_builtin_methods(python, handle_methods());
    add_methods(type);
    add_data(type);
    PyType_Modified(python);
    if (PyDict_GetItemString(python->tp_dict, "__eq__") && !PyDict_GetItemString(python->tp_dict, "__hash__"))
        set_member(python, "__hash__", Ref(give_none()));
}

void complete_class(Class &type) {
    PyTypeObject *python = type.python;
    if (type.container) hooks_of(type).prepare(type);
    if (type.future) type.future->prepare(type);
    // Python would otherwise iterate by indexing, until an IndexError that C++ may never raise.
    if (python->tp_as_sequence->sq_item && !has_member(python, "__iter__"))
        set_member(python, "__iter__", Ref(give_none()));
    if (type.throwable) complete_exception_class(type);
    python->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
}

void create_unnamed_class(Class &type) {
    create_class(type, unscoped_naming(type.path));
    complete_class(type);
}

}  // namespace bindsmith
