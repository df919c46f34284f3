// Out-parameters: what a Python override returns for them, and the memory that C++ gets for them.
#include "bindsmith/arguments.hpp"
#include "calls/call.hpp"

namespace bindsmith {

Value *unpack_outputs(const Value &returned, Call &call, const Type *const *types, Size count, bool has_result) {
    auto *values = static_cast<Value *>(std::memset(call.allocate(count * sizeof(Value)), 0, count * sizeof(Value)));
    Object *source = returned.source;
    if (count > 1 && PyTuple_Check(source) && Size(PyTuple_GET_SIZE(source)) == count) {
        for (Size i = 0; i < count; ++i)
            values[i] =
                load_or_reject(*types[i], PyTuple_GET_ITEM(source, i), call, "a value that the callback returned");
    } else if (has_result || (count == 1 && source != Py_None)) {
        values[0] = load_or_reject(*types[0], source, call, "what the callback returned");
    } else if (source != Py_None) {
        fail(PyExc_TypeError, "the callback must return None, or a tuple of %zu new values", count);
    }
    return values;
}

void refuse_overrun(const char *parameter, Object *dropped) {
    Py_XDECREF(dropped);
    fail(PyExc_ValueError,
         "`%s` is an array, not one number: pass a buffer that is large enough, "
         "or give its length with the rule `lengths`",
         parameter);
}

void *allocate_zeroed(long double count, Size element_size) {
    if (!(count >= 0)) fail(PyExc_ValueError, "an array cannot have a negative length");
    void *memory = count < PY_SSIZE_T_MAX ? std::calloc(Size(count) + 1, element_size) : nullptr;
    if (!memory) PyErr_NoMemory(), throw_python_error();
    return memory;
}

}  // namespace bindsmith
