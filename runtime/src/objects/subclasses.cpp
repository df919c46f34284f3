// Instances of Python subclasses. pybind11 makes and frees them, except where one bound base makes that simple.
#include "lifetimes/ownership.hpp"

namespace bindsmith {
namespace {

// As pybind11 lays out a lone part.
struct LoneLayout {
    Slot slot;
    unsigned char status;
};

Ref allocate_instance(PyTypeObject *type) {
    auto *layout = static_cast<LoneLayout *>(PyMem_Calloc(1, sizeof(LoneLayout)));
    Object *self = layout ? type->tp_alloc(type, 0) : PyErr_NoMemory();
    if (!self) PyMem_Free(layout), throw_python_error();
    instance_of(self).parts = layout;
    instance_of(self).status = &layout->status;
    instance_of(self).owned = true;
    return Ref(self);
}

Object *call_subclass(Object *callable, Object *const *arguments, size_t flags, Object *keywords) {
    static Object *const name = PyUnicode_InternFromString("__init__");
    PyTypeObject *type = as_type(callable);
    Object *initialize = _PyType_Lookup(type, name);
    if (type->tp_new != state->instance_base->tp_new ||
        !(PyFunction_Check(initialize) || Py_IS_TYPE(initialize, state->method_type))) {
        type->tp_vectorcall = nullptr;
        return PyObject_Vectorcall(callable, arguments, flags, keywords);
    }
    return guarded([&] {
        Ref held(Py_NewRef(initialize)), self = allocate_instance(type);
        Size count = PyVectorcall_NARGS(flags), total = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
        Call call;
        auto **stack = static_cast<Object **>(call.allocate((total + 1) * sizeof(Object *)));
        stack[0] = self;
        for (Size i = 0; i < total; ++i) stack[i + 1] = arguments[i];
        if (Ref result = checked(PyObject_Vectorcall(initialize, stack, count + 1, keywords)); result.get() != Py_None)
            fail(PyExc_TypeError, "__init__() should return None, not '%s'", Py_TYPE(result.get())->tp_name);
        if (!instance_of(self).slot)
            fail(PyExc_TypeError, "%s.__init__() must be called when overriding __init__",
                 sole_base_of(type)->type->python->tp_name);
        return self.release();
    });
}

}  // namespace

void adapt_subclass(const Part &part, ClassRecord &record) {
    PyTypeObject *type = Py_TYPE(part.self);
    type->tp_finalize = finalize;  // its own knows only __del__
    bool is_lone = !part.index && instance_of(part.self).status == &reinterpret_cast<LoneLayout *>(part.slot)->status;
    if (!is_lone || !Py_IS_TYPE(type, state->metaclass) || sole_base_of(type)) return;
    reinterpret_cast<BoundType *>(type)->sole_base = &record;
    type->tp_vectorcall = call_subclass;
}

// The subclass's own deallocator has seen to its __dict__ and __slots__.
void deallocate_layout(Object *self) {
    PyTypeObject *type = Py_TYPE(self);
    Instance &instance = instance_of(self);
    if (instance.weak_references) PyObject_GC_UnTrack(self), PyObject_ClearWeakRefs(self);
    if (!sole_base_of(type) || !instance.slot || instance.has_patients) return state->instance_base->tp_dealloc(self);
    PyObject_GC_UnTrack(self);
    release_part(*instance.slot);
    PyMem_Free(instance.parts);
    type->tp_free(self);
    Py_DECREF(type);
}

}  // namespace bindsmith
