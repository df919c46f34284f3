// Reads and writes fields and properties.
#include "calls/dispatch.hpp"
#include "calls/results.hpp"
#include "lifetimes/links.hpp"
#include "module/module.hpp"

namespace bindsmith {
namespace {

int refuse_assignment(const char *name, Object *value) {
    PyErr_Format(PyExc_AttributeError, value ? "'%s' is read-only" : "'%s' cannot be deleted", name);
    return -1;
}

Object *access(Object *self, const Property &property, Overload *overload, Object *value) {
    Function function{property.name, nullptr, 0, 1, is_accessor, nullptr, overload};
    return dispatch(overload->parameters->type ? self : nullptr, &value, value != nullptr, nullptr, function);
}

struct FieldAccess {
    PyGetSetDef definition;
    const Class &owner;
    Field field;
};

Object *get_field(Object *self, void *closure) {
    const Class &owner = static_cast<FieldAccess *>(closure)->owner;
    const Field &field = static_cast<FieldAccess *>(closure)->field;
    return catching([&] {
        void *address = static_cast<char *>(object_of(self, owner)) + field.offset;
        if (field.type->kind != Kind::object) return read_scalar(*field.type, address);
        return give_part(self, *static_cast<Class *>(const_cast<Type *>(field.type)), address, field.readonly);
    });
}

[[gnu::noinline]] int assign_field(Object *self, Object *source, const Class &owner, const Field &field) {
    if (!source || field.readonly) return refuse_assignment(field.name, source);
    return catching([&] {
        Call call;
        Value value = load_or_reject(*field.type, source, call, field.name);
        void *address = static_cast<char *>(object_of(self, owner, true)) + field.offset;
        if (field.type->kind != Kind::object) return write_scalar(*field.type, address, value), 0;
        auto &type = static_cast<const Class &>(*field.type);
        if (address != value.pointer) copy_assign(type, address, value.pointer);  // `a.b += c` assigns it to itself
        copy_links(self, address, value, type);
        return 0;
    });
}

int set_field(Object *self, Object *source, void *closure) {
    auto &[definition, owner, field] = *static_cast<FieldAccess *>(closure);
    Value value;
    void *object = source && !field.readonly && is_scalar(*field.type) ? ready_object(self, owner, true) : nullptr;
    if (!object || load_exactly({field.type}, source, value) != Fit::exact)
        return assign_field(self, source, owner, field);
    write_scalar(*field.type, static_cast<char *>(object) + field.offset, value);
    return 0;
}

// The commonest fields skip the choice by kind.
template <class Real> Object *get_real(Object *self, void *closure) {
    auto &[definition, owner, field] = *static_cast<FieldAccess *>(closure);
    auto *object = static_cast<char *>(ready_object(self, owner, false));
    if (BINDSMITH_UNLIKELY(!object)) return get_field(self, closure);
    return PyFloat_FromDouble(read_as<Real>(object + field.offset));
}

int set_double(Object *self, Object *source, void *closure) {
    auto &[definition, owner, field] = *static_cast<FieldAccess *>(closure);
    auto *object =
        static_cast<char *>(source && PyFloat_CheckExact(source) ? ready_object(self, owner, true) : nullptr);
    if (BINDSMITH_UNLIKELY(!object)) return assign_field(self, source, owner, field);
    write_as(object + field.offset, PyFloat_AS_DOUBLE(source));
    return 0;
}

}  // namespace

PyGetSetDef *define_field(const Class &owner, const Field &field) {
    Kind kind = field.type->kind;
    getter get = kind == Kind::float64 ? get_real<double> : kind == Kind::float32 ? get_real<float> : get_field;
    setter set = kind == Kind::float64 && !field.readonly ? set_double : set_field;
    auto *made = new FieldAccess{{field.name, get, set, field.doc, nullptr}, owner, field};
    made->definition.closure = made;
    return &made->definition;
}

Object *get_property(Object *self, void *row) {
    auto &property = *static_cast<const Property *>(row);
    return access(self, property, property.get_const && self && is_readonly(self) ? property.get_const : property.get,
                  nullptr);
}

int set_property(Object *self, Object *value, void *row) {
    auto &property = *static_cast<const Property *>(row);
    if (!value || !property.set) return refuse_assignment(property.name, value);
    return Ref(access(self, property, property.set, value)) ? 0 : -1;
}

}  // namespace bindsmith
