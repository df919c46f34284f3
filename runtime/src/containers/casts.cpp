// cxx.array and cxx.cast, which make pointers to the elements that a Python type names.
#include "containers/protocols.hpp"
#include "module/module.hpp"
#include "objects/identity.hpp"

namespace bindsmith::containers::cast {
namespace {

// ---- The element that a Python type stands for ----

const Type *type_of_number(const Layout &layout) {
    const Type *const types[] = {&boolean, &character, &int8,   &uint8,   &int16,   &uint16,        &int32,
                                 &uint32,  &int64,     &uint64, &float32, &float64, &complex_number};
    const char *codes = "?cbBhHiIlLfdZ";
    return types[std::strchr(codes, layout.code[0]) - codes];
}

// A ctypes or NumPy type is known by the buffer format of a default instance.
const Layout *layout_named_by(Object *type) {
    for (auto [builtin, format, size] : {std::tuple{&PyBool_Type, "?", 1},
                                         {&PyLong_Type, "l", 8},
                                         {&PyFloat_Type, "d", 8},
                                         {&PyComplex_Type, "Zd", 16}})
        if (type == as_object(builtin)) return layout_of_format(format, size);
    Ref scalar(PyType_Check(type) ? Py_NewRef(type)
               : PyObject_HasAttrString(type, "isnative") && attribute(type, "isnative") == Py_True
                   ? PyObject_GetAttrString(type, "type")
                   : nullptr);
    bool exports = scalar && PyType_Check(scalar.get()) && as_type(scalar)->tp_as_buffer &&
                   as_type(scalar)->tp_as_buffer->bf_getbuffer;
    Ref zero(exports ? PyObject_CallNoArgs(scalar) : nullptr), view(zero ? PyMemoryView_FromObject(zero) : nullptr);
    if (!view) return PyErr_Clear(), nullptr;
    const Py_buffer &buffer = *PyMemoryView_GET_BUFFER(view.get());
    return buffer.ndim == 0 ? layout_of_format(buffer.format, buffer.itemsize) : nullptr;
}

const Layout *layout_of_scalar(const Type &type) {
    const char code[] = {
        type.kind == Kind::enumeration ? "?bh?i???l"[scalar_size(type)] : "?bhilBHILfd"[static_cast<int>(type.kind)],
        0};
    return layout_of_format(code, scalar_size(type));
}

// Of a plain class whose fields are all numbers or such classes. Like the class, it lives forever.
const Layout *layout_of_class(const Class &type) {
    static auto &known = *new std::map<const Class *, std::pair<Layout, std::vector<LayoutMember>>>;
    if (!(type.flags & Class::plain_data && type.flags & Class::trivial) || !type.fields ||
        !type.record->ancestors.empty())
        return nullptr;
    if (type.properties && type.properties->name) return nullptr;
    if (auto found = known.find(&type); found != known.end()) return &found->second.first;
    std::vector<LayoutMember> members;
    for (const Field *field = type.fields; field->name; ++field) {
        const Type &part = *field->type;
        const Layout *layout = is_scalar(part)             ? layout_of_scalar(part)
                               : part.kind == Kind::object ? layout_of_class(static_cast<const Class &>(part))
                                                           : nullptr;
        if (!layout || (!members.empty() && field->offset < members.back().offset + members.back().size))
            return nullptr;
        members.push_back({field->name, field->offset, "", layout, layout->size});
    }
    if (members.empty()) return nullptr;
    members.push_back({});
    Layout layout{nullptr, type.size, type.align, members.data()};
    return &(known[&type] = {layout, std::move(members)}).first;
}

Element element_named_by(Object *type) {
    if (ClassRecord *record = record_of(type)) {
        const Class &bound = *record->type;
        Element element{&bound, bound.size, bound.align, bound.cpp, layout_of_class(bound)};
        element.flags = (bound.flags & Class::trivial ? Element::trivial : 0) |
                        (bound.flags & Class::plain_data ? 0 : Element::holds) |
                        (bound.flags & (Class::copyable | Class::trivial) ? 0 : Element::consumes);
        return element;
    }
    const Enum *enumeration = enum_of(type);
    const Layout *layout = enumeration ? layout_of_scalar(*enumeration) : layout_named_by(type);
    if (!layout)
        fail(PyExc_TypeError, "%R is no bound class or enum, and no int, float, ctypes or NumPy number type", type);
    auto *cpp = enumeration ? static_cast<const std::type_info *>(enumeration->cpp) : nullptr;
    return {enumeration ? enumeration : type_of_number(*layout),
            layout->size,
            layout->align,
            cpp,
            layout,
            Element::trivial};
}

// ---- cxx.array ----

struct Block {
    Element element;
    char *data = nullptr;
    Size built = 0;

    ~Block() {
        while (built) destruct_element(element, data + --built * element.size);
        ::operator delete(data, std::align_val_t(element.align));
    }
};

// The constructor's thunk builds each element in its place. A trivial class without one is left zeroed.
void construct_all(Block &block, const Class &type, Size count) {
    const Overload *found = nullptr;
    for (unsigned i = 0; type.constructors && i < type.constructors->count && !found; ++i)
        if (!type.constructors->overloads[i].required && !(type.constructors->overloads[i].flags & Overload::variadic))
            found = &type.constructors->overloads[i];
    if (!found && type.flags & Class::trivial) return;
    if (!found || type.flags & Class::abstract) fail(PyExc_TypeError, "%s has no default constructor", type.name);
    for (; block.built < count; ++block.built) {
        void *place = block.data + block.built * type.size;
        Value values[max_arity + 1];
        std::fill_n(values, found->arity + 1, Value{});
        Call call;
        if (found->makes) found->thunk(values, call, place);
        else move_element(block.element, place, object_of(checked(PyObject_CallNoArgs(as_object(type.python))), type));
    }
}

Object *array(Object *, Arguments given) {
    Element element = element_named_by(given[0]);
    Py_ssize_t count = to_index(given[1], PyExc_OverflowError);
    if (count < 0) fail(PyExc_ValueError, "a length cannot be %zd", count);
    const Class *type = class_of(element);
    if (type && type->flags & Class::indestructible) fail(PyExc_TypeError, "Python cannot own a %s", type->name);
    if (Size(count) > unknown / 2 / element.size) throw std::bad_alloc();
    std::unique_ptr<Block> block(new Block{element});
    Size bytes = count * element.size;
    char *data = block->data = static_cast<char *>(::operator new(bytes, std::align_val_t(element.align)));
    std::memset(data, 0, bytes);
    if (type) construct_all(*block, *type, count);
    Ref owner(give_block(data, {block.release(), destroy<Block>, bytes}));
    return new_pointer(common->pointer, owner, data, element, 0, count, false);
}

// ---- cxx.cast ----

[[noreturn]] void refuse(Object *source, const Element &to, const char *why) {
    fail(PyExc_TypeError, "cannot cast this %s to %s: %s", Py_TYPE(source)->tp_name, to.type->name, why);
}

// C derives one struct from another by repeating its fields.
bool starts_as(const Class &whole, const Class &start) {
    if (!(whole.flags & start.flags & Class::trivial) || whole.size < start.size) return false;
    if (find_ancestor(*whole.record, start.record)) return false;
    Size shared = 0;
    for (const Field *field = start.fields; field && field->name; ++field, ++shared) {
        const Field *same = whole.fields;
        while (same && same->name && std::strcmp(same->name, field->name)) ++same;
        if (!same || !same->name || same->offset != field->offset) return false;
        bool are_objects = same->type->kind == Kind::object && field->type->kind == Kind::object;  // as unnamed unions
        if (same->type != field->type && !are_objects) return false;
    }
    return shared && start.flags & Class::holds_pointers;
}

// Without RTTI a cast to a derived class cannot be checked, so the caller is trusted, unless Python made the object.
Object *cast_object(Object *source, const Element &to) {
    Wrapper &wrapper = *wrapper_of(source);
    auto &type = const_cast<Class &>(*class_of(to));
    if (PyObject_TypeCheck(source, type.python)) return Py_NewRef(source);
    const Class &actual = wrapper.type();
    // One that Python has made is no larger than its class.
    if (starts_as(actual, type) || (!wrapper.is_root() && starts_as(type, actual)))
        return give_part(source, type, wrapper.object(), false);
    if (actual.flags & Class::polymorphic || wrapper.is_root() || !find_ancestor(*type.record, wrapper.record))
        refuse(source, to, "it is not one");
    void *derived =
        static_cast<char *>(wrapper.object()) - offset_of_base(*type.record, *wrapper.record, as_object(type.python));
    return give_part(source, type, derived, false);
}

Object *cast_memory(Object *source, Object *owner, Span bytes, bool readonly, const Element &to) {
    void *data = const_cast<void *>(bytes.data);
    if (!data) refuse(source, to, "it points at no array");
    if (reinterpret_cast<Size>(data) % std::max<Size>(to.align, 1))
        fail(PyExc_ValueError, "this address is not aligned for %s", to.type->name);
    if (const Class *type = class_of(to)) {
        if (bytes.size < to.size) fail(PyExc_ValueError, "%zu bytes are too few for %s", bytes.size, type->name);
        Call call(owner);
        return give_element(call, to, data, readonly ? Giving::readonly : Giving::live);
    }
    return new_pointer(common->pointer, owner, data, to, 0, bytes.size == unknown ? unknown : bytes.size / to.size,
                       readonly);
}

// A token that borrows from `source`. If that is a container, the token goes stale when it changes.
Ref token_of(Object *source) {
    Call call(source);
    return Ref(give_token(call));
}

Object *cast(Object *, Arguments given) {
    Object *source = given[0];
    if (source == Py_None) Py_RETURN_NONE;
    Element to = element_named_by(given[1]);
    Pointer *pointer = as_pointer(source);
    Wrapper *wrapper = wrapper_of(source);
    if (wrapper) require_usable(*wrapper);
    if (wrapper && wrapper->record->type == globals->address_class)
        return cast_memory(source, source, {wrapper->object(), unknown}, false, to);
    if (wrapper && class_of(to)) return cast_object(source, to);
    if (pointer && class_of(to) && !is_number(pointer->element)) {
        Ref first = checked(PyObject_GetItem(source, checked(PyLong_FromLong(0))));
        if (!wrapper_of(first)) refuse(source, to, "its element is no object");
        return cast_object(first, to);
    }
    if (PyLong_Check(source) && class_of(to)) {
        void *address = PyLong_AsVoidPtr(source);
        Wrapper *known = PyErr_Occurred() ? nullptr : find_wrapper(*class_of(to)->record, address);
        if (!known) PyErr_Clear(), refuse(source, to, "Python knows no such object at that address");
        return Py_NewRef(known->self);
    }
    if (!is_plain(to)) refuse(source, to, "only plain data can be made of bytes");
    if (pointer && is_plain(pointer->element) && pointer->data) {
        Span span = remainder(*pointer);
        return cast_memory(source, pointer->owner,
                           {span.data, span.size == unknown ? unknown : span.size * pointer->element.size},
                           pointer->readonly, to);
    }
    if (wrapper && !PyObject_CheckBuffer(source)) {
        if (!is_plain(element_named_by(as_object(Py_TYPE(source))))) refuse(source, to, "it is no plain data");
        return cast_memory(source, token_of(source), {wrapper->object(), wrapper->type().size}, wrapper->is_readonly(),
                           to);
    }
    Ref view = checked(PyMemoryView_FromObject(source));
    const Py_buffer &buffer = *PyMemoryView_GET_BUFFER(view.get());
    if (!PyBuffer_IsContiguous(&buffer, 'C') || std::strchr(buffer.format, 'O'))
        refuse(source, to, "it is no contiguous array of plain data");
    return cast_memory(source, token_of(view), {buffer.buf, Size(buffer.len)}, buffer.readonly, to);
}

constexpr Method functions[] = {
    method<array, 2>("array", "array(type, n, /)\n--\n\nA Pointer that owns n zeroed or default-constructed elements."),
    method<cast, 2>(
        "cast", "cast(obj, type, /)\n--\n\nThe same object as another class, or the same memory as other elements."),
    {},
};

}  // namespace
}  // namespace bindsmith::containers::cast

namespace bindsmith {
using namespace containers;

void add_pointer_names(Object *cxx) {
    check(PyModule_AddFunctions(cxx, definitions(cast::functions)));
    check(PyModule_AddObjectRef(cxx, "Pointer", as_object(common->pointer)));
    check(PyModule_AddObjectRef(cxx, "Array", as_object(common->array)));
    check(PyModule_AddObjectRef(cxx, "Iterator", as_object(common->iterator)));
}

Size element_size(Object *subject) {
    if (Pointer *pointer = as_pointer(subject)) return pointer->element.size;
    const Layout *layout = cast::layout_named_by(subject);
    return layout ? layout->size : 0;
}

}  // namespace bindsmith
