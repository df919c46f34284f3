// Gives raw pointers and C arrays to Python.
#include "containers/access.hpp"
#include "module/module.hpp"

namespace bindsmith {
using namespace containers;

Object *give_pointer(Call &call, const Element &element, const void *data, bool readonly) {
    if (!data) return give_none();
    // A pointer into an array that the receiver holds has that array's limit, and goes stale with it.
    Object *receiver = call.overload && call.overload->parameters->type ? call.values[0].source : nullptr;
    if (receiver && container_class(receiver, Family::members)) {
        Access holder = access(receiver, Family::members);
        if (const Store *store = find_store(holder, data)) {
            Span bytes = (*store)(holder.object);
            Size offset = static_cast<const char *>(data) - static_cast<const char *>(bytes.data),
                 skipped = offset % element.size;
            Lending lending{&holder.wrapper, nullptr, const_cast<void *>(data)};
            void *first = static_cast<char *>(const_cast<void *>(bytes.data)) + skipped;
            return new_pointer(common->pointer, Ref(give_token(call)), first, element, offset / element.size,
                               (bytes.size - skipped) / element.size, readonly);
        }
    }
    return new_pointer(common->pointer, Ref(give_token(call)), const_cast<void *>(data), element, 0, unknown, readonly);
}

// ---- C arrays, as sequences of a fixed size ----

Object *give_array(Call &call, Array &array, const void *data, bool readonly) {
    if (!array.type) {
        const Element &element = *array.table->elements[0];
        auto *type = new Class{{Kind::object, load_object, array.name}, array.name, nullptr, array.cpp};
        type->size = array.table->span(nullptr).size * element.size, type->align = element.align;
        // A row that is overwritten takes its values with it, if those are only bytes.
        type->flags = Class::final | Class::unnamed | (is_plain(element) ? Class::trivial : Class::indestructible);
        type->container = array.table;
        create_unnamed_class(*type);
        array.type = type;
    }
    return readonly ? give_readonly(call, *array.type, data)
                    : give_borrowed(call, *array.type, const_cast<void *>(data));
}

Object *give_array_copy(Call &call, const Array &array, const void *data) {
    const Element &element = *array.table->elements[0];
    Size count = array.table->span(nullptr).size;
    Gathered items(count);
    for (Size i = 0; i < count; ++i)
        items.add(give_element(call, element, static_cast<char *>(const_cast<void *>(data)) + i * element.size,
                               Giving::copy));
    return items.sequence();
}

}  // namespace bindsmith
