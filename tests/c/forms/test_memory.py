import sys

import pytest


def test_text_that_goes_into_a_mutable_field_is_kept(m):
    made, own = m.note_referring_to("".join(["a"] * 600)), m.note()
    m.note_add_reference(own, "".join(["b"] * 600))
    others = ["c" * size for size in range(590, 610)]
    assert (made.text, own.text, len(others)) == ("a" * 600, "b" * 600, 20)


def test_a_free_function_refuses_pythons_memory(m):
    with pytest.raises(ValueError, match="would free memory that is Python's"):
        m.memory_free(bytearray(600))


def test_an_unnamed_size_counts_its_buffer(m):
    journal, buffer = m.journal_new(), bytearray(3)
    assert (m.journal_fread(journal, buffer), buffer) == (3, b"jjj")
    with pytest.raises(ValueError, match="the count is 5000"):
        m.journal_fread(journal, buffer, 5000)


def test_an_assigned_array_limits_the_capacity(m):
    numbers = m.numbers()
    for _ in range(2):
        numbers.values = [1, 2]
        assert numbers.capacity == 2
        for value in range(900):
            m.numbers_push(numbers, value)
    assert (numbers.count, numbers.values[1], numbers.values[-1]) == (902, 2, 899)


def test_a_flexible_array_has_its_count(m):
    run = m.run_of(3)
    assert run.items == [0, 0, 7]
    with pytest.raises(ValueError, match="len"):
        run.len = 4


def test_lists_go_into_a_field_and_come_out_with_their_counts(m):
    command = m.command()
    command.args = ["echo", "hi"]
    assert m.command_last(command) == "hi"
    assert ([each.y for each in m.pairs_get()[0]], list(m.names_get()[0]), m.text_new()) == ([2, 4], ["a", "b"], "new")


def test_a_callback_fills_an_array_of_numbers(m):
    def double(source, target, frames):
        for index in range(frames):
            target[index] = 2 * source[index]

    assert m.mix(double) == 4


def test_a_cast_between_structs_that_start_alike(m):
    timer = m.timer_watcher()
    timer.kind = 3
    assert m.watcher_kind(m.cxx.cast(timer, m.watcher)) == 3
    with pytest.raises(TypeError, match="it is not one"):
        m.cxx.cast(m.watcher(), m.timer_watcher)


def test_a_close_that_fails_is_reported(m, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: reported.append(str(report.exc_value)))
    with m.volume_open(0), m.volume_open(-2):
        m.volume_open(-3)
    assert reported == [f"volume_close failed with status {status}" for status in (-3, -2)]
