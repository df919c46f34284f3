// A Wrapper is the record of one C++ object in a Python instance. docs/runtime.md has a table of its transitions.
//
// Invariants, which a build with AddressSanitizer verifies at each change of owner and each step of closing:
//   W1. It has an object exactly when it is open or closing.
//   W2. It has a Disposal exactly when it is owned or disowned, whether open or closing.
//   W3. `control_block` implies a control block, and only `share` or the state `expired` may have one besides.
//   W4. Only a Python subclass with a trampoline is disowned.
//   W5. pybind11's holder says the same as the state.
//   W6. A wrapper with a guard and an object is marked as one that may go stale.
// And check_invariants verifies between calls:
//   W7. The deleter of a `control_block` is armed, unless it is disowned: then the trampoline holds the instance.
//   W8. pybind11's map leads from its object to its instance.
//   W9. An empty wrapper has no edges of its own.
//   W10. Each class counts its owned wrappers.
//   W11. A wrapper that watches its object has its watchpoint at that object.
#pragma once
#include <forward_list>
#include <set>
#include <string>

#include "lifetimes/graph.hpp"
#include "platform/watchpoints.hpp"
#include "pybind11/registry.hpp"

namespace bindsmith {

// Memory that belongs to no bound class, and that a cxx.Address owns.
struct OwnedBlock {
    void *storage;
    void (*destroy)(void *storage);
    Size bytes;
};

// A buffer of memory that is lent to a callback.
struct LoanExport {
    virtual void end_loan() = 0;  // the callback is returning; this takes it off its list
};

// A watchpoint that holds its block until it dies, and whose trip `wrapper` hears of.
struct Sentinel : Watchpoint {
    explicit Sentinel(Wrapper &wrapper) : wrapper(wrapper) {}
    ~Sentinel() { clear(); }
    Wrapper &wrapper;
};

class MemberWatch;

// A place where the object was, and where keepers may still point. See dangling.hpp.
struct FormerPlace : Sentinel {
    using Sentinel::Sentinel;
    ~FormerPlace();

    MemberWatch *members = nullptr;
    bool is_gone = false;  // the object is known to have moved or died, freed or not
    std::string text;      // the start of what was lent there, which is gone once it has been overwritten
};

// Where the copy of a const result came from, with the digests that both had then.
struct Origin {
    Ref view;
    Size its_digest, own_digest;
};

// See field_counts.hpp.
struct CountedPointer;
struct UncheckedCount {
    UncheckedCount(Size offset, const CountedPointer &);
    UncheckedCount(const UncheckedCount &) = delete;
    ~UncheckedCount();

    Size offset;  // of the struct, in the wrapper's object
    const CountedPointer &field;
    const void *start = nullptr;  // of the array that the pointer leads into
    Size count = 0;
};

// What few wrappers need. The runtime lock guards it.
struct Extras {
    Wrapper *sibling = nullptr;  // the next wrapper in an instance of `class Both(A, B)`
    Overrider *overrider = nullptr;
    const char *bypass = nullptr;  // the virtual function that super() is calling
    unsigned long bypass_thread = 0;
    std::vector<void *> base_addresses;  // where it is in pybind11's map, besides at its object
    Guard guard = {};
    unsigned pins = 0;                 // exported buffers and shared_ptrs that need the object to stay
    Size version = 0, known_size = 0;  // a container's own counters
    Shared instance_share;             // held while C++ has only weak_ptrs to the instance
    Object *deleter = nullptr;         // for Disposal::deleter; a link owns it
    OwnedBlock block = {};             // for Disposal::block
    void *unfreed = nullptr;           // the destroyed object's memory, which is freed with the wrapper
    bool is_getting_result = false;    // of a future
    bool has_following_links = false;  // see following.hpp
    std::vector<LoanExport *> loan_exports;
    std::unique_ptr<std::set<const void *>> outside_keepers;  // objects elsewhere, whose links this root holds
    std::forward_list<FormerPlace> former_places;
    std::forward_list<UncheckedCount> unchecked_counts;
    std::unique_ptr<std::unordered_set<LinkKey, LinkKey>> suspects;  // the links that made a keeper doubtful
    std::shared_ptr<Started> thread;                                 // that a call on it has started
    bool was_changed_after_fork = false;                             // see forks.hpp
    Origin origin = {};
    Size copy_count = 0;  // of those that have this wrapper for their origin
    std::string moved_from;  // the bytes that a move left it with

    // Each reference to an element has one, and most are dropped at once.
    static void *operator new(Size size) { return spare ? std::exchange(spare, nullptr) : ::operator new(size); }
    static void operator delete(void *memory) {
        spare || BINDSMITH_SANITIZED ? ::operator delete(memory) : void(spare = memory);
    }
    static inline void *spare;
};

class Wrapper : public Holder, public Node {
public:
    enum class State : unsigned char {
        uninitialized,  // __init__ has not run, or the instance is in a free list
        empty,          // the object is gone, and the wrapper holds nothing
        expired,        // the object is gone, but the wrapper still holds its owners for its dependents
        // Closing: Python may not use the object, which lasts while a keeper, a pin or a call needs it.
        borrowed_closing,
        owned_closing,
        disowned_closing,
        // Open.
        borrowed,  // C++ owns the object
        owned,     // Python owns the object, a share of it or a count
        disowned,  // C++ owns the object of a Python subclass, and the object keeps the instance alive
    };
    // How Python's ownership ends.
    enum class Disposal : unsigned char {
        none,
        in_storage,     // the object is exactly of its class, in memory from allocate_storage
        by_delete,      // `delete`, or the release of an intrusive count
        control_block,  // one of those two, through a shared_ptr whose deleter can be disarmed
        share,          // a shared_ptr that C++ made, whose deleter is its own business
        deleter,        // the callable given to cxx.adopt
        block,
        handle,         // a function of the library, `free_handle`
    };
    struct Released {
        void *object;
        Disposal disposal;
        Shared share;
    };

    Wrapper(ClassRecord &record, Object *self, bool is_tracked) : Node(self, is_tracked), record(&record) {}

    State state() const { return current; }
    Disposal disposal() const { return how; }
    bool is_open() const { return current >= State::borrowed; }
    bool is_owned() const { return current == State::owned || current == State::owned_closing; }
    bool is_disowned() const { return current == State::disowned || current == State::disowned_closing; }
    // Owned or disowned: it lives as long as its object, so it can hold links.
    bool is_root() const { return how != Disposal::none; }
    // The object, if it may be used with no further check; else null.
    [[gnu::always_inline]] void *ready_object(bool changes) const {
        unsigned doubts = traits & (changes ? may_be_gone | readonly | handle : may_be_gone);
        return is_open() && (BINDSMITH_LIKELY(!doubts) || (doubts == watched && is_intact())) ? object() : nullptr;
    }
    // The same for an argument, which its origin may have to stand in for.
    [[gnu::always_inline]] void *ready_argument(bool changes) const {
        unsigned doubts = traits & (changes ? may_be_gone | readonly | handle : may_be_gone | copied);
        return is_open() && (BINDSMITH_LIKELY(!doubts) || (doubts == watched && is_intact())) ? object() : nullptr;
    }
    const char *broken_invariant() const;  // invariants.cpp; null if W1 to W6 hold
    bool has_watchpoint_in_place() const;  // invariants.cpp; W11

    // ---- Transitions. Those that change the owner leave a closing wrapper closing. ----

    // From uninitialized. A pooled wrapper may still be in pybind11's map, at the address of its last object.
    void borrow(void *object);
    void reserve(void *storage);  // stays uninitialized, while an object is constructed there
    void own_reserved() {
        current = State::owned;
        ++stock_of(*record).owned;
    }
    // Back to uninitialized, for a free list. It keeps its address, and whatever storage that is.
    // It must have stopped watching.
    void recycle() {
        if (is_owned()) --stock_of(*record).owned;
        current = State::uninitialized;
        traits = 0;
    }
    Shared recycle_share() { return recycle(), exchange_pointer(nullptr); }  // the same, and the caller drops the share

    // From borrowed to owned.
    void own_new();  // the object was made by `new`, or comes with one count
    void own_in_storage();
    void own_share(Shared);
    void own_holder(Holder::Smart &);  // that a hand-written module made
    void own_with_deleter(Object *deleter);
    void own_block(OwnedBlock);
    void own_handle(void (*free)(void *));

    // These stay owned.
    void complete_ownership();    // takes the count or the control block that the class of a new value needs
    void create_control_block();  // unless it has one, or its Disposal allows none

    void hand_over();  // C++ owns it now: to disowned if it has a trampoline, and else to borrowed
    void abandon();    // C++ is deleting it, whoever owned it: to borrowed, with no life support
    void reclaim();    // from disowned to owned
    // pybind11 is about to do the work of hand_over or reclaim, on a wrapper with a trampoline.
    void follow_pybind11();

    void begin_closing();  // from open
    void expire();         // from open or closing; Python's ownership ends without destroying the object
    Released empty();      // from any state; the caller disposes of the object
    void move_to(void *address);

    // ---- Traits, which are independent of the state ----

    bool is_readonly() const { return traits & readonly; }
    void set_readonly(bool value) { traits = value ? traits | readonly : traits & ~readonly; }
    // Borrowers must hold this wrapper and not only its owners, since it may expire before they do.
    bool is_unskippable() const { return traits & unskippable; }
    void make_unskippable() { traits |= unskippable; }
    bool may_go_stale() const { return traits & guarded; }  // it, or something that it borrows from, has a guard
    void depend_on_guard() { traits |= guarded; }
    Guard *guard() const { return extras && extras->guard.type ? &extras->guard : nullptr; }
    bool is_guarded_by(const Wrapper &container) const { return extras && extras->guard.wrapper == &container; }
    void set_guard(const Guard &);
    void clear_guard();
    bool is_lent() const { return traits & lent; }  // to a callback that has not returned
    void set_lent(bool value) { traits = value ? traits | lent : traits & ~lent; }
    bool has_origin() const { return traits & copied; }
    void note_origin() { traits |= copied; }
    Ref take_origin();  // null if it has none
    bool is_finalized() const { return finalized; }  // by the cycle collector
    void mark_finalized() { finalized = true; }

    // ---- watching.cpp: whether C++ has freed its memory ----

    void watch_object();
    void watch_for_delete();  // of an object that Python owns, and that C++ may point at
    // Of one that Python owns, and that any of a shared library's functions may delete. Using it costs no check, since
    // the call that deletes it ends the wrapper.
    void watch_quietly();
    void watch_target();      // of a view, iterator or handle: what its first word points at
    void watch_array(const void *data) { watch(data, Watching::memory); }  // of a token
    void stop_watching();
    void watch_members();   // members.hpp: the blocks that they own
    void watch_pointers();  // the same for what a value's raw pointers point at
    void stop_watching_members() {
        if (BINDSMITH_UNLIKELY(members)) end_member_watch();
    }
    MemberWatch *member_watch() const { return members; }
    bool was_freed() const { return watchpoint.is_tripped(); }
    bool is_watched() const { return traits & watched; }
    bool watches_object() const { return (traits & (watched | handle)) == watched; }
    bool watches_target() const { return traits & handle; }
    bool has_lost_memory();
    bool was_deleted() const { return is_owned() && (watches_object() ? !is_intact() : !watches_target() && was_freed()); }
    // It may be gone although its own watchpoint has not tripped, so each use must ask its owners.
    bool asks_owners() const { return traits & asking; }
    void ask_owners() { traits |= asking; }
    bool must_be_asked_by(const Wrapper &borrower) const {
        if (BINDSMITH_LIKELY(!(traits & (watched | asking)))) return false;
        return traits & asking || (watches_object() && (borrower.is_root() || watching == Watching::polymorphic));
    }
    bool needs_checking() const { return traits & (guarded | asking) || (traits & watched && !is_intact()); }
    static Wrapper *with_watchpoint(Watchpoint &);  // null if it is no wrapper's

    // ---- dangling.cpp: whether it points at what is gone ----

    bool is_doubtful() const { return traits & doubtful; }
    void doubt();  // and so do its borrowers
    void trust() { traits &= ~doubtful; }
    void note_destroyed();  // it is about to expire, and not merely as a precaution
    void note_keeper(const Edge &link);
    bool has_had_keeper() const { return was_linked_here; }
    // Between the free and Python's noticing it. That keeper may have been the one to delete the object.
    void note_end_of_link() { lost_keeper_when_freed |= was_freed(); }
    bool may_have_lost_its_deleter() const { return lost_keeper_when_freed; }

    Class &type() const { return *record->type; }
    bool contains(const void *address) const { return offset_in(object(), address) < type().size; }
    Wrapper *sibling() const { return extras ? extras->sibling : nullptr; }
    Overrider *overrider() const { return extras ? extras->overrider : nullptr; }
    bool is_pinned() const { return extras && extras->pins; }
    Extras &need_extras();
    void register_bases();  // in pybind11's map, if an object can be looked for at their addresses

private:
    enum Traits : unsigned short {
        readonly = 1,
        guarded = 2,
        unskippable = 4,
        watched = 8,
        handle = 16,
        asking = 32,
        lent = 64,
        doubtful = 128,
        copied = 256,
        may_be_gone = guarded | watched | asking | doubtful,
    };
    // A library's own pool frees nothing, but destroying a polymorphic object changes its first word.
    enum class Watching : unsigned char { memory, polymorphic, target };

    void watch(const void *address, Watching);
    const void *read_first_word() const {
        const void *word;
        return std::memcpy(&word, object(), sizeof word), word;
    }
    bool is_intact() const {
        return !watchpoint.is_tripped() && (watching == Watching::memory || read_first_word() == first_word);
    }

    void enter(State, Disposal);
    void change_owner(State open, Disposal);
    void become_owned(Disposal);
    void tell_pybind11(State, Disposal);
    void disarm();
    void end_member_watch();
    void leave_place(bool is_gone);  // dangling.cpp

    State current = State::uninitialized;
    Disposal how = Disposal::none;
    unsigned short traits = 0;
    bool finalized = false;
    Watching watching = Watching::memory;
    bool is_destroyed = false, was_linked_here = false, lost_keeper_when_freed = false;
    const void *first_word = nullptr;
    MemberWatch *members = nullptr;
    Watchpoint watchpoint;

public:
    ClassRecord *const record;
    Extras *extras = nullptr;
    void (*free_handle)(void *) = nullptr;
    Group group;  // only that of an instance's first wrapper is used
};

inline Wrapper &as_wrapper(Holder &holder) { return static_cast<Wrapper &>(holder); }
inline bool is_instance(Object *object) { return PyType_IsSubtype(Py_TYPE(object), globals->instance_base); }

// The first wrapper of any Python object; null unless it is an initialised instance of a class of this layout.
Wrapper *wrapper_of_any_metaclass(Object *);
BINDSMITH_INLINE_IF_HOT Wrapper *wrapper_of(Object *object) {
    PyTypeObject *metaclass = Py_TYPE(Py_TYPE(object));
    if (metaclass == globals->metaclass) return static_cast<Wrapper *>(instance_of(object).main_holder());
    return BINDSMITH_LIKELY(metaclass == &PyType_Type) ? nullptr : wrapper_of_any_metaclass(object);
}
// Of an instance of exactly a bound class. It may be uninitialized, and is then all zeros.
inline Wrapper &only_wrapper(Object *object) { return as_wrapper(*instance_of(object).first_holder()); }
Wrapper *wrapper_holding(const Value &);  // of an argument; null if it is of a hand-written class

// Instances that have no main wrapper yet, or any more, are alone.
inline Group &group_of(Wrapper &wrapper) {
    Holder *main = instance_of(wrapper.self).main_holder();
    return main ? as_wrapper(*main).group : wrapper.group;
}
constexpr unsigned shares_with_copies = Class::copies_may_share | Class::copies_share;  // so they form a group
void join_groups(Object *, Object *);  // claims.cpp; unless one is no instance
[[gnu::always_inline]] inline void await_turn(Wrapper &wrapper) {
    if (takes_turns(*wrapper.record->library)) await_turn(group_of(wrapper));
}
// Any object, or null. An iterator waits before it reads its own state, which another thread may change meanwhile.
void await_turn_of_any(Object *);
[[gnu::always_inline]] inline void await_turn_of(Object *object) {
    if (!has_every_turn()) await_turn_of_any(object);
}
unsigned calls_using(const Node &);  // claims.cpp; all that are in progress, for a node on its own

inline bool is_doubtful(Object *object) {
    Wrapper *wrapper = wrapper_of(object);
    return wrapper && wrapper->is_doubtful();
}
inline bool is_readonly(Object *object) {
    Wrapper *wrapper = wrapper_of(object);
    return wrapper && wrapper->is_readonly();
}

void add_to_scope(Wrapper &);  // scopes.cpp
Ref make_scope_type();
// invariants.cpp. Raises AssertionError unless all hold: for the listed objects and what they keep alive or, given
// None, for every wrapper that has an object.
Object *check_invariants(Object *, Object *list);

}  // namespace bindsmith
