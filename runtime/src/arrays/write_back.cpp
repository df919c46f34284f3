#include "arrays/write_back.hpp"

namespace bindsmith::arrays {
namespace {

struct WriteBack {
    const ArrayParameter &row;
    const void *object;
    Strided callers, copy;
    // Only what C++ changes goes back, since another argument or a callback may write to the same elements.
    void *before;

    void run() {
        Strided original;
        assign(original, copy);
        original.data = before;
        if (object) row.maker->type->describe(object, copy);
        if (are_same_elements(copy, callers)) return;
        bool is_empty = !count_of(callers);
        if (is_empty && (!count_of(copy) || row.flags & ArrayParameter::returned)) return;
        if (copy.number != callers.number || !have_same_shape(copy, callers)) refuse();
        if (!before) copy_elements(callers, copy);
        else if (!copy_changed_elements(callers, copy, original))
            fail(PyExc_ValueError,
                 "C++ has changed the copy of an argument while the same elements were changed in another "
                 "way, so a write is lost: pass arrays that do not overlap");
    }

    [[noreturn, gnu::cold]] void refuse() const {
        fail(PyExc_ValueError,
             "C++ has turned an argument of shape %R and type %s into one of shape %R and type %s, which the caller's "
             "array cannot become: pass such an array, or leave it out to get a new one back. That may need the rule "
             "`outputs`.",
             shape_of(callers).get(), name_of(callers.number), shape_of(copy).get(), name_of(copy.number));
    }
};

}  // namespace

[[gnu::noinline]] void write_back_at_end(const ArrayParameter &row, const void *object, const Strided &callers,
                                         const Strided *copy, Call &call) {
    Bytes bytes = copy && count_of(*copy) ? bytes_of(*copy) : Bytes{};
    auto *pending = ::new (call.allocate(sizeof(WriteBack) + bytes.size)) WriteBack{row, object};
    assign(pending->callers, callers);
    assign(pending->copy, copy ? *copy : callers);
    if (bytes.size)
        pending->before = static_cast<char *>(std::memcpy(static_cast<void *>(pending + 1), bytes.start, bytes.size)) +
                          offset_in(bytes.start, copy->data);
    call.at_end([](void *each) { destroying([&] { static_cast<WriteBack *>(each)->run(); }); }, pending);
}

}  // namespace bindsmith::arrays
