// Connects wrappers with the turns that threads take: which objects a call uses, and which go together.
#include "lifetimes/borrowing.hpp"

namespace bindsmith {
namespace {

// The runtime's own holders are a converted container's storage, pointers and iterators.
bool is_holder(Object *object) {
    const char *name = Py_TYPE(object)->tp_name;
    return name[0] == 'c' && !std::strncmp(name, "cxx.", std::strlen("cxx.")) && Py_TYPE(object)->tp_traverse;
}

struct ClaimFinder {
    static constexpr unsigned deepest = 6;
    Claims &claims;
    unsigned depth;

    static int visit(Object *object, void *erased) {
        auto &[claims, depth] = *static_cast<ClaimFinder *>(erased);
        if (Wrapper *wrapper = wrapper_of(object)) {
            Group *group = &wrapper->group;
            claims.objects.push_back(group);  // that of an lvalue is inlined
            if (wrapper->overrider()) claims.callable = object;
        } else if (PyTuple_Check(object) || is_holder(object)) {
            ClaimFinder inner{claims, depth + 1};
            if (depth < deepest) Py_TYPE(object)->tp_traverse(object, visit, &inner);
        } else if (Py_TYPE(object)->tp_call && !PyType_Check(object)) {
            claims.callable = object;
        }
        return 0;
    }
};

}  // namespace

void Claims::add(Object *argument) {
    if (!PyType_IS_GC(Py_TYPE(argument)) && !Py_TYPE(argument)->tp_call && Py_IS_TYPE(Py_TYPE(argument), &PyType_Type))
        return;
    ClaimFinder finder{*this, 0};
    ClaimFinder::visit(argument, &finder);
}

void Claims::add(const Value *values, Size count, const Overload *overload) {
    for (Size i = 0; i < count; ++i)
        if (Object *source = values[i].source) add(source);
    if (overload && !overload->makes && objects.empty()) function = overload;
    awaits_callers = overload && overload->flags & Overload::awaits_callers;
    is_loop = overload && overload->flags & Overload::is_loop;
    is_unknown = !globals->has_groups;
}

void require_all_usable(Object *argument, Loaded loaded, unsigned depth) {
    if (Wrapper *wrapper = wrapper_of(argument)) return require_still_usable(*wrapper, loaded);
    bool is_collection = PyTuple_Check(argument) || PyList_Check(argument) || PyDict_Check(argument) ||
                         PyAnySet_Check(argument) || is_holder(argument);
    if (!is_collection || depth == ClaimFinder::deepest) return;
    std::vector<Ref> parts;  // held, since asking one may run code
    auto gather = [](Object *part, void *all) {
        return static_cast<std::vector<Ref> *>(all)->emplace_back(Py_NewRef(part)), 0;
    };
    ObjectLock{argument}, Py_TYPE(argument)->tp_traverse(argument, gather, &parts);
    for (Object *part : parts) require_all_usable(part, loaded, depth + 1);
}

void join_groups(Object *one, Object *other) {
    Wrapper *first = one ? wrapper_of(one) : nullptr, *second = other ? wrapper_of(other) : nullptr;
    if (first && second) first->group.join(second->group);
}

void await_turn_of_any(Object *object) {
    Wrapper *wrapper = object ? wrapper_of(object) : nullptr;
    Thread &own = this_thread();
    if (!wrapper || (is_free_threaded ? is_at_home(wrapper->group, own) : is_alone(own))) return;
    Ref held(Py_NewRef(object));
    await_turn(wrapper->group);
}

unsigned calls_using(const Node &node) {
    return node.self ? calls_using(group_of(static_cast<Wrapper &>(const_cast<Node &>(node)))) : calls_in_progress();
}

}  // namespace bindsmith
