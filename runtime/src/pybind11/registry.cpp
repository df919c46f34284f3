// The only unit of the runtime that includes pybind11, and all use of its internals.
#include "pybind11/registry.hpp"

#include <pybind11/detail/class.h>

// class.h needs three functions that only pybind11.h defines. That would double the unit's size and compile time.
inline void pybind11::error_already_set::m_fetched_error_deleter(detail::error_fetch_and_normalize *error) {
    bindsmith::Locked locked;
    if (locked) delete error;
}

inline const char *pybind11::error_already_set::what() const noexcept {
    bindsmith::Locked locked;
    error_scope pending;
    return m_fetched_error->error_string().c_str();
}

inline auto pybind11::detail::all_type_info_get_cache(PyTypeObject *type)
    -> std::pair<decltype(internals::registered_types_py)::iterator, bool> {
    static PyMethodDef evict{"evict",
                             [](PyObject *address, PyObject *reference) {
                                 bindsmith::forget_subclass(static_cast<PyTypeObject *>(PyLong_AsVoidPtr(address)));
                                 Py_DECREF(reference);
                                 return Py_NewRef(Py_None);
                             },
                             METH_O, nullptr};
    auto entry = get_internals().registered_types_py.try_emplace(type);
    if (!entry.second) return entry;
    all_type_info_populate(type, entry.first->second);
    bindsmith::Ref address(PyLong_FromVoidPtr(type)), callback(address ? PyCFunction_New(&evict, address) : nullptr);
    if (!callback || !PyWeakref_NewRef(reinterpret_cast<PyObject *>(type), callback)) throw error_already_set();
    return {get_internals().registered_types_py.find(type), true};  // the collector may have changed the map
}

namespace bindsmith {
namespace {

namespace py = pybind11;
namespace pd = pybind11::detail;
using py::memory::guarded_delete;

#ifdef Py_GIL_DISABLED
#error "bindsmith needs a Python with the GIL"
#endif

#pragma GCC diagnostic ignored "-Winvalid-offsetof"
static_assert(sizeof(Instance) == sizeof(pd::instance));
static_assert(offsetof(Instance, parts) == offsetof(pd::instance, nonsimple.values_and_holders));
static_assert(offsetof(Instance, status) == offsetof(pd::instance, nonsimple.status));
static_assert(offsetof(Instance, slot) == offsetof(pd::instance, nonsimple) + sizeof(pd::instance::nonsimple));
static_assert(offsetof(Instance, weak_references) == offsetof(pd::instance, weakrefs));
static_assert(std::is_same_v<decltype(pd::internals::registered_instances),
                             std::unordered_multimap<const void *, pd::instance *>>);
static_assert(holder_constructed == pd::instance::status_holder_constructed);
static_assert(sizeof(Holder) == sizeof(py::smart_holder));
static_assert(offsetof(Holder, pointer) == offsetof(py::smart_holder, vptr));
static_assert(sizeof(DeleterSwitch) == sizeof(guarded_delete));
static_assert(offsetof(DeleterSwitch, python_half) == offsetof(guarded_delete, released_ptr));
static_assert(offsetof(DeleterSwitch, uses_function) == offsetof(guarded_delete, use_del_fun));
static_assert(offsetof(DeleterSwitch, armed) == offsetof(guarded_delete, armed_flag));
static_assert(sizeof(Part) == sizeof(py::trampoline_self_life_support) &&
              sizeof(Part) == sizeof Overrider::life_support);
static_assert(offsetof(Part, slot) == offsetof(pd::value_and_holder, vh));

// Bit-fields have no offsetof.
bool bits_match() {
    pd::instance theirs{};
    theirs.simple_layout = theirs.has_patients = true;
    Instance ours;
    std::memcpy(&ours, &theirs, sizeof ours);
    py::smart_holder holder;
    holder.vptr_is_using_std_default_delete = holder.is_populated = true;
    auto &mirror = reinterpret_cast<Holder &>(holder);
    return !ours.owned && ours.simple_layout && ours.has_patients && !ours.is_alias && !mirror.is_borrowed &&
           mirror.can_disown && !mirror.is_external && mirror.is_populated && !mirror.is_disowned;
}

pd::internals *cached_internals;

pd::internals &internals() { return *cached_internals; }
pd::instance *as_instance(Object *object) { return reinterpret_cast<pd::instance *>(object); }
pd::type_info *as_info(const void *info) { return static_cast<pd::type_info *>(const_cast<void *>(info)); }

struct Opaque {};  // stands for any class where pybind11 wants a static type

void register_type(const std::type_info &cpp, pd::type_info *info) {
#if PYBIND11_VERSION_HEX >= 0x03000200
    const std::type_info *local_key = &cpp;
#else
    const std::type_info &local_key = cpp;
#endif
    if (info->module_local) pd::get_local_internals().registered_types_cpp[local_key] = info;
    else internals().registered_types_cpp[cpp] = info;
}

// The part of a hand-written class's instance that holds `object`.
pd::value_and_holder foreign_part(Object *self, void *object) {
    pd::value_and_holder found;
    for (pd::value_and_holder &part : pd::values_and_holders(self)) {
        auto offset = static_cast<Size>(static_cast<char *>(object) - static_cast<char *>(part.value_ptr()));
        if (!found.inst || offset < part.type->type_size) found = part;
    }
    return found;
}

pd::value_and_holder held_part(const Value &value) {
    pd::value_and_holder part = foreign_part(value.source, value.pointer);
    if (part.type->holder_enum_v != pd::holder_enum_t::smart_holder)
        fail(PyExc_TypeError, "%s must be bound with py::smart_holder to pass on its ownership",
             Py_TYPE(value.source)->tp_name);
    return part;
}

void *upcast_foreign(void *object, const pd::type_info *from, const pd::type_info *to) {
    if (from == to) return object;
    for (auto [cpp, up] : to->implicit_casts) {
        if (*cpp == *from->cpptype) return up(object);
        const pd::type_info *child = pd::get_type_info(*cpp);
        if (void *found =
                child && PyType_IsSubtype(from->type, child->type) ? upcast_foreign(object, from, child) : nullptr)
            return up(found);
    }
    return nullptr;
}

}  // namespace

InstanceMap *instance_map;

void *&shared_data(const char *key) {
    cached_internals = &pd::get_internals();
    instance_map = reinterpret_cast<InstanceMap *>(&internals().registered_instances);
    return internals().shared_data[key];
}
PyTypeObject *registry_instance_base() { return as_type(internals().instance_base); }
PyTypeObject *registry_metaclass() { return internals().default_metaclass; }

void prepare_registry(PyTypeObject *tombstone) {
    if (!bits_match()) fail(PyExc_ImportError, "this version of pybind11 lays out its objects in an unknown way");
    auto *info = new pd::type_info();
    info->type = tombstone;
    info->cpptype = &typeid(Opaque);
    internals().registered_types_py[tombstone].push_back(info);

    // Just before the default one, so that other libraries' exceptions do not pay for it.
    auto &translators = internals().registered_exception_translators;
    auto place = translators.before_begin();
    while (std::next(place, 2) != translators.end()) ++place;
    translators.insert_after(place, [](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(thrown);
        } catch (const PythonError &) {
            set_python_error();
        }
    });
}

void *register_class(const Class &type) {
    auto *info = new pd::type_info();
    info->type = type.python;
    info->cpptype = type.cpp;
    info->type_size = type.size;
    info->type_align = type.align;
    info->holder_size_in_ptrs = sizeof(Slot) / sizeof(void *) - 1;
    info->holder_enum_v = pd::holder_enum_t::smart_holder;
    info->direct_conversions = &internals().direct_conversions[*type.cpp];
    info->simple_type = true;
    info->simple_ancestors = true;  // or pybind11 would upcast dead objects; the runtime tracks their bases itself
    info->init_instance = [](pd::instance *self, const void *given) {
        install_given(as_object(self), static_cast<Holder *>(const_cast<void *>(given)));
    };
    info->dealloc = [](pd::value_and_holder &part) {
        if (part.holder_constructed()) release_part(*reinterpret_cast<Slot *>(part.vh));
    };
    info->get_memory_guarded_delete = [](const Shared &pointer) {
        return reinterpret_cast<guarded_delete *>(deleter_for_registry(pointer));
    };
    info->get_trampoline_self_life_support = [](void *object) {
        return reinterpret_cast<py::trampoline_self_life_support *>(life_support_for_registry(object));
    };
    for (const Base *base = type.bases; base && base->type; ++base) {
        pd::type_info *parent = as_info(base->type->record->info);
        parent->implicit_casts.emplace_back(type.cpp, base->up);
        parent->simple_type = false;  // or pybind11 would assume that the base is at offset zero
        // Another module owns the base. It must not downcast its own objects to our class, whose holder differs.
        info->module_local |= parent->module_local;
    }
    info->module_local |= type.flags & Class::unnamed || internals().registered_types_cpp.count(*type.cpp);
    register_type(*type.cpp, info);
    if (type.trampoline) register_type(*type.trampoline, info);
    internals().registered_types_py[type.python].push_back(info);
    return info;
}

void register_enum(const Enum &type) {
    auto *cpp = static_cast<const std::type_info *>(type.cpp);
    if (cpp && !internals().registered_types_cpp.count(*cpp))
        internals().native_enum_type_map.emplace(*cpp, as_object(type.python));
}

// pybind11 caches a subclass's bound bases by its address and evicts them from a weak reference's callback.
// An entry that is made while the subclass is being collected would stay, for the next class at that address.
void forget_subclass(PyTypeObject *type) {
    if (!*pd::get_internals_pp_manager().get_pp()) return;  // the interpreter is shutting down
    internals().registered_types_py.erase(type);
    auto &overrides = internals().inactive_override_cache;
    for (auto it = overrides.begin(); it != overrides.end();)
        it = it->first == as_object(type) ? overrides.erase(it) : std::next(it);
}

Part part_of(Object *self, const void *info) {
    pd::value_and_holder part = as_instance(self)->get_value_and_holder(as_info(info), false);
    return {as_object(part.inst), part.index, part.type, reinterpret_cast<Slot *>(part.vh)};
}

DeleterSwitch *registry_deleter(const Shared &pointer) {
    return reinterpret_cast<DeleterSwitch *>(py::memory::get_guarded_delete(pointer));
}

void add_patient(Object *nurse, Object *patient) {
    if (as_instance(nurse)->has_patients)
        for (Object *known : internals().patients[nurse])
            if (known == patient) return;
    pd::add_patient(nurse, patient);
}
void clear_patients(Object *nurse) { pd::clear_patients(nurse); }

bool has_custom_translators() {
    auto &all = internals().registered_exception_translators;  // the default one and ours are always there
    return std::next(all.begin(), 2) != all.end() ||
           !pd::get_local_internals().registered_exception_translators.empty();
}
void run_translators() { pd::try_translate_exceptions(); }

const void *foreign_class(const std::type_info &cpp, PyTypeObject *base) {
    const pd::type_info *info = pd::get_type_info(cpp);
    bool is_foreign = info && !PyType_IsSubtype(Py_TYPE(info->type), state->metaclass);
    return is_foreign && info->holder_enum_v == pd::holder_enum_t::smart_holder && PyType_IsSubtype(info->type, base)
               ? info
               : nullptr;
}

void *load_foreign(Object *source, const Class &type) {
    for (pd::value_and_holder &part : pd::values_and_holders(source))
        if (part.value_ptr() && PyType_IsSubtype(part.type->type, type.python) &&
            !PyType_IsSubtype(Py_TYPE(part.type->type), state->metaclass))
            return upcast_foreign(part.value_ptr(), part.type, as_info(type.record->info));
    return nullptr;
}

Object *give_foreign(const void *erased, void *object, bool owned, const Shared *owner) {
    pd::type_info *info = as_info(erased);
    if (Ref existing{pd::find_registered_python_instance(object, info).ptr()}) {
        if (!owned) return existing.release();
        py::trampoline_self_life_support *support = info->get_trampoline_self_life_support(object);
        if (!support || !support->v_h.inst)
            fail(PyExc_ValueError, "C++ handed over an object that already has a wrapper");
        support->v_h.holder<py::smart_holder>().reclaim_disowned(info->get_memory_guarded_delete);
        support->deactivate_life_support();
        return existing.release();
    }
    Ref self(pd::make_new_instance(info->type));
    as_instance(self)->owned = owned || owner;
    as_instance(self)->get_value_and_holder().value_ptr() = object;
    auto holder = py::smart_holder::from_shared_ptr(owner ? *owner : nullptr);
    info->init_instance(as_instance(self), owner ? &holder : nullptr);
    return self.release();
}

Shared share_foreign(const Value &value) {
    auto &holder = held_part(value).holder<py::smart_holder>();
    return as_instance(value.source)->is_alias || holder.vptr_is_using_noop_deleter ? nullptr : holder.vptr;
}

void disown_foreign(const Value &value) {
    pd::value_and_holder part = held_part(value);
    auto &holder = part.holder<py::smart_holder>();
    guarded_delete *deleter = part.type->get_memory_guarded_delete(holder.vptr);
    if (!deleter || !deleter->released_ptr.expired() || holder.is_disowned ||
        !holder.vptr_is_using_std_default_delete || holder.vptr.use_count() != 1)
        fail(PyExc_ValueError, "cannot move this %s: Python is not its only owner", Py_TYPE(value.source)->tp_name);
    deleter->armed_flag = false;
    if (py::trampoline_self_life_support *support = part.type->get_trampoline_self_life_support(part.value_ptr())) {
        holder.is_disowned = true;
        support->activate_life_support(part);
    } else {
        pd::deregister_instance(part.inst, std::exchange(part.value_ptr(), nullptr), part.type);
        holder.vptr.reset();
    }
}

Part *foreign_life_support(Object *self, void *object) {
    pd::value_and_holder part = foreign_part(self, object);
    return reinterpret_cast<Part *>(part.type->get_trampoline_self_life_support(part.value_ptr()));
}

}  // namespace bindsmith
