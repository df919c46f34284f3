"""Threads and locks that only a prebuilt library's symbols, or another module, reveal."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).with_name("hidden")
FILES = {"depot.hpp": (HERE / "depot.hpp").read_text()}
PRESET = "headers: [depot.hpp]\nnamespaces: [depot]\nlibraries: [depot]\n"


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """The folder of each build of the library, by the macro that chose it."""
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in ("PLAIN", "LOCKS", "THREADS")}
    for kind, folder in folders.items():
        options = ["-std=c++17", "-shared", "-fPIC", "-pthread", f"-D{kind}", "-Wl,-soname,libdepot.so"]
        subprocess.run(["g++", *options, HERE / "depot.cpp", "-o", folder / "libdepot.so"], check=True)
    return folders


@pytest.fixture(scope="module")
def parent(build, libraries):
    preset = build.preset("depot", PRESET, FILES)
    if not (library := preset.with_name("libdepot.so")).exists():
        library.write_bytes((libraries["PLAIN"] / library.name).read_bytes())
    return preset


def run(folder, script, library=None):
    preloaded = str(library / "libdepot.so") if library else ""  # in place of the one that the module was linked with
    environment = {**os.environ, "PYTHONPATH": str(folder), "LD_PRELOAD": preloaded}
    command = [sys.executable, "-c", "import threading, time\n" + textwrap.dedent(script)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize(("kind", "holds"), [("PLAIN", True), ("LOCKS", True), ("THREADS", False)])
def test_only_threads_cost_a_lone_python_thread_the_gil(build, parent, libraries, kind, holds):
    script = "import depot; depot.subscribe(int); print(depot.holds_gil())"
    assert run(build.folder(parent), script, libraries[kind]) == str(holds)


def test_a_worker_calls_back(build, parent, libraries):
    script = "import depot; depot.subscribe(lambda: print('called')); depot.notify()"
    assert run(build.folder(parent), script, libraries["THREADS"]) == "called"


def test_a_callback_under_a_lock(build, parent, libraries):
    script = """
        import depot
        board, inside = depot.Board(), threading.Event()
        threading.Thread(target=board.announce, args=(lambda: inside.set() or time.sleep(0.05),)).start()
        inside.wait()
        print(board.announcements())
    """
    assert run(build.folder(parent), script, libraries["LOCKS"]) == "1"


@pytest.mark.parametrize("kind", ["LOCKS", "THREADS"])
@pytest.mark.parametrize(
    "names",
    [
        "depot.Mailbox, depot.Mailbox.post, depot.Mailbox.receive",
        "depot.Mailbox, depot.Mailbox.post, depot.Mailbox.next_letter",
        "depot.subscribe(int) or depot.Mailbox, depot.Mailbox.post, depot.Mailbox.next_letter",
        "depot.Mailbox, depot.Mailbox.post, depot.Mailbox.look_often",
        "depot.Mailbox, lambda box, _: box.ring(), lambda box: box.doze() or 7",
        "depot.channel_new, depot.channel_post, depot.channel_pop",
    ],
)
def test_a_hidden_queue_waits_for_another_python_thread(build, parent, libraries, kind, names):
    script = f"""
        import depot
        make, post, receive = {names}
        threading.Timer(0.05, post, (queue := make(), 7)).start()
        print(receive(queue))
    """
    assert run(build.folder(parent), script, libraries[kind]) == "7"


@pytest.mark.parametrize("kind", ["PLAIN", "LOCKS", "THREADS"])
def test_a_pipe_waits_for_another_python_thread(build, parent, libraries, kind):
    script = """
        import depot, os
        pipe = depot.Pipe()
        for receive in pipe.byte, pipe.byte_when_ready:
            threading.Timer(0.05, os.write, (pipe.input(), b"a")).start()
            print(receive())
        threading.Timer(0.05, open(pipe.output(), "rb").read, [1 << 20]).start()
        print(pipe.flood(1 << 20))
    """
    assert run(build.folder(parent), script, libraries[kind]).split() == ["97", "97", str(1 << 20)]


def test_two_threads_wait_in_one_function_for_each_other(build, parent, libraries):
    script = """
        import depot, socket
        here, there = socket.socketpair()
        echo = lambda: [there.send(bytes([depot.byte_from(there.fileno())])) for _ in range(9)]
        threading.Thread(target=echo).start()
        print(bytes(here.send(bytes([each])) and depot.byte_from(here.fileno()) for each in b"ping pong").decode())
    """
    assert run(build.folder(parent), script, libraries["LOCKS"]) == "ping pong"


def test_that_thread_may_use_other_objects_of_the_library(build, parent, libraries):
    script = """
        import depot, os
        reader, writer = depot.Pipe(), depot.Pipe()
        os.dup2(reader.input(), writer.input())
        threading.Timer(0.05, writer.flood, [1]).start()
        print(chr(reader.byte()))
    """
    assert run(build.folder(parent), script, libraries["LOCKS"]) == "x"


@pytest.mark.parametrize("kind", ["PLAIN", "LOCKS", "THREADS"])
def test_another_thread_may_use_the_object_of_an_idle_event_loop(build, parent, libraries, kind):
    script = """
        import depot
        pipe, seen = depot.Pipe(), []
        threading.Timer(0.05, lambda: [pipe.post(each) for each in "abq"]).start()
        print(pipe.dispatch(seen.append), seen)
    """
    assert run(build.folder(parent), script, libraries[kind]) == "2 [97, 98]"


@pytest.mark.parametrize("kind", ["PLAIN", "THREADS"])
@pytest.mark.parametrize(
    "interrupt", ["signal.setitimer(signal.ITIMER_REAL, 0.05)", "signal.raise_signal(signal.SIGALRM)"]
)
def test_an_event_loop_shows_errors_at_once_and_ends_at_ctrl_c(build, parent, libraries, kind, interrupt):
    script = f"""
        import depot, signal, sys
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        sys.unraisablehook = lambda info: print(info.exc_type.__name__)
        pipe = depot.Pipe()
        pipe.post("a"), pipe.post("b")
        try:
            pipe.dispatch(lambda byte: {interrupt} if byte == ord("b") else 1 // 0)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run(build.folder(parent), script, libraries[kind]).split() == ["ZeroDivisionError", "interrupted"]


@pytest.mark.parametrize("kind", ["PLAIN", "THREADS"])
def test_a_call_that_polls_is_cancelled_but_otherwise_keeps_its_turn(build, parent, libraries, kind):
    script = """
        import depot
        engine = depot.Engine()
        threading.Timer(0.05, engine.cancel).start()
        engine.idle()
        threads = [threading.Thread(target=engine.count_slowly) for _ in range(2)]
        [each.start() for each in threads], [each.join() for each in threads]
        print(engine.count_slowly())
    """
    assert run(build.folder(parent), script, libraries[kind]) == "3"


def test_an_unrelated_thread_with_a_time_limit_only_delays_a_queue(build, parent, libraries):
    script = """
        import depot, faulthandler
        faulthandler.dump_traceback_later(100)
        threading.Timer(0.05, (box := depot.Mailbox()).post, [7]).start()
        print(box.next_letter())
    """
    assert run(build.folder(parent), script, libraries["THREADS"]) == "7"


def test_a_mutex_that_is_held_between_calls(build, parent, libraries):
    script = """
        import depot
        box = depot.Mailbox()
        box.hold()
        (reader := threading.Thread(target=lambda: print(box.peek()))).start()
        time.sleep(0.1), box.let_go(), reader.join()
    """
    assert run(build.folder(parent), script, libraries["LOCKS"]) == "0"


@pytest.mark.parametrize("count", ["box.count_post", "box.count_after_pause"])
def test_a_call_whose_wait_ends_by_itself_keeps_its_turn(build, parent, libraries, count):
    script = f"""
        import depot
        box = depot.Mailbox()
        threads = [threading.Thread(target=lambda: [{count}() for _ in range(20)]) for _ in range(3)]
        [each.start() for each in threads], [each.join() for each in threads]
        print({count}())
    """
    assert run(build.folder(parent), script, libraries["THREADS"]) == "61"


@pytest.mark.parametrize("kind", ["PLAIN", "THREADS"])
def test_a_failed_assertion_raises(build, parent, libraries, kind):
    script = """
        import depot
        depot.subscribe(int)
        try:
            depot.half(3)
        except AssertionError as error:
            print(str(error).partition(": ")[2], depot.half(4))
    """
    assert run(build.folder(parent), script, libraries[kind]) == "assert(even % 2 == 0) failed 2"


def test_a_worker_that_asserts_on_a_default_result_ends_alone(build, parent, libraries):
    script = """
        import depot, queue, sys
        errors = queue.Queue()
        sys.unraisablehook = lambda info: errors.put(info.exc_type.__name__)
        depot.insist_on_worker(lambda: time.sleep(0.05) or 1 // 0)
        print(errors.get(), errors.get())
    """
    assert run(build.folder(parent), script, libraries["THREADS"]) == "ZeroDivisionError AssertionError"


def test_a_callable_given_to_an_heir_counts_for_its_parent(build, parent, libraries):
    header = """#include "depot.hpp"
        namespace branch { inline void join(std::function<void()> listener) { depot::subscribe(listener); } }
    """
    text = f"inherit: [{parent}]\nheaders: [branch.hpp]\nnamespaces: [branch]\n"
    heir = build.preset("branch", text, {"branch.hpp": header})
    script = "import branch, depot; branch.join(lambda: print('called')); depot.notify()"
    assert run(build.folder(heir), script, libraries["THREADS"]) == "called"


def test_an_unrelated_thread_cannot_wake_a_library_without_threads(build):
    crew = Path(__file__).with_name("library") / "crew.hpp"
    preset = build.preset("post", "headers: [crew.hpp]\nonly: [crew::Mailbox]\n", {"crew.hpp": crew.read_text()})
    script = """
        import faulthandler, post
        faulthandler.dump_traceback_later(100)  # starts a thread that Python does not list
        box = post.Mailbox()
        threading.Timer(0.05, box.put, [7]).start()
        print(box.take())
    """
    assert run(build.folder(preset), script) == "7"
