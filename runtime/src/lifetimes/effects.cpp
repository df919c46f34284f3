#include "lifetimes/effects.hpp"

#include <set>

#include "bindsmith/containers.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"
#include "lifetimes/handles.hpp"
#include "lifetimes/listing.hpp"
#include "lifetimes/members.hpp"
#include "lifetimes/sharing.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
namespace {

// What text, a buffer or an array lies in.
ArrayMemory memory_of(const Value &value) {
    ArrayMemory memory{value.source, PyUnicode_Check(value.source) || PyBytes_Check(value.source) ? value.size : 0};
    if (PyMemoryView_Check(value.source)) memory.bytes = PyMemoryView_GET_BUFFER(value.source)->len;
    else inspect_array(value, memory);
    while (PyMemoryView_Check(memory.owner) && PyMemoryView_GET_BASE(memory.owner))
        memory.owner = PyMemoryView_GET_BASE(memory.owner);
    return memory;
}

// C++ may have more than the latest, as in a table of names. The search for pointers tells.
[[gnu::noinline]] void keep_earlier_text(Object *keeper, Object *text) {
    Py_ssize_t size = PyBytes_Check(text) ? PyBytes_GET_SIZE(text) : 0;
    const char *data = PyBytes_Check(text) ? PyBytes_AS_STRING(text)
                       : PyUnicode_Check(text) ? PyUnicode_AsUTF8AndSize(text, &size) : nullptr;
    if (data) link_presumed(keeper, {{.pointer = const_cast<char *>(data)}, Size(size), text}, Basis::guess);
}

// True once for each object. Only the call that made a shared object can have given it pointers to keep.
[[gnu::cold]] bool is_first_sight_of(const Shared &share) {
    static auto &seen = *new std::set<std::weak_ptr<void>, std::owner_less<>>;
    static Size after_sweep = 0;
    if (seen.size() > 2 * after_sweep) {
        for (auto each = seen.begin(); each != seen.end();) each = each->expired() ? seen.erase(each) : std::next(each);
        after_sweep = seen.size();
    }
    return seen.emplace(share).second;
}

void require_sole_owner(const Wrapper &wrapper, const char *action) {
    const Shared &pointer = wrapper.pointer();
    const char *reason = nullptr;
    if (!wrapper.is_owned()) reason = "Python does not own it";
    else if (wrapper.disposal() == Wrapper::Disposal::share || pointer.use_count() > 1) reason = "it is shared";
    else if (!wrapper.can_disown()) reason = "it has a deleter of its own";
    else if (pointer.use_count() && !deleter_of(pointer)->instance_share.expired()) reason = "it is shared";
    if (reason) fail(PyExc_ValueError, "cannot %s this %s: %s", action, Py_TYPE(wrapper.self)->tp_name, reason);
}

// Whether the object is a member of one that the wrapper borrows from, or an element of its array.
bool lies_in_owner(const Wrapper &part, const Wrapper &wrapper) {
    if (const Guard *guard = wrapper.guard()) {
        const Container &table = *guard->type->container;
        Span span = table.flags & Container::contiguous ? table.span(guard->container) : Span{};
        if (span.size && offset_in(span.data, part.object()) < span.size * table.elements[0]->size) return true;
    }
    for (const Edge &edge : wrapper.owners()) {
        const Wrapper *owner = wrapper_of(edge.target());
        if (!owner || !owner->object()) continue;
        bool is_the_same = owner->object() == part.object() &&
                           (find_ancestor(*part.record, owner->record) || find_ancestor(*owner->record, part.record));
        if ((owner->contains(part.object()) && !is_the_same) || lies_in_owner(part, *owner)) return true;
    }
    return false;
}

// What a rule says is destroyed may be so in place, and is not marked as one that may be deleted.
void require_deletable(const Wrapper &wrapper, unsigned flags) {
    bool is_taken = flags & Parameter::handed_over;
    if (wrapper.is_root() || !(is_taken || flags & Parameter::may_be_deleted)) return;
    if (!(wrapper.type().flags & Class::own_allocation) && lies_in_owner(wrapper, wrapper))
        fail(PyExc_ValueError,
             "C++ would delete this %s, which lies in another object: pass a copy; if it would not, give the rule `%s: "
             "[]`",
             Py_TYPE(wrapper.self)->tp_name, is_taken ? "takes" : "destroys");
}

void require_no_dependents(Wrapper &wrapper) {
    drop_idle_dependents(wrapper);
    if (wrapper.dependents() || wrapper.is_pinned())
        fail(PyExc_ValueError, "cannot move this %s to C++: other objects point into it",
             Py_TYPE(wrapper.self)->tp_name);
}

// A borrowed keeper may die long before its object, so its roots borrow in its place.
[[gnu::cold]] void make_dependent(Object *keeper, Object *needed) {
    if (!wrapper_of(needed)) return;
    for_each_root(keeper, [&](Object *root) {
        Wrapper *wrapper = wrapper_of(root);
        if (!wrapper || borrows_from(needed, *wrapper)) return;
        graph->add_owner(*wrapper, needed);
        wrapper->ask_owners();
    });
}

[[gnu::cold]] bool has_root_of(const Wrapper &child, Object *keeper) {
    bool found = false;
    for_each_root(keeper, [&](Object *root) {
        if (Wrapper *owner = wrapper_of(root)) found |= borrows_from(child.self, *owner);
    });
    return found;
}

// C++ owns the object now, somewhere under `keeper`.
[[gnu::cold]] void reparent(Wrapper &wrapper, Object *keeper) {
    if (wrapper.is_root() || (keeper && borrows_from(keeper, wrapper))) return;
    if (wrapper.owners() && !(wrapper.type().flags & Class::holds_pointers)) {
        inherit_links(wrapper, wrapper.self, wrapper.object(), false);
        graph->drop_owners(wrapper);
    }
    move_links(wrapper, keeper);
    if (keeper && wrapper.object()) borrow_from(wrapper, keeper);
}

}  // namespace

Effects::Effects(const Overload &overload, const Value *arguments) : overload(overload), arguments(arguments) {
    for (unsigned i = 0; i <= overload.arity && !keeper.source; ++i) {
        const Parameter &parameter = overload.parameters[i];
        bool is_keeper = i ? parameter.flags & Parameter::keeper : parameter.type != nullptr;
        if (!is_keeper || !arguments[i].pointer) continue;
        keeper = arguments[i];
        keeper.size = parameter.type->kind == Kind::object ? static_cast<const Class *>(parameter.type)->size : 0;
    }
}

[[gnu::always_inline]] inline Wrapper *Effects::argument(unsigned index, unsigned wanted_flags) const {
    const Parameter &parameter = overload.parameters[index];
    bool is_passed = parameter.flags & wanted_flags && parameter.type && arguments[index].source;
    return is_passed ? wrapper_holding(arguments[index]) : nullptr;
}

[[gnu::cold]] void Effects::give_up_arguments() const {
    for (unsigned i = 0; i <= overload.arity; ++i) {
        Wrapper *wrapper = argument(i, taking_flags);
        if (!wrapper) continue;
        if (overload.parameters[i].flags & Parameter::destroyed && Graph::Dependents(*wrapper).are_pinned())
            fail(PyExc_BufferError, "cannot destroy this %s while its memory is in use",
                 Py_TYPE(wrapper->self)->tp_name);
        require_deletable(*wrapper, overload.parameters[i].flags);
        settle_instance_shares();
        bool is_adopted = wrapper->disposal() == Wrapper::Disposal::deleter || is_owned_handle(*wrapper);
        if (wrapper->is_owned() && !is_adopted && !wrapper->type().lifecycle.retain)
            require_sole_owner(*wrapper, "give up");
    }
    for (unsigned i = 0; i <= overload.arity; ++i) {
        Wrapper *wrapper = argument(i, taking_flags);
        if (!wrapper || !wrapper->is_owned()) continue;
        if (auto retain = wrapper->type().lifecycle.retain) retain(wrapper->object());  // the count that C++ takes
        else wrapper->hand_over();
    }
}

bool Effects::keeper_points_at(Object *target) const {
    Wrapper *own = keeper.source ? wrapper_of(keeper.source) : nullptr, *other = wrapper_of(target);
    return own && own->object() && other && other->object() &&
           any_word_points_into(keeper.pointer, keeper.size, *other);
}

// Each call wraps a buffer anew, so its address tells whether it is kept already.
void Effects::keep_besides(Object *other, unsigned index, Basis basis) const {
    const Value &value = arguments[index];
    unsigned flags = value.source == Py_None || wrapper_of(value.source) ? 0 : overload.parameters[index].flags;
    if (flags & Parameter::presumed) link_presumed(other, value, basis);
    else link(other, value.source, value.pointer, flags & Parameter::buffer ? buffer_link : 0, basis);
}

void link_presumed(Object *keeper, const Value &value, Basis basis) {
    link(keeper, value.source, disguised(value.pointer), presumed_link, basis);
    if (std::exchange(graph->streaming.has_grown, false))
        note_streamed(PyCallable_Check(value.source) ? bytes_per_closure : memory_of(value).bytes);
}

bool Effects::keeper_points_into(unsigned index) const {
    const Value &value = arguments[index];
    const void *start = value.source == Py_None ? nullptr : value.pointer;
    Size bytes = memory_of(value).bytes;
    bool found = false;
    for_each_word(keeper.pointer, keeper.size, [&](const void *word) { found |= offset_in(start, word) <= bytes; });
    return found;
}

void Effects::keep(unsigned index, bool succeeded) const {
    const Parameter &parameter = overload.parameters[index];
    if (parameter.flags & Parameter::kept_latest && !(parameter.link && keeper_points_into(index)))
        return keep_latest(keeper, index, succeeded);
    // After a failure the old pointer may still be in place, so the new link does not replace it.
    unsigned number = succeeded ? parameter.link : 0;
    // The call may only have used its argument, and left the field as it was.
    Object *source = arguments[index].source;
    Object *former = number ? linked(keeper.source, keeper.pointer, number) : nullptr;
    bool is_seen = number && keeper_points_at(source);
    if (former && former != source && keeper_points_at(former)) {
        if (is_seen) link(keeper.source, former);
        else if (wrapper_of(source) || source == Py_None) return;
        else number = 0;
    } else if (former && keeper.source && !wrapper_of(former) && !is_seen) {
        if (!keeper_points_into(index)) number = 0;
    }
    if (!number) return keep_besides(keeper.source, index);
    link(keeper.source, source, keeper.pointer, number, is_seen ? Basis::seen : Basis::firm);
}

// The overload's address numbers the link. A call that failed has a number of its own.
void Effects::keep_latest(const Value &other, unsigned index, bool succeeded) const {
    Size slot = (reinterpret_cast<Size>(&overload) / sizeof overload * (max_arity + 1) + index) * 2 + succeeded;
    unsigned number = first_latest_link + slot % (listed_link - first_latest_link);
    Object *latest = memory_of(arguments[index]).owner;
    if (overload.parameters[index].flags & Parameter::presumed) {
        Object *former = linked(other.source, other.pointer, number);
        if (former == latest) return;
        if (former) keep_earlier_text(other.source, former);
    }
    link(other.source, latest, other.pointer, number, Basis::guess);
}

// As after `parent->item = item`. Which object that was is not known, so it is each that could hold a pointer.
[[gnu::cold]] void Effects::keep_beyond(unsigned index) const {
    constexpr Size most_followed = 32;
    const Type *type = overload.parameters[index].type;
    std::vector<Wrapper *> reached;
    auto reach = [&](Object *object) {
        Wrapper *wrapper = wrapper_of(object);
        bool may_hold = wrapper && wrapper->type().flags & (Class::holds_pointers | Class::hides_state);
        if (may_hold && wrapper->object() && std::find(reached.begin(), reached.end(), wrapper) == reached.end())
            reached.push_back(wrapper);
        return static_cast<Object *>(nullptr);
    };
    // Earlier arguments are left out unless a field leads to them, or each would keep all that came after it.
    auto is_earlier = [&](Object *object) { return type && type->python && PyObject_TypeCheck(object, type->python); };
    if (Wrapper *own = keeper.source ? wrapper_of(keeper.source) : nullptr) reached.push_back(own);
    for (Size next = 0; next < std::min(reached.size(), most_followed); ++next) {
        Wrapper &from = *reached[next];
        if (next && is_earlier(from.self)) continue;
        for_each_word(from.object(), from.object() ? from.type().size : 0,
                      [&](const void *word) { find_instance(word, reach); });
        for (const Edge &edge : from.owners()) reach(edge.target());
        if (from.links() && (from.link_count() <= most_followed || reached.size() == 1))
            for (auto &[key, edge] : *from.links())
                if (!is_earlier(edge.target())) reach(edge.target());
    }
    std::vector<Ref> keepers;  // held, since a link that is replaced may run code
    for (Size i = 1; i < reached.size(); ++i) keepers.emplace_back(Py_NewRef(reached[i]->self));
    for (Object *other : keepers) keep_besides(other, index, Basis::likely);
}

// A keeper may point at a block that its target owns, such as a string's, which goes when the target changes.
void Effects::watch_keeper(Object *target) const {
    Wrapper *own = keeper.source ? wrapper_of(keeper.source) : nullptr, *kept = wrapper_of(target);
    if (!own || !own->is_owned() || !kept || !kept->object()) return;
    if (!has_owning_members(kept->type()) && !kept->record->container) return;
    bool shares_a_block = false;
    for (const PointingMember *member = own->type().pointing; member && member->kind; ++member)
        if (auto *block = member->owns() ? nullptr : target_of(own->object(), *member); block && block != kept->object())
            for_each_word(kept->object(), kept->type().size, [&](const void *word) { shares_a_block |= word == block; });
    if (shares_a_block) own->watch_pointers();
}

void Effects::link_all(Object *other, unsigned kept_flag, unsigned links_flag) const {
    for (unsigned i = 0; i <= overload.arity; ++i) {
        Object *source = arguments[i].source;
        if (!source || source == other) continue;
        unsigned flags = overload.parameters[i].flags;
        bool is_guess = kept_flag == Parameter::kept_by_others && flags & Parameter::guessed_for_others;
        Basis basis = is_guess ? Basis::guess : Basis::firm;
        if (flags & kept_flag) keep_besides(other, i, basis);
        if (flags & links_flag) share_links(other, source, basis);
    }
}

// Links to the keeper could not outlast the wrapper, since the other share is probably the keeper's.
[[gnu::cold]] void Effects::link_shared_result(Wrapper &made) const {
    bool is_counted = made.type().lifecycle.retain, is_new = !is_counted && is_first_sight_of(made.pointer());
    for (unsigned i = 0; i <= overload.arity; ++i) {
        Object *source = arguments[i].source;
        unsigned flags = source && source != made.self ? overload.parameters[i].flags : 0;
        if (is_new && flags & Parameter::links_to_result && source != keeper.source) share_links(made.self, source);
        if (!(flags & (Parameter::kept_by_result | Parameter::lends_to_share))) continue;
        if (is_counted && Py_TYPE(source) == Py_TYPE(made.self)) continue;  // `a = f(a)` would keep every value
        link(made.self, source);
        if (!is_new || source == keeper.source) graph->mark_shared_back(made, source);
    }
}

void Effects::link_result(Object *result) const {
    Size count = PyTuple_CheckExact(result) ? PyTuple_GET_SIZE(result) : 0;
    if (count) result = PyTuple_GET_ITEM(result, 0);
    if (!PyList_CheckExact(result)) return link_product(result);
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(result); ++i) link_product(PyList_GET_ITEM(result, i));
}

void Effects::link_product(Object *product) const {
    Wrapper *made = wrapper_of(product);
    // One that Python knew already is no product of this call.
    if (!made || !made->is_root() || Py_REFCNT(made->self) > 1 || made->overrider()) return;
    if (is_shared_with_cpp(*made)) link_shared_result(*made);
    else link_all(made->self, Parameter::kept_by_result, Parameter::links_to_result);
}

// As by `remove(child)`. Nothing can point at it now, and the keeper has all along kept what it pointed at.
[[gnu::always_inline]] inline bool Effects::is_freed_child(unsigned index) const {
    Wrapper *child = index && keeper.source ? wrapper_of(arguments[index].source) : nullptr;
    return child && BINDSMITH_UNLIKELY(child->was_freed()) && !child->is_root() && child->watches_object() &&
           has_root_of(*child, keeper.source);
}

void Effects::apply(bool succeeded, Wrapper *made) {
    if (made && !keeper.source) keeper = {{.pointer = made->object()}, made->type().size, made->self};
    unsigned of_any = 0;
    for (unsigned i = 0; i <= overload.arity; ++i) {
        const Parameter &parameter = overload.parameters[i];
        of_any |= parameter.flags;
        if (Wrapper *taken = argument(i, Parameter::handed_over)) reparent(*taken, i ? keeper.source : nullptr);
        Object *source = arguments[i].source;
        if (!i || !source || is_freed_child(i)) continue;
        bool is_kept = parameter.flags & Parameter::kept;
        bool is_guess = parameter.flags & Parameter::kept_latest;
        bool is_linked = is_kept && !is_guess &&
                         (parameter.link ? link_from_element(keeper.source, source)
                                         : link_listed(keeper.source, *parameter.type, source));
        if (is_kept && !is_linked) keep(i, succeeded);
        if (is_kept) watch_keeper(source);
        if (parameter.flags & Parameter::needed && keeper.source) make_dependent(keeper.source, source);
        // What is stored by its address holds its own links.
        if (parameter.flags & Parameter::shares_links && !(is_kept && keeper_points_at(source)))
            share_links(keeper.source, source);
    }
    constexpr unsigned others = Parameter::kept_for_good | Parameter::kept_by_exception | Parameter::kept_beyond |
                                Parameter::other_keeper | Parameter::keeps_new_object | Parameter::destroyed;
    if (of_any & others) apply_to_others(succeeded, made);
}

[[gnu::noinline]] void Effects::apply_to_others(bool succeeded, Wrapper *made) const {
    for (unsigned i = 0; i <= overload.arity; ++i) {
        unsigned flags = arguments[i].source && !is_freed_child(i) ? overload.parameters[i].flags : 0;
        if (flags & Parameter::kept_for_good) keep_besides(nullptr, i);
        if (flags & Parameter::kept_by_exception && !succeeded)
            thrown_arguments.emplace_back(Py_NewRef(arguments[i].source));
        if (flags & Parameter::kept_beyond) keep_beyond(i);
        if (flags & Parameter::other_keeper && arguments[i].source != Py_None) {
            link_all(arguments[i].source, Parameter::kept_by_others, Parameter::links_to_others);
            if (Wrapper *other = flags & Parameter::kept ? wrapper_of(arguments[i].source) : nullptr)
                graph->mark_shared_back(*other, keeper.source);
            for (unsigned kept = 1; kept <= overload.arity; ++kept)
                if (overload.parameters[kept].flags & Parameter::latest_by_others && arguments[kept].source)
                    keep_latest(arguments[i], kept, succeeded);
        }
        if (flags & Parameter::keeps_new_object && made && arguments[i].source != Py_None)
            link(arguments[i].source, made->self);
    }
    // A constructor has no receiver, and the flags of that row are the new object's.
    if (made && !overload.parameters->type && overload.parameters->flags & Parameter::kept_for_good)
        link(nullptr, made->self);
    for (unsigned i = 0; succeeded && i <= overload.arity; ++i)
        if (Wrapper *destroyed = argument(i, Parameter::destroyed)) mark_destroyed(*destroyed, keeper.source);
}

// ---- unique_ptr ----

static void hand_over(Value &value, Wrapper &wrapper) {
    wrapper.hand_over();
    graph->note_transfer(value, wrapper, wrapper.is_disowned() ? Graph::Passing::with_instance : Graph::Passing::moved);
    if (!wrapper.is_disowned()) tear_down(wrapper);
}

void *move_to_cpp(Value &value, Class &type) {
    if (!value.pointer) return nullptr;
    Wrapper *wrapper = wrapper_holding(value);
    if ((!wrapper || wrapper->record != type.record) && !(type.flags & Class::virtual_destructor))
        fail(PyExc_ValueError, "cannot move this %s to C++ as a %s, whose destructor is not virtual",
             Py_TYPE(value.source)->tp_name, type.name);
    if (!wrapper) return disown_foreign(value), value.pointer;
    require_usable(*wrapper);
    settle_instance_shares();  // gives up the share that lets shared_from_this() work during a call
    require_sole_owner(*wrapper, "move");
    require_no_dependents(*wrapper);
    return hand_over(value, *wrapper), value.pointer;
}

[[gnu::cold]] Shared move_share_to_cpp(Value &value, Wrapper &wrapper) {
    if (wrapper.pointer().use_count() > 1)
        fail(PyExc_ValueError, "cannot move this %s: it is shared", Py_TYPE(value.source)->tp_name);
    require_no_dependents(wrapper);
    Shared share = wrapper.pointer();
    return hand_over(value, wrapper), share;
}

[[gnu::cold]] ValueAndHolder *on_life_support_wanted(void *object) {
    RuntimeLock lock;
    Object *self = find_instance(object, [](Object *candidate) {
        Wrapper *wrapper = wrapper_of(candidate);
        return (wrapper ? wrapper->is_root() : instance_of(candidate).is_alias()) ? candidate : nullptr;
    });
    if (!self) return nullptr;
    Wrapper *wrapper = wrapper_holding({{.pointer = object}, 0, self});
    if (!wrapper) return foreign_life_support(self, object);
    if (!wrapper->is_disowned()) require_no_dependents(*wrapper);
    if (Overrider *overrider = wrapper->overrider()) {
        wrapper->follow_pybind11();
        return &life_support_of(*overrider);
    }
    graph->orphan(*wrapper, wrapper->object());
    wrapper->expire();
    return dummy_life_support();
}

}  // namespace bindsmith
