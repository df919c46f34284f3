// C arrays, as sequences of a fixed size.
#include "containers/access.hpp"
#include "module/module.hpp"

namespace bindsmith {
using namespace containers;

Object *give_array(Call &call, Array &array, const void *data, bool readonly) {
    if (!array.type) {
        const Element &element = *array.table->elements[0];
        auto *type = new Class{{Kind::object, load_object, array.name}, array.name, nullptr, array.cpp};
        type->size = array.table->span(nullptr).size * element.size, type->align = element.align;
        type->flags = Class::indestructible | Class::final | Class::unnamed;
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
