#include "lifetimes/field_counts.hpp"

#include <algorithm>

#include "lifetimes/dangling.hpp"
#include "lifetimes/links.hpp"

namespace bindsmith {
namespace {

// The roots with unchecked counts, among the object's own and those that they point at.
std::vector<Wrapper *> roots_to_check(Wrapper &first) {
    std::vector<Wrapper *> found;
    if (!graph->unchecked_counts) return found;
    std::set<Wrapper *> seen;
    for (std::vector<Object *> waiting{first.self}; !waiting.empty();) {
        Object *next = waiting.back();
        waiting.pop_back();
        for_each_root(next, [&](Object *self) {
            Wrapper *root = wrapper_of(self);
            if (!root || !root->object() || root->was_freed() || !seen.insert(root).second) return;
            if (root->extras && !root->extras->unchecked_counts.empty()) found.push_back(root);
            if (root->links())
                for (auto &[key, edge] : *root->links())
                    if (is_doubtful(edge.target())) waiting.push_back(edge.target());
        });
    }
    return found;
}

}  // namespace

UncheckedCount::UncheckedCount(Size offset, const CountedPointer &field) : offset(offset), field(field) {
    ++graph->unchecked_counts;
}

UncheckedCount::~UncheckedCount() { --graph->unchecked_counts; }

void require_room(const CountedPointer &field, FieldArray array, const void *data, Wide wanted) {
    if (wanted <= 0 || (!data && field.may_be_null)) return;
    if (!data)
        fail(PyExc_ValueError,
             "`%s` is %zu, but `%s` is null: assign that first; if the library allows this, give the class the rule "
             "`nullable: %s`",
             field.count_name, Size(wanted), field.name, field.name);
    Size used = offset_in(array.start, data) / field.element_size;
    if (array.start && used <= array.count && wanted > array.count - used)
        fail(PyExc_ValueError,
             "the count would be %zu, but `%s` has only %zu elements; if `%s` is no count, say so with the rule "
             "`not_counts`",
             Size(wanted), field.name, array.count - used, field.count_name);
}

bool check_count_later(const Value &owner, const CountedPointer &field, FieldArray array, bool replaces) {
    Wrapper *root = nullptr;
    for_each_root(owner.source, [&](Object *self) {
        if (Wrapper *each = wrapper_of(self); each && each->object() && each->contains(owner.pointer)) root = each;
    });
    if (!root) return false;
    Size offset = offset_in(root->object(), owner.pointer);
    auto &counts = root->need_extras().unchecked_counts;
    auto count = std::find_if(counts.begin(), counts.end(), [&](const UncheckedCount &each) {
        return each.offset == offset && !std::strcmp(each.field.name, field.name);
    });
    if (count == counts.end()) counts.emplace_front(offset, field), count = counts.begin();
    if (replaces || !count->start) count->start = array.start, count->count = array.count;
    return doubt_dependents(*root), true;
}

void require_counts_fit(Wrapper &wrapper, bool may_allocate) {
    for (Wrapper *root : roots_to_check(wrapper))
        root->extras->unchecked_counts.remove_if([&](const UncheckedCount &each) {
            auto [data, wanted] = each.field.read(static_cast<const char *>(root->object()) + each.offset);
            if (!data && may_allocate) return false;
            return require_room(each.field, {each.start, each.count}, data, wanted), true;
        });
}

bool has_unchecked_counts(Wrapper &wrapper) { return !roots_to_check(wrapper).empty(); }

}  // namespace bindsmith
