// What a Python override returns for a function with out-parameters.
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

}  // namespace bindsmith
