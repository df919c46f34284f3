// Checks the counts that come with pointers and containers.
#include "bindsmith/callbacks.hpp"
#include "containers/access.hpp"

namespace bindsmith {
using namespace containers;

namespace {

Cost load_count(const Type &, Object *source, Value *out, Call &call) {
    bool is_count = !PyBool_Check(source) && !PySequence_Check(source) && load(int64, source, out, call) != mismatch;
    return is_count ? cost::exact : mismatch;
}

}  // namespace

const Type element_count{Kind::other, load_count, "int"};

Cost load_unread(const Type &type, Object *source, Value *out, Call &call) {
    if (out) out->source = source;
    return load(*static_cast<const Unread &>(type).inner, source, nullptr, call);
}

void require(bool precondition, const char *text) {
    if (!precondition) fail(PyExc_IndexError, "%s", text);
}

void check_room(Size wanted, Size limit) {
    if (wanted > limit) fail(PyExc_OverflowError, "this container holds %zu elements at most, not %zu", limit, wanted);
}

static Size length_of(const Value &array) { return array.source && array.source != Py_None ? array.size : 0; }

static Size check_count(const Value &array, const Value &count, const char *remedy) {
    if (count.integer < 0) fail(PyExc_ValueError, "a count cannot be %lld%s", count.integer, remedy);
    if (Size size = length_of(array); Size(count.integer) > size)
        fail(PyExc_ValueError, "the count is %lld, but there are only %zu elements%s", count.integer, size, remedy);
    return count.integer;
}

Size checked_count(const Value &array, const Value &count) { return check_count(array, count, ""); }

Size checked_guess(const Value &array, const Value &count) {
    return check_count(array, count, "; if it is no count, say so with the rule `not_counts`");
}

void fail_overfilled(long size, long filled) {
    regain_runtime();
    fail(PyExc_ValueError, "the callback put %ld bytes in a buffer of %ld", filled, size);
}

void fail_length(const Value &array, Wide needed, const char *parameter, bool is_before_start) {
    if (is_before_start)
        fail(PyExc_ValueError,
             "with these arguments the call could reach before the start of `%s`; "
             "the rule `lengths` replaces this check",
             parameter);
    fail(PyExc_ValueError, "the call needs %zu elements in `%s`, which has %zu; the rule `lengths` sets that number",
         Size(std::min<Wide>(needed, ~Size{0})), parameter, array.size);
}

void check_rows(const Value &array, Wide needed, const char *parameter) {
    Storage *storage = storage_of(array.source);
    for (Size i = 0; storage && (storage->has_items || storage->array) && i < array.size; ++i)
        if (const Value &row = storage->tail<Value>()[i]; row.source != Py_None && needed > row.size)
            fail(PyExc_ValueError,
                 "the call needs %zu elements in each row of `%s`, but one has %zu; the rule `row_lengths` sets that number",
                 Size(std::min<Wide>(needed, ~Size{0})), parameter, row.size);
}

Size count_of(const Value &array, unsigned long long maximum) {
    if (!array.source || array.source == Py_None) return 0;
    if (array.size == unknown) fail(PyExc_ValueError, "this Pointer has no limit: set one, or give the count");
    if (array.size > maximum) fail(PyExc_OverflowError, "%zu elements are more than the count can hold", array.size);
    return array.size;
}

Size range_size(const Value &begin, const Value &end) {
    Storage *storage = storage_of(begin.source);
    Size bytes = static_cast<char *>(end.pointer) - static_cast<char *>(begin.pointer);
    Size step = storage ? storage->element_size : 0;
    if (!storage_of(end.source) || !step || bytes % step || bytes > unknown || bytes / step > begin.size)
        fail(PyExc_ValueError, "`end` must point into the same elements as `begin`, and not before it");
    return bytes / step;
}

}  // namespace bindsmith
