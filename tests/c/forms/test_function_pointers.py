import array
import gc
import shutil
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import pytest


def adder(amount):
    return lambda x: x + amount


def test_without_user_data(m):
    seen = []
    m.set_handler(lambda event: seen.append(event.code))
    m.set_global(adder(1))
    gc.collect()
    m.fire(7)
    assert (seen, m.call_global(1)) == ([7], 2)


def test_none_and_what_is_no_callable(m):
    assert m.apply(None, 1) == -1
    with pytest.raises(TypeError, match=r"argument 1 \('f'\) must be a callable, not int"):
        m.apply(5, 1)


def test_every_register_and_the_stack_reach_the_callable(m):
    def check(*given):
        pair, big = given[4:6]
        assert [*given[:4], pair.x, pair.y, big.a, big.b, big.c, big.d, *given[6:]] == list(range(1, 20))
        return 0.5

    assert m.mixed(check) == 0.5
    assert m.big_result(lambda n: m.Big(d=n)) == 3


def test_user_data_that_another_call_sets_is_an_argument(m):
    parser, seen, event = m.Parser(), [], m.Event()
    m.SetStartHandler(parser, lambda user, name: seen.append((user and int(user), name)))
    m.Parse(parser)
    m.SetUserData(parser, event)
    m.Parse(parser)
    assert seen == [(None, "a"), (m.cxx.address(event), "a")]


def test_several_share_one_pointer(m):
    assert m.both(adder(1), lambda x: x * 10) == 20
    block, returned = bytearray(2), []
    assert m.allocate_and_free(lambda size: block, lambda address: returned.append(int(address))) == 1
    assert (block, len(returned)) == (b"ok", 1)


def test_a_release_function_ends_the_callable(m):
    assert m.with_cleanup(lambda: 3) == 3
    job, released = (lambda: 4), []
    watched = weakref.ref(job)
    m.schedule(job, lambda: released.append(True))
    del job
    gc.collect()
    assert not released
    assert (m.run_scheduled(), released, watched()) == (4, [True], None)


def test_a_pointer_with_a_length_is_no_user_data(m):
    assert m.sum_bytes(bytearray(b"\1\2"), 2, None) == 3
    seen = []
    assert m.sum_bytes(bytearray(b"\1\2"), seen.append) == 3
    assert isinstance(seen[0], m.cxx.Address)


def test_in_a_field(m):
    hooks = m.Hooks()
    assert hooks.weigh is None
    hooks.weigh = double = lambda user, item: item * 2
    assert (m.weigh(hooks, 4), hooks.weigh) == (8, double)
    watched = weakref.ref(double)
    del double
    hooks.weigh = None
    assert (m.weigh(hooks, 4), watched()) == (-1, None)


def test_as_a_keyword_and_in_a_copy(m):
    first = adder(1)
    watched = weakref.ref(first)
    outer = m.Outer()
    outer.table = m.Table(first=first, second=lambda name, user: len(name) * 100, weight=2)
    del first
    gc.collect()
    assert (m.table_apply(outer.table, 1), outer.table.weight) == (102, 2)
    del outer
    assert watched() is None


def test_a_struct_that_the_library_copies(m):
    table = m.Table(first=adder(5))
    m.install_table(table)
    table.first = None
    del table
    gc.collect()
    assert m.call_installed(1) == 6


def test_a_cycle_through_a_field_is_collected(m):
    class Owner:
        def __init__(self):
            self.table = m.Table(first=self.first)

        def first(self, x):
            return x

    watched = weakref.ref(Owner())
    gc.collect()
    assert watched() is None


def test_in_a_global(m):
    m.global_hook = first = adder(2)
    watched = weakref.ref(first)
    del first
    assert m.call_global_hook(1) == 3
    m.global_hook = m.negate
    assert (m.call_global_hook(1), watched()) == (-1, None)


def test_as_a_callbacks_result(m):
    assert m.choose_and_apply(lambda which: adder(10**which), 0) == 11


def test_a_bound_function_goes_by_its_own_address(m):
    assert (m.is_negate(m.negate), m.is_negate(lambda x: -x), m.apply(m.negate, 2)) == (1, 0, -2)
    assert m.either(abs) == 2


def test_one_callable_has_one_address(m):
    seen = []
    assert (m.same_address(abs, abs), m.same_address(seen.count, seen.count), m.same_address(abs, int)) == (1, 1, 0)


def test_pointer_constants(m):
    assert (m.destructor_value(m.FORMS_TRANSIENT), m.destructor_value(m.FORMS_STATIC)) == (-1, 0)
    with pytest.raises(TypeError, match="is a constant, and no function"):
        m.FORMS_TRANSIENT(None)


def test_many_are_alive_for_as_long_as_their_handle(m):
    bus, first = m.bus_new(), adder(1)
    watched = weakref.ref(first)
    m.bus_listen(bus, first)
    del first
    for _ in range(4999):
        m.bus_listen(bus, adder(1))
    gc.collect()
    assert m.bus_emit(bus, 0) == 5000
    m.bus_free(bus)
    del bus
    gc.collect()
    assert watched() is None


def test_a_setter_replaces_what_its_body_overwrites(m):
    parser, first = m.Parser(), lambda user, name: None
    watched = weakref.ref(first)
    m.SetStartHandler(parser, first)
    del first
    assert watched()
    m.SetStartHandler(parser, print)
    assert watched() is None


def test_what_is_only_called_is_not_kept(m):
    values = array.array("i", [3, 1, 2])
    for call in (lambda f: m.sort_ints(values, f), lambda f: m.exec_rows(1, f), m.just_call):
        callback = lambda a, b=0: a - b if isinstance(a, int) else 0  # noqa: E731
        watched = weakref.ref(callback)
        call(callback)
        del callback
        assert watched() is None
    assert list(values) == [1, 2, 3]


def test_what_is_kept_by_a_guess_is_let_go_in_batches(m):
    alive = weakref.WeakSet()
    m.set_global(adder(7))
    for amount in range(20_000):
        alive.add(callback := adder(amount))
        m.apply(callback, 1)
    assert len(alive) < 15_000
    assert m.call_global(1) == 8


def test_an_exception_is_raised_when_the_call_returns(m):
    with pytest.raises(ZeroDivisionError):
        m.apply(lambda x: 1 // 0, 1)
    with pytest.raises(TypeError, match=r"the result of the callback\(\) must be"):
        m.apply(str, 1)


def test_from_the_librarys_thread(m):
    threads = []
    callback = lambda x: threads.append(threading.get_ident()) or x + 1  # noqa: E731
    assert [m.on_thread(callback, 1), m.on_thread(callback, 2)] == [2, 3]
    assert threading.get_ident() not in threads


def test_callbacks_nest(m):
    assert m.apply(lambda x: m.apply(lambda y: y * 2, x) + 1, 5) == 11


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("give_text", ("abc",)),
        ("give_name", ("abcdef", 3)),
        ("give_attributes", ("a", ["k", "v"])),
        ("give_log", (2, "x=5")),
        ("give_error", ("at 1.5",)),
        ("collate", (b"a", b"xy")),
    ],
)
def test_arguments(m, function, expected):
    seen = []
    getattr(m, function)(lambda *arguments: seen.append(arguments) or 0)
    assert seen == [expected]


def test_lists_with_a_count(m):
    seen = []
    m.exec_rows(1, lambda values, names: seen.append((values, names)) or 0)
    m.give_handles(lambda bus, others: seen.append((bus is others[0], m.bus_emit(others[1], 4), bus)))
    assert (seen[0], seen[1][:2]) == ((["1", None], ["a", "b"]), (True, 4))
    with pytest.raises(ValueError, match="lent only for a callback"):
        m.bus_emit(seen[1][2], 1)


def test_a_buffer_to_fill(m):
    def read(buffer):
        buffer[:2] = b"hi"
        return 2

    out = bytearray(4)
    assert (m.fill_through(read, out), out) == (2, b"hi\0\0")
    with pytest.raises(ValueError, match="put 7 bytes in a buffer of 4"):
        m.fill_through(lambda buffer: buffer.extend(b"abc") or 7, out)


def test_a_pointer_that_comes_back_is_callable(m):
    negate = m.get_negate()
    assert (negate(3), m.is_negate(negate), m.find_negate()) == (-3, 1, negate)
    assert m.get_summer()(values=[1, 2, 3]) == 6
    assert m.builtin_table().second("abc", None) == 3
    with pytest.raises(TypeError, match=r"must be int.*\n.*as a int \(\*\)\(int\)"):
        negate("3")


def test_a_callable_comes_back_as_itself(m):
    m.set_global(callback := adder(1))
    assert m.get_global() is callback
    m.set_global(None)
    assert m.get_global() is None


@pytest.mark.parametrize("is_deleted", [False, True])
def test_no_memory_is_made_executable(m, tmp_path, is_deleted):
    folder = Path(m.__file__).parent
    shutil.copytree(folder, tmp_path / folder.name)
    refuse_gaining_execute = "ctypes.CDLL(None).prctl(65, 1, 0, 0, 0)"  # PR_SET_MDWE, from Linux 6.3 on
    program = f"""if True:
        import ctypes, shutil, c_forms
        {refuse_gaining_execute}
        if {is_deleted}: shutil.rmtree({str(tmp_path / folder.name)!r})
        print(c_forms.apply(abs, -2), "rwx" in open("/proc/self/maps").read())"""
    home = tmp_path if folder.name == "c_forms" else tmp_path / folder.name
    result = subprocess.run([sys.executable, "-c", program], cwd=home, capture_output=True, text=True)
    assert result.stdout == "2 False\n", result.stderr
