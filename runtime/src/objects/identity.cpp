#include "objects/identity.hpp"

#include "lifetimes/borrowing.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
namespace {

Found descend(ClassRecord &record, void *object, const std::type_info &actual) {
    Found best{&record, object};
    for (const Descendant &child : record.children) {
        void *derived = child.step->down ? child.step->down(object) : nullptr;
        if (!derived || child.step->up(derived) != object) continue;
        Found found = descend(*child.record, derived, actual);
        if (*found.record->type->cpp == actual) return found;
        if (found.record->ancestors.size() > best.record->ancestors.size()) best = found;
    }
    return best;
}

[[gnu::noinline]] Located search(ClassRecord &record, void *object) {
    const std::type_info &actual = dynamic_type(object);
    Found found = descend(record, object, actual);
    if (*found.record->type->cpp != actual)
        if (const void *foreign = foreign_class(actual, record.type->python))
            return {virtual_table(object), nullptr, foreign, offset_to_top(object)};
    return {virtual_table(object), found.record, nullptr,
            static_cast<char *>(found.object) - static_cast<char *>(object)};
}

}  // namespace

[[gnu::noinline]] Found locate_by_table(ClassRecord &record, void *object) {
    std::vector<Located> &known = record.located;
    const void *table = virtual_table(object);
    Size low = 0;
    for (Size high = known.size(); low < high;) {
        Size middle = (low + high) / 2;
        if (known[middle].table < table) low = middle + 1;
        else high = middle;
    }
    if (low == known.size() || known[low].table != table) known.insert(known.begin() + low, search(record, object));
    return {known[low].record, static_cast<char *>(object) + known[low].offset, known[low].foreign};
}

[[gnu::noinline]] bool is_still_there(Wrapper &wrapper, Found wanted) {
    Ref held(Py_NewRef(wrapper.self));
    is_usable(wrapper);
    return matching_wrapper(held, wanted) && Py_REFCNT(held.get()) > 1;
}

[[gnu::noinline]] Wrapper *find_wrapper(ClassRecord &record, void *object) { return find_wrapper({&record, object}); }

}  // namespace bindsmith
