"""Each object is deleted once."""

import copy
import gc
import weakref
from operator import attrgetter

import pytest


@pytest.mark.parametrize("factory", ["released", "wrapped", "unwrapped", "by_pointer", "by_reference"])
def test_python_deletes_what_a_visible_factory_makes(visible, factory, counter):
    alive = counter(visible)
    item = getattr(visible.owning, factory)(7)
    assert item.value == 7
    del item
    assert alive() == 0


def test_python_deletes_a_new_container(visible, counter):
    alive, items = counter(visible), visible.owning.new_items(3)
    assert len(items) == 3
    del items
    assert alive() == 0


def test_a_new_container_may_go_back_to_be_deleted(visible, counter):
    alive, items = counter(visible), visible.owning.new_items(3)
    visible.owning.delete_items(items)
    del items
    assert alive() == 0


def test_a_list_is_not_given_to_be_deleted(visible):
    with pytest.raises(TypeError, match="or delete it, so a copy will not do"):
        visible.owning.delete_items([visible.Item(1)])
    with pytest.raises(TypeError, match="missing"):
        visible.owning.delete_items()


def test_out_parameter_that_is_left_alone_keeps_its_owner(visible, counter):
    alive, holder = counter(visible), visible.owning.Smart()
    visible.owning.unless_given(holder.get())
    assert alive() == 1


def test_object_from_an_out_parameter_keeps_what_it_points_at(visible, counter):
    alive = counter(visible)
    source = visible.owning.open_source(visible.Item(7))
    assert alive() == 1
    assert source.read() == 7
    del source
    assert alive() == 0


@pytest.mark.parametrize("was_borrowed", [False, True])
@pytest.mark.parametrize("name", ["Smart", "Raw", "Stack"])
def test_released_member_is_pythons(visible, name, was_borrowed, counter):
    alive, holder = counter(visible), getattr(visible.owning, name)()
    borrowed = holder.get() if was_borrowed else None
    item = holder.give_up()
    del holder, borrowed
    assert item.value == 7
    del item
    assert alive() == 0


def test_container_of_pointers_that_the_destructor_deletes_is_not_copied(visible):
    with pytest.raises(TypeError, match=r"cannot .*Stack"):
        copy.copy(visible.owning.Stack())


def test_cpp_deletes_what_an_override_returns_as_a_unique_ptr(visible, counter):
    class Maker(visible.owning.Maker):
        def make(self):
            return visible.Item(7)

    alive = counter(visible)
    assert visible.owning.value_made_by(Maker()) == 7
    assert alive() == 0


def test_clone_is_pythons_although_an_overrider_returns_null(visible, counter):
    alive = counter(visible)
    visible.owning.Shape().clone()
    assert alive() == 0


@pytest.mark.parametrize("name", ["Counted.lose", "Counted.finish", "lose"])
def test_object_that_may_delete_itself(visible, name, counter):
    alive, counted, end = counter(visible), visible.owning.Counted(), attrgetter(name)(visible.owning)
    end(counted, False)
    assert counted.read() == 7
    end(counted, True)
    with pytest.raises(ValueError, match="no longer valid"):
        counted.read()
    del counted
    assert alive() == 0


@pytest.mark.parametrize("name", ["Tree", "SmartTree", "Chain", "Branch"])
def test_collector_destroys_each_node_of_a_tree_once(visible, name, counter):
    alive, make = counter(visible), getattr(visible.owning, name)
    root = make()
    leaves = [make(make(root)) for _ in range(3)]
    assert alive() == 7
    del root, leaves
    assert alive() == 0


@pytest.mark.parametrize("name", ["Tree", "SmartTree", "Chain"])
def test_scope_destroys_a_tree_whose_names_remain(visible, name, counter):
    alive, make = counter(visible), getattr(visible.owning, name)
    with visible.cxx.scope():
        nodes = [make()]
        nodes += [make(nodes[0]), make(nodes[0])]
    assert alive() == 0


def test_prebuilt_parent_keeps_a_temporary_child(prebuilt, counter):
    alive, root = counter(prebuilt), prebuilt.Widget()
    prebuilt.Widget(prebuilt.Widget(root))
    gc.collect()
    assert root.descendants() == 2
    del root
    assert alive() == 0


def test_prebuilt_child_moves_to_another_parent(prebuilt, counter):
    alive, first, second = counter(prebuilt), prebuilt.Widget(), prebuilt.Widget()
    prebuilt.Widget(first).move_to(second)
    del first
    gc.collect()
    assert second.descendants() == 1
    del second
    assert alive() == 0


def assert_is_deleted_once(alive, make, end):
    item = make(7)
    end(item)
    with pytest.raises(ValueError, match="no longer valid"):
        _ = item.value
    del item
    assert alive() == 0


@pytest.mark.parametrize("maker", ["Item", "owning.released", "owning.by_pointer"])
@pytest.mark.parametrize("ender", ["end_by_reference", "end_by_pointer", "end_untyped"])
def test_visible_call_deletes_indirectly(visible, maker, ender, counter):
    assert_is_deleted_once(counter(visible), attrgetter(maker)(visible), getattr(visible.owning, ender))


@pytest.mark.parametrize("ender", ["finish_by_reference", "finish_by_pointer", "destroy_untyped"])
def test_prebuilt_call_deletes_indirectly(prebuilt, ender, counter):
    assert_is_deleted_once(counter(prebuilt), prebuilt.Item, getattr(prebuilt, ender))


def test_call_deletes_the_elements_of_a_list(visible, counter):
    assert_is_deleted_once(counter(visible), visible.Item, lambda item: visible.owning.end_each([item]))


@pytest.mark.parametrize("factory", ["released", "by_pointer"])
def test_raw_result_is_deleted_by_a_call_that_is_not_given_it(visible, factory, counter):
    owning = visible.owning
    assert_is_deleted_once(
        counter(visible), getattr(owning, factory), lambda item: owning.end_at(owning.address_of(item))
    )


def test_child_that_is_taken_out_is_pythons_again(visible, counter):
    alive, root = counter(visible), visible.owning.Branch()
    visible.owning.Branch(root)
    child = root.take(0)
    assert alive() == 2
    del child
    assert alive() == 1


def test_free_list_and_python_take_turns_to_own(visible, counter):
    alive, spares = counter(visible), visible.owning.FreeList()
    spares.put_back(spares.acquire())
    assert alive() == 1
    item = spares.acquire()
    del spares
    assert item.value == 7
    del item
    assert alive() == 0


def test_observer_withdraws_from_a_subject_whose_destructor_deletes_nothing(visible):
    subject = visible.owning.Subject()
    observer = visible.owning.Observer(subject)
    assert subject.count() == 1
    del observer
    assert subject.count() == 0


@pytest.mark.parametrize("name", ["Choice", "Choices"])
def test_object_moves_once_its_keeper_has_let_go(visible, name):
    keeper, item, depot = getattr(visible.owning, name)(), visible.Item(7), visible.owning.Depot()
    keeper.choose(item)
    with pytest.raises(ValueError, match="other objects point into it"):
        depot.add(item)
    keeper.pop()
    depot.add(item)
    with pytest.raises(ValueError, match="no longer valid"):
        _ = item.value


def test_keeper_of_many_notices_each_loss(visible):
    keeper, depot = visible.owning.Choices(), visible.owning.Depot()
    for _ in range(200):
        keeper.choose(depot.make())
    for left in reversed(range(200)):
        depot.shrink()
        with pytest.raises(ValueError, match="has been destroyed or moved"):
            keeper.count()
        keeper.pop()
        assert keeper.count() == left


@pytest.mark.parametrize("is_loaded_first", [False, True])
def test_guess_between_arguments_does_not_reorder_destructors(prebuilt, is_loaded_first):
    gc.collect()
    world, load = prebuilt.World(), prebuilt.Load()
    if is_loaded_first:
        world.add(load)
    world.add(prebuilt.Wagon(load, prebuilt.Sensor(world)))
    world.add(load)
    del world, load
    gc.collect()
    assert prebuilt.Load.alive_at_worlds_end() == 1


def test_prebuilt_query_fills_a_polymorphic_argument(prebuilt, counter):
    alive, shelf, finder = counter(prebuilt), prebuilt.Shelf(), prebuilt.Finder()
    shelf.put(prebuilt.Item(7))
    shelf.search(finder)
    del shelf
    assert alive() == 1
    assert finder.found.value == 7
    del finder
    assert alive() == 0


@pytest.mark.parametrize("name", ["Errand", "Chore", "subclass"])
@pytest.mark.parametrize("ends", ["itself", "by reference"])
def test_polymorphic_object_is_deleted_under_any_name(prebuilt, counter, name, ends):
    count, made = counter(prebuilt), getattr(prebuilt, name, None) or type(name, (prebuilt.Errand,), {})
    for _ in range(20):  # its instance and its storage are reused
        made().run(False)
        weakref.ref(made())
        item = (errand := made()).item
        errand.run(True) if ends == "itself" else prebuilt.see_to(errand)
        with pytest.raises(ValueError, match="no longer valid"):
            errand.run(False)
        with pytest.raises(ValueError, match="no longer valid"):
            _ = item.value
    del errand, item
    assert count() == 0


def test_receiver_that_is_deleted_under_any_name(prebuilt, counter):
    count, job = counter(prebuilt), prebuilt.Job()
    job.finish()
    with pytest.raises(ValueError, match="no longer valid"):
        job.finish()
    del job
    assert count() == 0


def test_const_pointer_that_is_deleted_under_any_name(prebuilt, counter):
    count, item = counter(prebuilt), prebuilt.Item(1)
    prebuilt.retire(item)
    with pytest.raises(ValueError, match="no longer valid"):
        prebuilt.retire(item)
    del item
    assert count() == 0


def test_a_member_or_an_element_is_never_deleted(visible):
    order = visible.owning.Order()
    for part in (order.item, order.spares[0]):
        with pytest.raises(ValueError, match=r"would delete this .*Item, which lies in another.*`destroys: \[\]`"):
            visible.owning.consume(part)
        assert part.value == 3
