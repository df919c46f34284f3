import pytest


def test_text_that_goes_into_a_mutable_field_is_kept(m):
    made, own = m.note_referring_to("".join(["a"] * 600)), m.note()
    m.note_add_reference(own, "".join(["b"] * 600))
    others = ["c" * size for size in range(590, 610)]
    assert (made.text, own.text, len(others)) == ("a" * 600, "b" * 600, 20)


def test_a_free_function_refuses_pythons_memory(m):
    with pytest.raises(ValueError, match="would free memory that is Python's"):
        m.memory_free(bytearray(600))
