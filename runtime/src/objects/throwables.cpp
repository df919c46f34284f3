#include "objects/throwables.hpp"

#include "lifetimes/borrowing.hpp"

namespace bindsmith {

Object *object_key() {
    static Object *const key = PyUnicode_InternFromString("_cxx_object");
    return key;
}

Ref message_of(Object *instance) {
    Wrapper &wrapper = *wrapper_of(instance);
    auto what = wrapper.type().throwable->what;
    if (!what) return {};
    require_usable(wrapper);
    const char *text = what(wrapper.object());
    return checked(give_c_string(text ? text : ""));
}

Object *thrown_object(Object *exception) {
    Object *attributes = reinterpret_cast<PyBaseExceptionObject *>(exception)->dict;
    Object *instance = attributes ? PyDict_GetItem(attributes, object_key()) : nullptr;
    Wrapper *wrapper = instance ? wrapper_of(instance) : nullptr;
    return wrapper && wrapper->record->exception ? instance : nullptr;
}

Object *wrap_in_exception(Object *instance) {
    PyTypeObject *type = as_type(wrapper_of(instance)->record->exception);
    Ref message = message_of(instance);
    Ref exception =
        checked(type->tp_new(type, checked(message ? PyTuple_Pack(1, message.get()) : PyTuple_New(0)), nullptr));
    check(PyObject_GenericSetAttr(exception, object_key(), instance));
    return exception.release();
}

}  // namespace bindsmith
