// Sequences, sets, mappings, buffers and pointers as arguments.
#include "containers/parts.hpp"

namespace bindsmith::containers {
namespace {

constexpr Size unread = built - 1;  // the size of an iterator that `any_iterable` let through

// One argument on its way into one Collection.
struct Loader {
    const Collection &row;
    Object *source;
    Value *out;
    Call &call;

    bool has(Collection::Flags flag) const { return row.flags & flag; }
    bool fits(Size count) const { return has_length(row, count); }

    // Passes a bound container as it is. Not if a copy of it would hold pointers: the copy needs links of its own, so
    // it is converted element by element.
    Cost take_whole() const {
        if (!row.cpp || (has(Collection::holds) && !has(Collection::changes) && !has(Collection::uncopyable)))
            return mismatch;
        Cost found = find_bound(source, *row.cpp, out ? &out->pointer : nullptr, has(Collection::changes));
        if (out && found != mismatch) out->size = whole;
        return found;
    }

    Cost borrow(Object *instance, Span span, Size element_size, bool readonly) const {
        if ((readonly && has(Collection::writable)) || !(span.size == unknown || fits(span.size))) return mismatch;
        if (!out) return cost::exact;
        Storage &storage = new_storage(*out, call, 0);
        storage.is_borrowed = true;
        storage.element_size = element_size;
        storage.exported = new Export(instance, span);
        set_source(storage, instance);
        out->pointer = const_cast<void *>(span.data), out->size = span.size;
        return cost::exact;
    }

    bool is_element(const Element &element) const {
        if (!row.element) return element.flags & Element::trivial;
        bool is_same_number = row.layout && row.layout->code && element.layout && element.layout->code &&
                              is_number(element) && !std::strcmp(row.layout->code, element.layout->code);
        return is_same_number || (row.element_cpp && element.cpp && *row.element_cpp == *element.cpp);
    }

    Cost borrow_elements(Object *instance, const Element &element, Span span, bool readonly) const {
        if (row.element && reinterpret_cast<Size>(span.data) % std::max<Size>(element.align, 1))
            return mismatch;  // in a packed class
        if (!row.element && span.size != unknown) span.size *= element.size;
        return borrow(instance, span, row.element ? element.size : 1, readonly);
    }

    Cost take_pointer(Pointer &pointer) const {
        if (!is_element(pointer.element)) return mismatch;
        if (!pointer.data && !access(pointer.owner, Family::sequence).is(Container::contiguous)) return mismatch;
        Span span = remainder(pointer);
        if (span.size == unknown && !has(Collection::raw_pointer)) return mismatch;
        return borrow_elements(pointer.owner, pointer.element, span, pointer.readonly);
    }

    Cost take_container() const {
        const Class *type = container_class(source, Family::sequence);
        if (!type || !(type->container->flags & Container::contiguous) || !is_element(*type->container->elements[0]))
            return mismatch;
        Access container = access(source, Family::sequence);
        if (has(Collection::holds) && !has(Collection::writable) && !container.is(Container::view)) return mismatch;
        return borrow_elements(source, container.element(), container.span(), container.is_readonly());
    }

    // A bound object is an array of one.
    Cost take_object() const {
        if (!row.element || row.element->kind != Kind::object || !fits(1)) return mismatch;
        Cost found =
            load_instance(*static_cast<const Class *>(row.element), source, out, call, has(Collection::writable));
        if (out) out->size = 1;
        return plus(cost::slight, found);
    }

    Cost take_text() const {
        bool is_text = !row.element || (row.layout && row.layout->code && row.layout->code[0] == 'c') ||
                       (row.element == &uint8 && has(Collection::raw_pointer));
        Value text;
        if (!is_text || has(Collection::writable) || load(string, source, &text, call) == mismatch || !fits(text.size))
            return mismatch;
        if (out)
            *out = text, set_source(new_storage(*out, call, 0), text.source),
            storage_of(out->source)->is_borrowed = true;
        return has(Collection::raw_pointer) && row.element != &uint8 ? cost::slight : cost::conversion;
    }

    Cost take_buffer() const {
        Value unused;
        Storage &storage = new_storage(unused, call, sizeof(Py_buffer));
        Py_buffer &buffer = *storage.tail<Py_buffer>();
        if (PyObject_GetBuffer(source, &buffer, has(Collection::writable) ? PyBUF_RECORDS : PyBUF_RECORDS_RO) < 0)
            return PyErr_Clear(), mismatch;
        Size size = storage.element_size = row.layout ? row.layout->size : 1;
        bool is_array =
            row.layout ? is_array_of(buffer, *row.layout, has(Collection::raw_pointer))
                       : PyBuffer_IsContiguous(&buffer, 'C') && !(buffer.format && std::strchr(buffer.format, 'O'));
        bool matches = is_array && fits(buffer.len / size);
        if (matches && out) {
            storage.has_buffer = storage.is_borrowed = true;
            out->source = as_object(&storage), out->pointer = buffer.buf, out->size = buffer.len / size;
        } else {
            PyBuffer_Release(&buffer);
        }
        // A buffer of integers fits an array of enums only as a conversion.
        return !matches                                                      ? mismatch
               : has(Collection::packed) || !row.layout || !row.layout->code ? cost::exact
                                                                             : cost::reluctant;
    }

    Cost take_elements(Object *items, Cost base) const {
        if (!items || !fits(Py_SIZE(items))) return mismatch;
        return plus(base, load_elements(row, items, out, call));
    }

    // Something large that only looks like a sequence of these, such as a tensor, is ruled out by its first element.
    Ref read_other() const {
        if (PyUnicode_Check(source) || PyBytes_Check(source) || PyDict_Check(source) ||
            !(Py_TYPE(source)->tp_iter || PySequence_Check(source)))
            return {};
        if (PyIter_Check(source) || container_class(source, Family::map)) return {};
        if (Py_TYPE(source)->tp_flags & Py_TPFLAGS_MAPPING || PyObject_Size(source) < 0) return PyErr_Clear(), Ref();
        if (PyObject_CheckBuffer(source) && row.layout && row.layout->code && !wrapper_of(source))
            if (Ref view{PyMemoryView_FromObject(source)}; view && PyMemoryView_GET_BUFFER(view.get())->ndim == 1)
                if (Ref list{PyObject_CallMethod(view, "tolist", nullptr)}) return list;
        PyErr_Clear();
        if (PySequence_Check(source) && PyObject_Size(source) > 0)
            if (Ref first{PySequence_GetItem(source, 0)};
                !first || load(*row.element, first, nullptr, call) == mismatch)
                return PyErr_Clear(), Ref();
        return snapshot(source);
    }

    Cost take_iterator() const {
        if (!has(Collection::any_iterable) || !PyIter_Check(source)) return mismatch;
        if (out) out->source = source, out->size = unread;
        return cost::exact;
    }

    Cost take_lone() const {
        if (!has(Collection::lone) || load(*row.element, source, nullptr, call) == mismatch) return mismatch;
        return take_elements(checked(PyTuple_Pack(1, source)), cost::conversion);
    }

    // Not for a parameter that C++ writes to: the writes would be lost.
    Cost take_copy(Cost of_list, Cost of_set) const {
        if (!row.element || has(Collection::writable)) return mismatch;
        if (PyList_Check(source) || PyTuple_Check(source))
            return take_elements(source, of_list + PyTuple_Check(source));
        if (Cost found = take_iterator(); found != mismatch) return found;
        if (Cost found = wrapper_of(source) ? mismatch : take_lone(); found < 2 * cost::conversion) return found;
        bool is_set = PyAnySet_Check(source) || container_class(source, Family::set);
        bool is_same = row.cpp && find_bound(source, *row.cpp, nullptr, false) != mismatch;
        if (is_same && has(Collection::changes)) return mismatch;  // it is read-only
        Wrapper *wrapper = wrapper_of(source);
        Cost of_other =
            cost::promotion + (wrapper && wrapper->type().pointee ? cost::constructor : 0);  // after its target
        return take_elements(read_other(), is_same ? cost::exact : is_set ? of_set : of_other);
    }

    Cost take_sequence() const {
        Cost found = mismatch;
        if (PyUnicode_Check(source)) found = take_text();
        else if (!PyList_CheckExact(source) && !PyTuple_CheckExact(source)) found = take_in_place();
        if (found == mismatch) found = take_copy(cost::exact, cost::conversion);
        return found == mismatch && !has(Collection::writable) ? take_lone() : found;
    }

    Cost take_in_place() const {
        Cost found = take_whole();
        if (found == mismatch && has(Collection::borrows)) {
            if (Pointer *pointer = as_pointer(source)) found = take_pointer(*pointer);
            else if (wrapper_of(source)) found = take_container();
            if (found == mismatch && (has(Collection::raw_pointer) || has(Collection::lone))) found = take_object();
        }
        bool is_bound = row.cpp && find_bound(source, *row.cpp, nullptr, false) != mismatch;
        if (found != mismatch || is_bound || !(row.layout || !row.element) || !PyObject_CheckBuffer(source))
            return found;
        return plus(wrapper_of(source) ? cost::slight : cost::exact, take_buffer());
    }
};

// Keys and values in turn, from a mapping or from pairs.
Ref read_entries(Object *source, bool &is_mapping) {
    is_mapping =
        PyDict_Check(source) || Py_TYPE(source)->tp_flags & Py_TPFLAGS_MAPPING || container_class(source, Family::map);
    if (!is_mapping && !PyList_Check(source) && !PyTuple_Check(source)) return {};
    Ref pairs = snapshot(is_mapping ? checked(PyMapping_Items(source)).get() : source);
    Py_ssize_t count = PyTuple_GET_SIZE(pairs.get());
    Ref entries = checked(PyTuple_New(2 * count));
    for (Py_ssize_t i = 0; i < count; ++i) {
        Object *given = PyTuple_GET_ITEM(pairs.get(), i);
        Ref pair = PyTuple_Check(given) || PyList_Check(given) || container_class(given, Family::sequence)
                       ? snapshot(given)
                       : Ref();
        if (!pair || PyTuple_GET_SIZE(pair.get()) != 2) return {};
        for (int part : {0, 1})
            PyTuple_SET_ITEM(entries.get(), 2 * i + part, Py_NewRef(PyTuple_GET_ITEM(pair.get(), part)));
    }
    return entries;
}

}  // namespace

Cost find_bound(Object *source, const std::type_info &cpp, void **object, bool changes) {
    for (Wrapper *wrapper = wrapper_of(source); wrapper; wrapper = wrapper->sibling()) {
        Ancestor found{wrapper->record, nullptr, 0};
        auto is_wanted = [&](const Ancestor &each) { return each.record->type->cpp && *each.record->type->cpp == cpp; };
        if (!is_wanted(found)) {
            auto ancestor =
                std::find_if(wrapper->record->ancestors.begin(), wrapper->record->ancestors.end(), is_wanted);
            if (ancestor == wrapper->record->ancestors.end()) continue;
            found = *ancestor;
        }
        if (changes && wrapper->is_readonly()) return mismatch;
        if (object) *object = object_of(source, *found.record->type);
        return found.depth * cost::base;
    }
    return mismatch;
}

Cost load_any_sequence(const Collection &row, Object *source, Value *out, Call &call) {
    return Loader{row, source, out, call}.take_sequence();
}

Ref snapshot(Object *sequence) { return checked(PySequence_Tuple(sequence)); }

Cost load_any_set(const Collection &row, Object *source, Value *out, Call &call) {
    Loader loader{row, source, out, call};
    Cost found = loader.take_whole();
    return found == mismatch ? loader.take_copy(cost::conversion, cost::exact) : found;
}

Cost load_any_mapping(const Collection &row, Object *source, Value *out, Call &call) {
    Loader loader{row, source, out, call};
    if (Cost found = PyIter_Check(source) ? loader.take_iterator() : loader.take_whole(); found != mismatch)
        return found;
    if (loader.has(Collection::changes) && is_readonly(source)) return mismatch;
    bool is_mapping;
    Ref entries = read_entries(source, is_mapping);
    if (!entries) return mismatch;
    return plus(PyDict_Check(source) ? cost::exact
                : is_mapping         ? cost::promotion
                                     : cost::conversion,
                load_items(row, entries, out, call));
}

}  // namespace bindsmith::containers

namespace bindsmith {
using namespace containers;

void require_bound(const Value &value, const char *parameter, const char *type) {
    if (storage_of(value.source) && !is_bound(value))
        fail(PyExc_TypeError,
             "C++ may write to `%s` after the call, or delete it, so a copy will not do: pass a bound %s, "
             "which `instantiate` can name; the rule `keeps: []` says that it is not stored",
             parameter, type);
}

Value &collected(Value &value, Call &call, const Type &type) {
    if (value.size == unread && !storage_of(value.source))
        value = load_or_reject(type, call.hold(PySequence_List(value.source)), call, "values");
    return value;
}

}  // namespace bindsmith
