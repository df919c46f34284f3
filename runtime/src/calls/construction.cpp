#include "calls/construction.hpp"

#include "calls/dispatch.hpp"
#include "calls/results.hpp"
#include "objects/pool.hpp"

namespace bindsmith {
namespace {

// As pybind11 would allocate an instance with one bound base, but without looking up its bases.
Ref allocate_instance(PyTypeObject *type) {
    auto *memory = static_cast<unsigned char *>(PyMem_Calloc(1, sizeof(Wrapper) + 1));
    Object *self = memory ? type->tp_alloc(type, 0) : PyErr_NoMemory();
    if (!self) PyMem_Free(memory), throw_python_error();
    instance_of(self).lay_out(reinterpret_cast<Holder *>(memory), memory + sizeof(Wrapper));
    return Ref(self);
}

Object *call_subclass(Object *callable, Object *const *arguments, size_t flags, Object *keywords) {
    static Object *const name = PyUnicode_InternFromString("__init__");
    PyTypeObject *type = as_type(callable);
    Object *initialize = _PyType_Lookup(type, name);
    if (type->tp_new != globals->instance_base->tp_new ||
        !(PyFunction_Check(initialize) || Py_IS_TYPE(initialize, globals->method_type))) {
        type->tp_vectorcall = nullptr;
        return PyObject_Vectorcall(callable, arguments, flags, keywords);
    }
    const ClassRecord &base = *sole_base_of(type);
    Size count = PyVectorcall_NARGS(flags), total = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
    if (initialize == base.initializer && base.type->constructors) {
        Ref self(catching([&] { return allocate_instance(type).release(); }));
        return self ? dispatch(self, arguments, count, keywords, *base.type->constructors) : nullptr;
    }
    return catching([&] {
        Ref held(Py_NewRef(initialize)), self = allocate_instance(type);
        Call call;
        auto **stack = static_cast<Object **>(call.allocate((total + 1) * sizeof(Object *)));
        stack[0] = self;
        for (Size i = 0; i < total; ++i) stack[i + 1] = arguments[i];
        Ref result = checked(without_lock([&] { return PyObject_Vectorcall(initialize, stack, count + 1, keywords); }));
        if (result.get() != Py_None)
            fail(PyExc_TypeError, "__init__() should return None, not '%s'", Py_TYPE(result.get())->tp_name);
        if (!wrapper_of(self))
            fail(PyExc_TypeError, "%s.__init__() must be called when overriding __init__",
                 base.type->python->tp_name);
        return self.release();
    });
}

// Once an instance has shown that a Python subclass has one bound base, later ones bypass pybind11.
void adapt_subclass(Object *self, ClassRecord &record) {
    PyTypeObject *type = Py_TYPE(self);
    type->tp_finalize = finalize;  // its own knows only __del__
    if (sole_base_of(type) || !Py_IS_TYPE(type, globals->metaclass)) return;
    if (!instance_of(self).has_one_holder(sizeof(Wrapper))) return;
    bound_type(type).sole_base = &record;
    type->tp_vectorcall = call_subclass;
}

}  // namespace

Object *construct_by_vectorcall(Object *python, Object *const *arguments, size_t count, Object *keywords) {
    const Class &type = *bound_type(as_type(python)).record->type;
    if (BINDSMITH_UNLIKELY(!type.constructors || type.flags & Class::abstract)) return refuse_construction(type);
    return dispatch(nullptr, arguments, PyVectorcall_NARGS(count), keywords, *type.constructors);
}

[[gnu::cold]] Object *refuse_construction(const Class &type) {
    const char *reason = type.flags & Class::abstract ? "it is abstract" : "it has no usable constructor";
    return PyErr_Format(PyExc_TypeError, "cannot create a %s: %s", type.python->tp_name, reason);
}

ValueAndHolder holder_to_initialize(Object *self, const ClassRecord &record) {
    bool is_only_base = sole_base_of(Py_TYPE(self)) == &record;
    if (is_only_base && !instance_of(self).is_constructed(0))
        return {self, 0, record.info, instance_of(self).first_holder()};
    ValueAndHolder place =
        PyObject_TypeCheck(self, record.type->python) ? find_holder(self, record.info) : ValueAndHolder{};
    const char *name = record.type->python->tp_name;
    if (!place.self) fail(PyExc_TypeError, "%s.__init__() cannot initialise a %s", name, Py_TYPE(self)->tp_name);
    if (instance_of(self).is_constructed(place.index)) fail(PyExc_TypeError, "%s.__init__() has already run", name);
    return place;
}

Wrapper &install(const ValueAndHolder &place, ClassRecord &record, void *object) {
    Instance &instance = instance_of(place.self);
    Wrapper &wrapper = *::new (place.holder) Wrapper(record, place.self, true);
    if (Holder *first = instance.main_holder())
        wrapper.need_extras().sibling = std::exchange(as_wrapper(*first).need_extras().sibling, &wrapper);
    instance.mark_constructed(place);
    enable_try_incref(place.self);
    if (Py_TYPE(place.self) != record.type->python) adapt_subclass(place.self, record);
    wrapper.borrow(object);
    wrapper.register_bases();
    return wrapper;
}

Object *construct(Value *a, Call &call, Class &type, void *made, Overrider *overrider) {
    regain_runtime();
    ClassRecord &record = *type.record;
    Object *given = a[0].source;
    Wrapper &wrapper = given ? install(holder_to_initialize(given, record), record, made) : new_wrapper(record, made);
    Ref self(given ? Py_NewRef(given) : wrapper.self);
    if (overrider) {
        wrapper.need_extras().overrider = overrider;
        library.note_callable();
        overrider->set_self(self);
        if (!record.ancestors.empty()) wrapper.move_to(made);  // which now registers every base
    }
    wrapper.own_new();
    if (type.flags & Class::holds_pointers) borrow_from_call(wrapper, call);
    return self.release();
}

[[gnu::cold]] void on_instance_made(Object *self, Holder::Smart *given) {
    RuntimeLock lock;
    ClassRecord &record = *bound_type(Py_TYPE(self)).record;
    Holder *holder = instance_of(self).first_holder();
    void *object = holder->object();
    Wrapper &wrapper = install({self, 0, record.info, holder}, record, object);
    const Class &type = *record.type;
    if (given) {
        wrapper.own_holder(*given);
    } else if (Shared owner = type.sharing ? type.sharing->find_owner(object) : nullptr; owner.use_count()) {
        wrapper.own_share(std::move(owner));
    } else if (instance_of(self).was_given_ownership() || type.lifecycle.retain) {
        if (type.lifecycle.retain) type.lifecycle.retain(object);
        wrapper.own_new();
    } else {
        wrapper.make_unskippable();  // pybind11 keeps its owner, where the graph does not see it
    }
}

}  // namespace bindsmith
