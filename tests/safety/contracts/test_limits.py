"""What no header shows of prebuilt code, each with the rule that docs/lifetimes.md gives for it."""

import pytest

GONE = "no longer valid"


def test_public_container_whose_pointers_python_keeps_itself(prebuilt, counter):
    count, crate = counter(prebuilt), prebuilt.Crate()
    crate.add(item := prebuilt.Item(1))
    crate.clear()
    del item
    assert count() == 0


def test_child_that_withdraws_from_a_parent_that_deletes_nothing(prebuilt, counter):
    count, keep = counter(prebuilt), prebuilt.Keep()
    ward = prebuilt.Ward(keep)
    assert keep.count() == 1
    del keep, ward
    assert count() == 0


def test_lone_pointer_to_an_array_of_objects(prebuilt):
    with pytest.raises(ValueError, match="needs 4 elements in `corners`, which has 1"):
        prebuilt.square(prebuilt.Corner())


def test_keeper_that_hides_its_pointer_ends_with_its_target(prebuilt, counter):
    count, stock, gauge = counter(prebuilt), prebuilt.Stock(), prebuilt.Gauge()
    gauge.measure(stock.add(5))
    stock.add(6)
    stock.drop()
    assert gauge.read() == 5
    stock.drop()
    with pytest.raises(ValueError, match=GONE):
        gauge.read()
    del gauge
    assert count() == 0


def test_such_a_keeper_ends_with_what_python_made(prebuilt, counter):
    count, gauge = counter(prebuilt), prebuilt.Gauge()
    gauge.measure(prebuilt.Item(4))
    assert count() == 2
    gauge.measure(item := prebuilt.Item(5))
    prebuilt.destroy_untyped(item)
    with pytest.raises(ValueError, match=GONE):
        gauge.read()
    del gauge, item
    assert count() == 0
