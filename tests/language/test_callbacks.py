import gc
import threading
import weakref

import pytest


def test_std_function(m):
    assert m.apply(lambda x: x * 2, 4) == 8
    assert m.apply_or(4) == 4
    assert m.apply_or(4, None) == 4
    assert m.apply(m.adder(2), 1) == 3
    with pytest.raises(ZeroDivisionError, match="by zero"):
        m.apply(lambda x: x // 0, 1)
    for wrong in None, lambda x: "text":
        with pytest.raises(TypeError, match=r"must be a callable|the result of the callback"):
            m.apply(wrong, 1)


def test_function_field(m):
    button, seen = m.Button(), []
    assert button.on_click is None
    button.on_click = handler = seen.append
    button.click()
    assert seen == ["left"]
    assert button.on_click is handler


def test_an_argument_expires_with_its_callback(m):
    kept = []

    def draw(canvas):
        canvas.text = "drawn"
        kept.append(canvas)

    assert m.paint(draw) == "drawn"
    with pytest.raises(ValueError, match="is no longer valid"):
        _ = kept[0].text


def test_c_function_pointer_with_user_data(m):
    assert m.each(4, lambda index: index) == 6
    with pytest.raises(ZeroDivisionError, match="by zero"):
        m.each(2, lambda index: 1 // index)
    timer, seen = m.Timer(), []
    timer.set(lambda text: seen.append(text))
    gc.collect()
    timer.fire()
    assert seen == ["now"]


def test_a_c_callback_that_is_not_stored_is_not_kept(m):
    def visit(index):
        return 1

    watcher = weakref.ref(visit)
    m.each(1, visit)
    del visit
    assert watcher() is None


def test_callbacks_from_another_thread(m):
    assert m.on_thread(lambda: threading.current_thread() is not threading.main_thread()) == 1
    seen = []
    worker = m.Worker()
    worker.start(lambda: seen.append(1))
    worker.wait()
    worker.start(lambda: seen.append(2))
    del worker
    assert seen == [1, 2]
