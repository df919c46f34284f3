// The methods of maps. Where keys repeat, a key's value is the tuple of all of them.
#include "containers/protocols.hpp"

namespace bindsmith::containers::map {
namespace {

constexpr Family family = Family::map;

Object *give_copy_of(const Access &map, void *value) {
    return lend_element(map, map.mapped(), value, Giving::copy, unknown);
}

// Null if the key is not there.
Object *look_up(Object *self, Object *given, bool is_leaving = false) {
    Batch key(access(self, family).key(), 1);
    if (!load_key(key, given)) return nullptr;
    Access map = access(self, family);
    Size count = map.table.count(map.object, key[0]);
    if (!count) return nullptr;
    if (map.table.matches) {
        Gathered values(0);
        for_each_entry(map, [&](void *, void *value) { return values.add(give_copy_of(map, value)), true; }, key[0]);
        return check(PyList_AsTuple(Ref(values.sequence())));
    }
    if (!map.table.find) fail(PyExc_TypeError, "the values of %s cannot be reached", map.type.name);
    Batch copy(map.mapped(), 1);
    Reached found = map.table.find(map.object, key[0], copy.place());
    if (is_number(map.mapped())) return give_element(key.call, map.mapped(), found.element, Giving::copy);
    Giving giving = copy.adopt(found) ? Giving::moved : giving_for(map.mapped(), found.readonly, map.is_readonly());
    if (is_leaving && leaves_as_copy(map.mapped())) giving = Giving::copy;
    return lend_element(map, map.mapped(), found.element, giving, reinterpret_cast<Size>(key[0]), &key);
}

Object *at(Object *self, Arguments given) {
    Object *found = look_up(self, given[0]);
    if (!found) fail_missing(given[0]);
    return found;
}

void assign_all(Object *self, Object *key, Object *values) {
    Ref all = snapshot(values);
    Batch checked_key(access(self, family, true).key(), 1), checked_values(access(self, family).mapped(), all.get());
    checked_key.add(key);
    erase_key(self, key);
    for (Py_ssize_t i = 0; i < Py_SIZE(all.get()); ++i) insert_key(self, key, PyTuple_GET_ITEM(all.get(), i));
}

void assign(Object *self, Object *given_key, Object *given_value) {
    Access before = access(self, family, true);
    if (before.is(Container::multiple)) return assign_all(self, given_key, given_value);
    // `m[k] += x` assigns the value to itself.
    if (Wrapper *given = wrapper_of(given_value); given && given->is_guarded_by(before.wrapper))
        if (Ref(look_up(self, given_key)).get() == given_value) return;
    const Element &type = before.mapped();
    Ref unlinked;
    Batch key(before.key(), 1), value(type, 1), dropped(type, 1);
    key.add(given_key);
    value.add(given_value);
    Access map = access(self, family, true);
    if (!map.table.count(map.object, key[0])) return add_entry(map, key, &value);
    Reached found = map.table.find ? map.table.find(map.object, key[0], dropped.place()) : Reached{nullptr, true};
    if (dropped.adopt(found) && map.table.add)
        return link_element(self, map.object, value, 0), map.table.add(map.object, key[0], value[0]);
    if (found.readonly || dropped.size) fail(PyExc_TypeError, "the values of %s are read-only", map.type.name);
    if (is_number(type)) return overwrite(type, found.element, value[0], dropped), note_change(map, 1);
    before_resize(found.element, type.size);
    release_element(map, type, found.element);
    link_element(self, map.object, value, 0);
    unlinked = unlink_element(self, map.object, type, found.element);
    overwrite(type, found.element, value[0], dropped);
    note_change(map, 1);
}

Object *subscript(Object *self, Object *key) { return invoke(self, &key, 1, at, 1, 1); }

int assign_subscript(Object *self, Object *key, Object *value) {
    return editing([&] {
        if (value) assign(self, key, value);
        else if (!erase_key(self, key)) fail_missing(key);
        return 0;
    });
}

Object *put(Object *self, Arguments given) { return assign(self, given[0], given[1]), Py_NewRef(self); }

Object *get(Object *self, Arguments given) {
    Object *found = look_up(self, given[0]);
    return found ? found : Py_NewRef(given[1] ? given[1] : Py_None);
}

// It returns the stored value and not the default, so that changes to it go through.
Object *set_default(Object *self, Arguments given) {
    if (Object *found = look_up(self, given[0])) return found;
    return assign(self, given[0], given[1] ? given[1] : Py_None), at(self, given);
}

// It takes a reference first, which takes over the value when the entry is erased.
Object *pop(Object *self, Arguments given) {
    Ref found(look_up(self, given[0], true));
    if (!found && !given[1]) fail_missing(given[0]);
    return found ? (erase_key(self, given[0]), found.release()) : Py_NewRef(given[1]);
}

Object *pop_item(Object *self, Arguments) {
    Ref key(first_key(self));
    Object *given = key;
    return PyTuple_Pack(2, given, Ref(pop(self, {&given, 1})).get());
}

Object *all_items(Object *self, Arguments) {
    Access map = access(self, family);
    Gathered items(2 * map.size());
    for_each_entry(map, [&](void *key, void *value) {
        return items.add(give_key(map, key)), items.add(give_copy_of(map, value)), true;
    });
    return items.pairs();
}

Object *compare(Object *self, Object *other, int operation) {
    if ((operation != Py_EQ && operation != Py_NE) || !(Py_TYPE(other)->tp_flags & Py_TPFLAGS_MAPPING))
        Py_RETURN_NOTIMPLEMENTED;
    return catching([&] {
        Ref items = checked(PyMapping_Items(other));
        bool is_equal = Size(Py_SIZE(items.get())) == access(self, family).size();
        for (Py_ssize_t i = 0; is_equal && i < Py_SIZE(items.get()); ++i) {
            Object *key, *value;
            if (!PyArg_Parse(PyList_GET_ITEM(items.get(), i), "(OO)", &key, &value)) throw_python_error();
            Ref own(look_up(self, key));
            is_equal = own && check(PyObject_RichCompareBool(comparable(std::move(own)), value, Py_EQ));
        }
        return PyBool_FromLong(is_equal == (operation == Py_EQ));
    });
}

constexpr Method methods[] = {
    method<at, 1>("at", "at($self, key, /)\n--\n\nThe key's value; KeyError if it is not there."),
    method<put, 2>("put", "put($self, key, value, /)\n--\n\nAssigns the key's value, and returns the map."),
    method<get, 1, 2>("get", "get($self, key, default=None, /)\n--\n\nThe key's value, or the default."),
    method<set_default, 1, 2>(
        "setdefault", "setdefault($self, key, default=None, /)\n--\n\nThe key's value, which is added if need be."),
    method<pop, 1, 2>("pop", "pop(key)\npop(key, default)\n\nRemoves the key and returns its value."),
    method<pop_item, 0>("popitem", "popitem($self, /)\n--\n\nRemoves the first entry and returns it."),
    method<all_items, 0>("items", "items($self, /)\n--\n\nA list of every key with its value."),
    {},
};

}  // namespace
}  // namespace bindsmith::containers::map

namespace bindsmith {
using namespace containers;

void prepare_map(Class &type) {
    static PyType_Slot slots[] = {
        {Py_mp_subscript, as_slot(map::subscript)}, {Py_mp_ass_subscript, as_slot(map::assign_subscript)}, {}};
    static PyType_Slot unique[] = {{Py_tp_richcompare, as_slot(map::compare)}, {}};
    add_keyed_protocol(type);
    add_slots(type, slots);
    add_methods(type, map::methods);
    set_attribute(type, "__reversed__", Py_None);
    if (type.container->flags & Container::multiple) return;
    add_slots(type, unique);
    join_abstract_class(type, "MutableMapping", {"keys", "values", "items", "update"});
}

}  // namespace bindsmith
