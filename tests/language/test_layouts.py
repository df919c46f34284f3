"""Packed and over-aligned classes."""

import copy

import numpy as np


def test_packed_fields_are_written_in_place(m):
    frame = m.layouts.Frame()
    frame.kind, frame.length = 1, 20
    frame.ports[1] = 300
    frame.stamp.seconds = 4000
    frame.flags[0] = 7
    assert m.layouts.sum(frame) == 4321
    assert list(frame.flags) == [7, 0]


def test_packed_arrays_are_assigned_whole(m):
    frame, tagged, partly = (
        m.layouts.Frame(ports=[1, 2], flags=[3, 4]),
        m.layouts.TaggedReals(),
        m.layouts.Partly(),
    )
    tagged.values, partly.counts = [0.5, 1.5], [5, 6]
    assert list(frame.ports) == [1, 2]
    assert list(frame.flags) == [3, 4]
    assert list(tagged.values) == [0.5, 1.5]
    assert list(partly.counts) == [5, 6]


def test_an_anonymous_union_is_packed_with_its_class(m):
    assert m.layouts.Address(halves=[1, 1]).whole == 0x10001


def test_a_buffer_describes_packed_records(m):
    assert np.asarray(m.layouts.Log().records)["value"].tolist() == [1.5, 2.5]


def test_every_way_of_making_an_object_aligns_it(m):
    lanes = [lane for _ in range(20) for lane in (m.layouts.Lane(), m.layouts.make_lane(), copy.copy(m.layouts.Lane()))]
    assert all(lane.aligned() for lane in lanes)
