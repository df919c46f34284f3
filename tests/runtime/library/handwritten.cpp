// Ordinary pybind11 code that uses another module's generated classes, and knows nothing of the runtime.
#include <pybind11/pybind11.h>

#include "annex.hpp"

namespace py = pybind11;
using namespace lab;

struct Extra : Listener {
    std::string name() const override { return "extra"; }
};
struct PyExtra : Extra, py::trampoline_self_life_support {
    int on_event(int x) override { PYBIND11_OVERRIDE(int, Extra, on_event, x); }
};

template <class T> void pass_around(py::module_ &module, const std::string &name) {
    static std::shared_ptr<T> shared;
    static std::unique_ptr<T> unique;
    module.def(("same_" + name).c_str(), [](T &object) { return &object; }, py::return_value_policy::reference);
    module.def(("share_" + name).c_str(), [](std::shared_ptr<T> object) { shared = std::move(object); });
    module.def(("unshare_" + name).c_str(), [] { return std::move(shared); });
    module.def(("put_" + name).c_str(), [](std::unique_ptr<T> object) { unique = std::move(object); });
    module.def(("take_" + name).c_str(), [] { return std::move(unique); });
    module.def(("drop_" + name).c_str(), [] { unique.reset(); });
}

void add_handwritten(py::module_ &parent) {
    py::module_ module = parent.def_submodule("handwritten");
    pass_around<Widget>(module, "widget");
    pass_around<Node>(module, "node");
    pass_around<Right>(module, "right");
    pass_around<Listener>(module, "listener");
    module.def("append", [](Widget &widget) { widget.append("!"); });
    module.def("by_value", [] { return Widget("value"); });
    module.def("raw_node", [] { return new Node; });
    module.def("root", [](const Root &root) { return root.number; });
    module.def("tag", [](const Tag &tag) { return tag.fourth; });
    module.def("make_diamond", [] { return std::unique_ptr<Root>(new Diamond); });
    module.def("make_extra", [] { return std::unique_ptr<Listener>(new Extra); });
    module.def("fire", fire);
    module.def("same_color", same_color);
    module.def("take_point", [](std::unique_ptr<Point> point) { return point->x; });
    module.def("mark_disowned", [](py::handle object, bool value) {  // breaks an invariant on purpose
        auto *instance = reinterpret_cast<py::detail::instance *>(object.ptr());
        instance->get_value_and_holder().holder<py::smart_holder>().is_disowned = value;
    });
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(thrown);
        } catch (const annex::Signal &) {
            PyErr_SetString(PyExc_InterruptedError, "translated");
        }
    });
    py::classh<Extra, Listener, PyExtra>(module, "Extra").def(py::init<>());
}
