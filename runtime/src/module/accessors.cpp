// Reads and writes fields and properties.
#include "calls/dispatch.hpp"
#include "calls/results.hpp"
#include "lifetimes/dangling.hpp"
#include "lifetimes/at_home.hpp"
#include "lifetimes/links.hpp"
#include "lifetimes/listing.hpp"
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

// Text is read at once, so no wrapper would notice that it is gone.
[[gnu::cold, gnu::noinline]] Object *get_doubtful_field(Object *self, const Property &property, Overload *getter) {
    return catching([&] {
        auto *object = static_cast<char *>(object_of(self, *static_cast<const Class *>(getter->parameters->type)));
        require_field_intact(*wrapper_of(self), object + property.offset);
        return access(self, property, getter, nullptr);
    });
}

[[gnu::noinline]] int before_repointing(Object *self, const Property &property) {
    return catching([&] {
        Wrapper *wrapper = wrapper_of(self);
        if (!wrapper || !wrapper->guard()) return 0;
        await_turn(*wrapper);
        auto *object =
            static_cast<char *>(object_of(self, *static_cast<const Class *>(property.set->parameters->type)));
        return note_overwritten(self, read_as<const void *>(object + property.offset)), 0;
    });
}

struct FieldAccess {
    PyGetSetDef definition;
    const Class &owner;
    Field field;
};

// False if the object needs some check first. `use(char *object)` may do no more than read or write it.
template <class Use> [[gnu::always_inline]] inline bool use_if_ready(Object *self, const Class &owner, bool changes,
                                                                     const Use &use) {
    auto use_object = [&] {
        void *object = ready_object(self, owner, changes);
        if (BINDSMITH_LIKELY(object)) use(static_cast<char *>(object));
        return object != nullptr;
    };
    if constexpr (is_free_threaded) return use_at_home(self, [&](Wrapper &) { return use_object(); });
    else return has_every_turn() && use_object();
}

Object *get_field(Object *self, void *closure) {
    const Class &owner = static_cast<FieldAccess *>(closure)->owner;
    const Field &field = static_cast<FieldAccess *>(closure)->field;
    if constexpr (is_free_threaded) {
        long long copy;
        auto read = [&](char *object) { std::memcpy(&copy, object + field.offset, scalar_size(*field.type)); };
        if (field.type->kind <= Kind::uint64 && use_if_ready(self, owner, false, read))
            return read_scalar(*field.type, &copy);
    }
    return catching([&] {
        await_turn_of(self);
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
        await_turn_of(self);
        void *address = static_cast<char *>(object_of(self, owner, true)) + field.offset;
        if (field.type->kind != Kind::object) return write_scalar(*field.type, address, value), 0;
        auto &type = static_cast<const Class &>(*field.type);
        if (address != value.pointer) {  // `a.b += c` assigns it to itself
            Value both[] = {{{}, 0, self}, value};
            NativeSection section(both, std::size(both));
            copy_assign(type, address, value.pointer);
        }
        copy_links(self, address, value, type);
        return 0;
    });
}

int set_field(Object *self, Object *source, void *closure) {
    const Class &owner = static_cast<FieldAccess *>(closure)->owner;
    const Field &field = static_cast<FieldAccess *>(closure)->field;
    Value value;
    auto write = [&](char *object) { write_scalar(*field.type, object + field.offset, value); };
    bool is_exact =
        source && !field.readonly && is_scalar(*field.type) && load_exactly({field.type}, source, value) == Fit::exact;
    return is_exact && use_if_ready(self, owner, true, write) ? 0 : assign_field(self, source, owner, field);
}

// The commonest fields skip the choice by kind.
template <class Real> Object *get_real(Object *self, void *closure) {
    auto &access = *static_cast<FieldAccess *>(closure);
    Real value;
    auto read = [&](char *object) { value = read_as<Real>(object + access.field.offset); };
    return use_if_ready(self, access.owner, false, read) ? PyFloat_FromDouble(value) : get_field(self, closure);
}

int set_double(Object *self, Object *source, void *closure) {
    auto &access = *static_cast<FieldAccess *>(closure);
    auto write = [&](char *object) { write_as(object + access.field.offset, PyFloat_AS_DOUBLE(source)); };
    if (BINDSMITH_LIKELY(source && PyFloat_CheckExact(source) && use_if_ready(self, access.owner, true, write))) return 0;
    return assign_field(self, source, access.owner, access.field);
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
    Overload *getter;
    bool is_in_doubt;
    auto choose = [&] {
        getter = property.get_const && self && is_readonly(self) ? property.get_const : property.get;
        is_in_doubt = BINDSMITH_UNLIKELY(graph->has_doubts) && property.offset != no_offset && is_doubtful(self);
    };
    if (!use_at_home(self, [&](Wrapper &) { return choose(), true; })) {
        RuntimeLock lock;
        choose();
    }
    return is_in_doubt ? get_doubtful_field(self, property, getter) : access(self, property, getter, nullptr);
}

int set_property(Object *self, Object *value, void *row) {
    auto &property = *static_cast<const Property *>(row);
    if (!value || !property.set) return refuse_assignment(property.name, value);
    const Parameter &given = property.set->parameters[1];
    if (given.link && property.offset != no_offset && before_repointing(self, property) < 0) return -1;
    return Ref(access(self, property, property.set, value)) ? 0 : -1;
}

}  // namespace bindsmith
