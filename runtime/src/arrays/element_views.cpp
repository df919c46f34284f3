#include "arrays/element_views.hpp"

#include "containers/element_views.hpp"

namespace bindsmith::arrays {
namespace {

// Python gets a view of an inner array, whose base is the keeper. NumPy makes that inner array the base of every
// slice too, so its count tells whether there are any: they could not follow.
class Follower final : public containers::ElementView {
public:
    Follower(const void *container, Size index, const ArrayType &type, Object *outer)
        : ElementView(container, index),
          type(type),
          inner(as_ndarray(outer).base),
          keeper(as_keeper(as_ndarray(inner).base)),
          weak(checked(PyWeakref_NewRef(outer, nullptr))) {}

    Ref array() const override {
        Ref outer = checked(PyObject_CallNoArgs(weak));
        bool is_alone = outer.get() != Py_None && Py_REFCNT(inner) == 1 && !as_ndarray(outer).buffer_info;
        return is_alone ? std::move(outer) : Ref();
    }

    bool shows(const void *element) const override {
        Strided now, seen;
        describe_result(type, element, now), describe(as_ndarray(inner), seen);
        return are_same_elements(now, seen);
    }

    void follow(const void *element) override {
        Strided now;
        describe_result(type, element, now);
        if (now.data == as_ndarray(inner).data) return;
        // An element that was copied may have other strides, and then the view keeps the old memory.
        Strided seen;
        describe(as_ndarray(inner), seen), seen.data = now.data;
        if (are_same_elements(now, seen)) point_at(now.data), hold(now.data);
    }

    void take_values() override {
        Strided seen;
        describe(as_ndarray(inner), seen);
        Bytes bytes = bytes_of(seen);
        if (!(keeper.elements = std::malloc(bytes.size))) throw std::bad_alloc();
        hold(seen.data);
        point_at(static_cast<char *>(std::memcpy(keeper.elements, bytes.start, bytes.size)) +
                 offset_in(bytes.start, seen.data));
        delete std::exchange(keeper.exported, nullptr);
        delete std::exchange(keeper.follower, nullptr);
    }

private:
    void point_at(void *data) {
        Ref outer = checked(PyObject_CallNoArgs(weak));
        if (outer.get() != Py_None) as_ndarray(outer).data = static_cast<char *>(data);
        as_ndarray(inner).data = static_cast<char *>(data);
    }

    // Another library may have read the address, so each block that the view has shown lasts as long as it does.
    void hold(const void *data) {
        if (!keeper.holds) keeper.holds = new std::forward_list<Hold>;
        if (keeper.holds->empty() || keeper.holds->front().is_tripped()) keeper.holds->emplace_front();
        keeper.holds->front().set(data, Watchpoint::Role::holder);
    }

    const ArrayType &type;
    Object *inner;
    Keeper &keeper;
    Ref weak;  // to the outer array
};

}  // namespace

Ref following_its_element(Ref view, const ArrayType &type, const void *object) {
    containers::Lending *lending = this_thread().lending;
    if (!lending || !lending->type || lending->element != object || lending->type->size != type.size) return view;
    const Class *row = lending->container->record->container;
    Keeper *keeper = keeper_of(as_ndarray(view).base);
    if (!row || row->container->hooks.family != Family::sequence || !keeper || !keeper->exported) return view;
    if ((row->container->flags & (Container::contiguous | Container::view)) != Container::contiguous) return view;
    Strided elements;
    describe_result(type, object, elements);
    if (elements.data != as_ndarray(view).data) return view;  // a callback has a copy
    bool readonly = !(as_ndarray(view).flags & NdArray::writable);
    Ref outer = ndarray_over(elements, std::move(view), readonly);
    const void *container = cast_up(lending->container->object(), lending->container->record, row->record);
    keeper->follower = new Follower(container, lending->place, type, outer);
    return outer;
}

}  // namespace bindsmith::arrays
