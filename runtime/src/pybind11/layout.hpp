// Mirrors of the private structures of pybind11 that hot paths touch, so that only this folder includes its headers.
// registry.cpp checks that they match.
#pragma once
#include <functional>
#include <memory>

#include "python/globals.hpp"

namespace bindsmith {

// The address of one C++ object, followed by its pybind11::smart_holder. It is the start of every Wrapper.
class Holder {
public:
    struct Flags {
        bool is_borrowed : 1;
        bool can_disown : 1;
        bool is_external : 1;
        bool is_populated : 1;
        bool is_disowned : 1;
    };
    struct Smart {
        const std::type_info *deleter_type;
        Shared pointer;
        Flags flags;
    };

    void *object() const { return value; }
    const Shared &pointer() const { return smart.pointer; }  // has no control block until someone needs one
    bool can_disown() const { return smart.flags.can_disown; }

protected:
    [[gnu::always_inline]] void point_at(void *object) {
        value = object;
        if (!smart.pointer.use_count()) smart.pointer = Shared(Shared(), object);
    }
    Shared exchange_pointer(Shared pointer) { return std::exchange(smart.pointer, std::move(pointer)); }
    void take_smart_holder(Smart &given) { smart = std::move(given); }
    Flags holder_flags() const { return smart.flags; }
    void set_holder_flags(Flags flags) { smart.flags = flags; }

private:
    friend struct LayoutChecks;
    void *value = nullptr;
    Smart smart = {};
};

// pybind11::detail::value_and_holder: one of the holders of an instance.
struct ValueAndHolder {
    Object *self;
    Size index;
    const void *info;
    Holder *holder;
};
// A trampoline's pybind11::trampoline_self_life_support. It holds a reference to `self` while C++ owns the object.
inline ValueAndHolder &life_support_of(Overrider &overrider) {
    return *reinterpret_cast<ValueAndHolder *>(overrider.life_support);
}

// pybind11::detail::instance, in the layout that keeps the holders out of line: one for each bound base.
class Instance {
public:
    // For an instance that the runtime has allocated itself. A pooled one shares its allocation with the holder.
    void lay_out(Holder *only_holder, unsigned char *status_byte) {
        holders = reinterpret_cast<char *>(only_holder);
        status = status_byte;
        owned = true;
    }
    void lay_out_pooled(Holder *only_holder) {
        static unsigned char constant_status = holder_constructed;
        std::memset(&holders, 0, sizeof *this - sizeof ob_base);
        holders = reinterpret_cast<char *>(only_holder);
        status = &constant_status;
        pooled = true;
        main_offset = 1;
    }
    bool is_pooled() const { return pooled; }

    // The memory of the holders, which is zero until they are constructed.
    Holder *first_holder() const { return reinterpret_cast<Holder *>(holders); }
    bool has_one_holder(Size size) const { return reinterpret_cast<char *>(status) == holders + size; }
    bool is_constructed(Size index) const { return status[index] & holder_constructed; }
    void mark_constructed(const ValueAndHolder &place) {
        status[place.index] |= holder_constructed;
        if (!main_offset) main_offset = reinterpret_cast<char *>(place.holder) - holders + 1;
    }
    // The holder that the runtime constructed first; null if there is none, or they are being destroyed.
    [[gnu::always_inline]] Holder *main_holder() const {
        if (!main_offset) return nullptr;
        return &reinterpret_cast<Holder &>(holders[Size{main_offset} - 1]);
    }
    void forget_main_holder() { main_offset = 0; }

    bool was_given_ownership() const { return owned; }  // by the hand-written module that made it
    bool has_weak_references() const { return weak_references; }
    bool has_patients() const { return patients; }  // what pybind11's keep_alive holds for it
    // pybind11 asks for the deleter of an alias before sharing its object, and expects life support before taking it.
    bool is_alias() const { return alias; }
    void set_alias(bool is_alias) { alias = is_alias; }

private:
    friend struct LayoutChecks;
    static constexpr unsigned char holder_constructed = 1;

    PyObject_HEAD char *holders;
    unsigned char *status;
    void *unused;  // stays null: modules of bindsmith 0.1 take any instance with a pointer here for their own
    Object *weak_references;
    bool owned : 1, simple_layout : 1, simple_holder_constructed : 1, simple_registered : 1, patients : 1, alias : 1;
    // The rest is padding to pybind11, which leaves it zero.
    alignas(2) bool pooled;
    unsigned main_offset;  // from `holders`, plus one
};
inline Instance &instance_of(Object *object) { return *reinterpret_cast<Instance *>(object); }

// pybind11::memory::guarded_delete, through which any module can stop a shared_ptr from deleting its object.
class DeleterSwitch {
public:
    void arm(bool deletes) { armed = deletes; }
    bool is_armed() const { return armed; }

    std::weak_ptr<void> instance_share;  // the shared_ptr that owns the Python instance, while C++ has one

private:
    friend struct LayoutChecks;
    using Function = std::function<void(void *)>;
    alignas(Function) unsigned char unused[sizeof(Function)] = {};
    void *unused_pointer = nullptr;
    bool uses_function = false, armed = false;
};

}  // namespace bindsmith
