// Takes and releases the GIL.
#include "platform/threads.hpp"
#include "python/python.hpp"

namespace bindsmith {

[[gnu::always_inline]] static inline bool holds_gil() {
    PyThreadState *own = PyGILState_GetThisThreadState();
    return own && own == _PyThreadState_UncheckedGet();
}

// While the interpreter shuts down, only the thread that does it may still call Python.
Locked::Locked() : held(holds_gil()) {
    if (held || !Py_IsInitialized()) return;
    previous = or_wait_forever(PyGILState_Ensure);
    held = acquired = true;
}

void regain_gil() {
    if (!holds_gil()) or_wait_forever([] { PyEval_RestoreThread(PyGILState_GetThisThreadState()); });
}

Unlocked::Unlocked() : thread(PyEval_SaveThread()) {}
Unlocked::~Unlocked() {
    or_wait_forever([&] { PyEval_RestoreThread(static_cast<PyThreadState *>(thread)); });
}

}  // namespace bindsmith
