"""Classes with `operator->`, classes derived from shared_ptr, deleters, and shared_ptr<void>."""

import gc

import pytest


def test_an_arrow_forwards_fields_and_methods(m):
    box = m.TurboBox()
    box.power = 20
    assert (box.boost(1), box.label, box.pressure(), box.cylinders()) == (21, "v8", 2, 6)
    assert box.access().power == 21
    assert "boost" in dir(box)
    assert m.TurboBox.boost(box, by=1) == 22


def test_an_arrow_forwards_calls_and_items(m):
    box, cursor = m.ShelfBox(), m.ShelfCursor()
    box[0] = 3
    assert (box[-1], box(2), list(box), len(box), 5 in box) == (5, 6, [3, 5], 2, True)
    assert (cursor[0], cursor(2), hasattr(cursor, "__len__")) == (-1, 8, False)
    assert (m.Turbo()(), m.TurboBox()(), callable(m.EngineBox())) == (2, 2, False)  # by the rule `callable`
    box.reset()
    with pytest.raises(ValueError, match="points at nothing"):
        box[0]


def test_forwarded_items_do_not_make_a_handle_a_sequence(m):
    box = m.ShelfBox()
    assert m.taken_as(box) == "shelf"
    box.reset()
    assert box


def test_items_are_not_forwarded_through_a_proxy(m):
    assert m.Cupboard()(2) == 8
    assert not hasattr(m.Cupboard, "__iter__")


def test_its_own_members_go_first(m):
    assert m.EngineBox().size() == 1


def test_an_unknown_attribute_is_not_forwarded(m):
    with pytest.raises(AttributeError, match="pressure"):
        m.EngineBox().pressure()


def test_an_empty_one_raises(m):
    box = m.EngineBox()
    box.reset()
    with pytest.raises(ValueError, match=r"cannot use `power`: this templates\.EngineBox points at nothing"):
        box.power += 1
    with pytest.raises(ValueError, match="points at nothing"):
        m.power_of(box)


def test_one_that_is_false_is_not_followed(m):
    maybe = m.MaybeEngine()
    for use in (lambda: maybe.boost(1), maybe.access, maybe.dereference, lambda: m.power_of(maybe)):
        with pytest.raises(ValueError, match=r"requires `bool\(self\)`"):
            use()
    maybe.held = m.Engine()
    assert (maybe.boost(1), maybe.dereference().power) == (11, 11)


def test_a_smart_pointer_to_characters_is_not_cut_to_its_first(m, reasons):
    assert (m.duplicate("hi"), m.duplicate(""), m.one_letter()) == ("hi", None, "a")
    assert reasons["lib::samples()"] == reasons["lib::shared_bytes()"] == "unknown-length"


def test_a_const_one_refuses_writes(m):
    with pytest.raises(TypeError, match="read-only"):
        m.Garage().view().power = 1


def test_arrows_chain(m):
    garage = m.Garage()
    garage.power = 5
    assert (garage.box.power, m.power_of(garage), m.Loop().laps) == (5, 5, 3)


def test_a_forwarded_method_outlives_its_holder(m):
    boost = m.EngineBox().boost
    gc.collect()
    assert boost(1) == 11


def test_a_subclass_has_attributes_of_its_own_too(m):
    class Named(m.EngineBox):
        def __init__(self):
            self.name = "mine"
            super().__init__()

    assert (Named().name, Named().power) == ("mine", 10)


def test_it_stands_for_what_it_points_to(m):
    box, car = m.TurboBox(), m.Car()
    m.tune(box)
    car.fit(box)
    assert m.power_of(box) == 99
    del box
    assert car.power() == 99


def test_a_template_derived_from_shared_ptr_is_its_target(m):
    made = m.create_filter()
    assert type(made) is m.Filter is m.FilterPtr
    assert (m.run(made), m.run_bare(made), m.run(m.Filter())) == (7, 7, 7)
    del made
    assert m.Filter.alive == 0


def test_such_a_template_takes_a_python_subclass(m):
    class Doubling(m.Filter):
        def apply(self):
            return 14

    assert m.run(Doubling()) == 14


def test_a_derived_class_with_a_field_forwards(m):
    tagged = m.tagged_filter()
    assert (tagged.tag, tagged.apply(), bool(tagged)) == ("t", 7, True)
    assert (m.run_tagged(tagged), m.run_tagged(m.Filter()), m.run_shared(tagged)) == (7, 7, 7)


@pytest.fixture
def returned(m):
    """What the deleters have added up since the test began."""
    gc.collect()
    before = m.returned
    return lambda: m.returned - before


def test_a_result_keeps_its_deleter(m, returned):
    assert m.lease(3).id == 3
    assert returned() == 10


def test_a_pool_takes_back_an_object_that_lies_in_it(m):
    rack = m.Rack()
    rack.put(rack.take())
    assert rack.out == 0


def test_a_file_is_closed_by_its_deleter(m, returned):
    m.scratch_file()
    assert returned() == 7
    file = m.scratch_file()
    assert [m.write_dot(file), m.write_dot(file)] == [1, 2]


def test_the_deleter_spares_an_object_that_cpp_has_deleted(m, returned):
    slot = m.lease(3)
    m.discard_if_odd(slot)
    with pytest.raises(ValueError, match="no longer valid"):
        slot.id  # noqa: B018
    del slot
    assert returned() == 0


@pytest.mark.parametrize(("make", "take", "weight"), [("lease", "give_back", 10), ("borrow", "end_borrowing", 1)])
def test_the_deleter_goes_back_with_its_object(m, returned, make, take, weight):
    slot = getattr(m, make)(4)
    assert getattr(m, take)(slot) == 4
    assert returned() == weight
    with pytest.raises(ValueError, match="Slot"):
        slot.id += 1


def test_a_deleter_that_only_deletes_takes_any_object(m, returned):
    assert m.give_back(m.Slot(id=5)) == 5
    assert returned() == 1


def test_another_deleter_is_never_made_up(m):
    for slot in (m.Slot(id=1), m.lease(1)):
        with pytest.raises(ValueError, match="only an object that came with such a deleter"):
            m.Pool().release(slot)
        assert slot.id == 1


def test_a_const_reference_only_borrows(m, returned):
    slot = m.lease(2)
    assert (m.peek(slot), m.peek(slot), returned()) == (20, 20, 0)


@pytest.mark.parametrize(("make", "weight"), [("lease", 10), ("Slot", 0)])
def test_a_declined_object_comes_back(m, returned, make, weight):
    slot = getattr(m, make)(3)
    assert not m.take_if_even(slot)
    assert (slot.id, returned()) == (3, 0)
    del slot
    assert returned() == weight


def test_an_accepted_object_is_gone(m, returned):
    assert m.take_if_even(m.lease(2))
    assert returned() == 10


def test_an_object_in_use_stays(m):
    slot = m.lease(1)
    data = slot.data
    with pytest.raises(ValueError, match="other objects point into it"):
        m.give_back(slot)
    assert list(data) == [1, 2]


def test_deleters_in_containers_and_fields(m, returned):
    assert m.give_all_back([m.lease(1), m.lease(2)]) == 2
    tenant = m.Tenant()
    tenant.held = m.lease(7)
    assert (tenant.held.id, returned()) == (7, 20)
    tenant.held = None
    assert returned() == 30


@pytest.mark.parametrize("method", ["acquire", "subscribe"])
def test_a_deleter_keeps_the_object_that_it_may_use(m, method):
    gc.collect()
    held = getattr(m.Pool(), method)()
    assert m.Pool.alive == 1
    del held
    assert m.Pool.alive == 0


def test_an_object_goes_back_to_its_pool(m):
    pool = m.Pool()
    pool.release(pool.acquire())
    pool.acquire()
    assert pool.idle_count() == 2


def test_a_shared_void_is_a_token(m, returned):
    token = m.guard()
    assert returned() == 0
    del token
    assert returned() == 100
    assert m.no_guard() is None


def test_a_null_token_still_guards(m):
    pool = m.Pool()
    tokens = [pool.subscribe(), pool.subscribe()]
    assert pool.subscriber_count() == 2
    m.cxx.close(tokens[0])
    assert pool.subscriber_count() == 1


def test_a_token_goes_back_to_cpp(m, returned):
    context = m.Context()
    context.attach(m.guard())
    assert returned() == 0
    context.detach()
    assert returned() == 100


def test_a_shared_void_takes_and_returns_an_object(m):
    context, made = m.Context(), m.Filter()
    context.attach(made)
    assert context.attached() is made
    del made
    assert m.Filter.alive == 1
    context.detach()
    assert m.Filter.alive == 0


@pytest.mark.parametrize("make", ["Line", "make_line"])
def test_a_temporary_handle_does_not_delete_its_object(m, make):
    line = getattr(m, make)()
    before = m.cxx.total_count()
    assert [m.degree_of(line) for _ in range(50)] == [1] * 50
    assert m.cxx.total_count() <= before + 1
    assert (line.degree(), m.Transient.alive) == (1, 1)
    del line
    assert m.Transient.alive == 0


def test_a_stored_handle_keeps_its_object(m):
    edge, line = m.Edge(), m.Line()
    edge.curve = line
    del line
    assert edge.curve.degree() == 1
    del edge
    gc.collect()
    assert m.Transient.alive == 0


def test_a_stored_handle_keeps_a_python_subclass(m):
    class Cubic(m.Curve):
        def degree(self):
            return 3

    edge, cubic = m.Edge(), Cubic()
    edge.curve = cubic
    del cubic
    gc.collect()
    assert m.degree_of(edge.curve) == 3
    del edge
    gc.collect()
    assert m.Transient.alive == 0


def test_a_counted_object_from_a_unique_ptr_has_a_count(m):
    tree, node = m.Tree(), m.unique_node(False)
    tree.root = node
    assert (node.count, m.weight_of(node), m.unique_node(True)) == (2, 1, None)
    del node
    assert tree.weight() == 1


def test_a_handle_gets_no_object_that_has_another_owner(m):
    tree = m.Tree()
    for node in (tree.inner, m.shared_node()):
        with pytest.raises(ValueError, match="lies in another object, or a shared_ptr owns it"):
            tree.root = node


@pytest.mark.parametrize("in_a_cycle", [False, True])
def test_a_counted_subclass_lasts_as_long_as_its_last_count(m, in_a_cycle):
    class Heavy(m.Node):
        def __init__(self):
            super().__init__()
            self.own, self.itself = 7, self if in_a_cycle else None

        def weight(self):
            return self.own

    gc.collect()
    tree = m.Tree()
    before = m.Node.alive
    Heavy()
    tree.root = Heavy()
    gc.collect()
    assert (tree.weight(), tree.root.own, m.weight_of(tree.root), m.Node.alive) == (7, 7, 7, before + 1)
    tree.root = None
    gc.collect()
    assert m.Node.alive == before


def test_a_handle_takes_none_only_where_a_pointer_would(m):
    with pytest.raises(TypeError, match=r"weight_of.*None"):
        m.weight_of(None)
    assert (m.is_set(None), m.is_set(), m.is_set(m.Node())) == (False, False, True)


def test_a_member_is_refused_for_a_handle_that_no_preset_names(m):
    sketch = m.Sketch()
    with pytest.raises(ValueError, match=r"would delete this .*Line, which lies in another object.*`takes: \[\]`"):
        m.degree_of(sketch.axis)
    assert sketch.axis.degree() == 1
