"""Giving up the GIL adds no race."""

import copy
import signal
import threading
import time

import crew
from threading_support import IS_FREE_THREADED, ThreadCase, repeated, together

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored


class Turns(ThreadCase):
    def assert_adds_up(self, tally, *actions, times=10):
        together(*(repeated(times, action) for action in actions))
        self.assertEqual(tally.count, times * len(actions))

    def assert_goes_on_in_its_turn(self, visit):
        tally, inside = crew.Tally(), threading.Event()
        together(
            lambda: visit(tally, lambda: inside.set() or time.sleep(0.02)),
            lambda: inside.wait() and tally.add_on_worker(200_000),
        )
        self.assertEqual(tally.count, 2)

    def test_on_one_object(self):
        tally = crew.Tally()
        self.assert_adds_up(tally, *[lambda: tally.add(500)] * 4)

    def test_on_an_object_whose_call_joins_a_thread(self):
        tally = crew.Tally()
        self.assert_adds_up(tally, tally.add_on_worker, tally.add_on_worker, tally.add)

    def test_on_an_object_whose_call_starts_one_thread_after_another(self):
        tally = crew.Tally()
        self.assert_adds_up(tally, *[lambda: tally.add_on_many_workers(100)] * 3)

    def test_on_a_member_and_its_owner(self):
        team = crew.Team()
        lead = team.lead
        self.assert_adds_up(lead, team.add_to_lead, lambda: lead.add(500))

    def test_on_a_keeper_and_what_it_points_at(self):
        team, tally = crew.Team(), crew.Tally()
        team.watch(tally)
        self.assert_adds_up(tally, lambda: team.add_to_watched(500), lambda: tally.add(500))

    def test_on_what_two_objects_share(self):
        tally = crew.Tally()
        self.assert_adds_up(tally, crew.Sharer(tally).add, crew.Sharer(tally).add)

    def test_on_what_copies_share(self):
        for duplicate in copy.copy, crew.Sharer.clone:
            with self.subTest(duplicate):
                sharer = crew.Sharer(tally := crew.Tally())
                self.assert_adds_up(tally, sharer.add, duplicate(sharer).add)

    def test_on_the_elements_of_a_list(self):
        tally = crew.Tally()
        self.assert_adds_up(tally, lambda: crew.add_all([tally]), lambda: tally.add(500))

    def test_on_two_objects_in_either_order(self):
        a, b = crew.Tally(), crew.Tally()
        self.assert_adds_up(a, lambda: a.add_both(b), lambda: b.add_both(a))

    def test_between_the_callbacks_of_workers(self):
        tally = crew.Tally()
        crew.parallel_for(4, lambda _: repeated(10, tally.add, 500)())
        self.assertEqual(tally.count, 40)

    def test_between_a_workers_callback_and_a_python_thread(self):
        tally, pool = crew.Tally(), crew.Pool()
        pool.submit(repeated(20, tally.add, 500))
        repeated(20, tally.add, 500)()
        pool.wait()
        self.assertEqual(tally.count, 40)

    def test_between_a_call_that_waits_and_the_callback_of_an_unrelated_worker(self):
        for add in crew.Tally.add, crew.Tally.add_on_worker:
            with self.subTest(add):
                tally, pool = crew.Tally(), crew.Pool()
                pool.submit(lambda tally=tally: time.sleep(0.02) or tally.add())
                add(tally, 200_000)
                pool.wait()
                self.assertEqual(tally.count, 2)

    def test_a_call_goes_on_after_its_callback_only_in_its_turn(self):
        self.assert_goes_on_in_its_turn(crew.Tally.visit)

    def test_so_does_the_call_whose_callback_starts_the_second_thread(self):
        script = """
            tally = crew.Tally()
            second = threading.Thread(target=tally.add_on_worker, args=(200_000,))
            tally.visit(lambda: second.start() or time.sleep(0.05))
            second.join()
            print(tally.count)
        """
        self.assert_prints(script, "2")

    def test_the_second_thread_waits_for_a_call_that_began_alone(self):
        script = """
            tally = crew.Tally()
            crew.subscribe(int)
            (second := threading.Timer(0.05, tally.add)).start()
            tally.add_on_worker(300_000)
            second.join()
            print(tally.count)
        """
        self.assert_prints(script, "2")

    def test_so_does_a_call_that_holds_the_gil(self):
        self.assert_goes_on_in_its_turn(crew.Tally.visit_with_gil)

    def test_text_for_a_callback_is_read_in_the_calls_turn(self):
        tally, heard = crew.Tally(), []
        together(repeated(3000, tally.record, 1), repeated(3000, tally.announce, heard.append))
        self.assertEqual({text.strip("x") for text in heard}, {""})

    def test_a_field_is_written_after_the_call_and_not_during_it(self):
        tally = crew.Tally()
        together(lambda: tally.add(200_000), lambda: time.sleep(0.05) or setattr(tally, "count", 100))
        self.assertIn(tally.count, (100, 101))

    def test_with_a_gil_on_a_global_too(self):
        if not IS_FREE_THREADED:
            counts = [count for each in together(*[repeated(10, crew.add_to_global)] * 3) for count in each]
            self.assertEqual(len(set(counts)), 30)

    def test_on_a_container_and_its_iterator(self):
        numbers = crew.IntVector()
        together(*[repeated(2000, numbers.append, 1)] * 3)
        items = iter(numbers)
        self.assertEqual(sum(together(*[lambda: sum(items)] * 3)), 6000)

    def test_a_busy_thread_starves_no_other(self):
        tally, stop = crew.Tally(), threading.Event()

        def keep_busy():
            while not stop.is_set():
                tally.add(200)

        self.assertEqual(len(together(keep_busy, lambda: (repeated(20, tally.add)(), stop.set()))), 2)

    def test_ctrl_c_ends_the_wait_for_a_turn(self):
        solver, started = crew.Solver(), threading.Event()
        (waiter := threading.Thread(target=solver.solve, args=(started.set,))).start()
        started.wait(), time.sleep(0.05)
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            solver.solve(int)
        solver.interrupt()
        waiter.join()

    def test_a_stop_goes_ahead_of_a_busy_run(self):
        script = "miner = crew.Miner(); threading.Timer(0.05, miner.stop).start(); miner.run(); print('stopped')"
        self.assert_prints(script, "stopped")

    def test_so_do_its_atomic_fields_and_a_question_of_its_state(self):
        script = """
            miner = crew.Miner()
            threading.Thread(target=miner.run).start()
            while not miner.has_begun: pass
            print(miner.is_running())
            miner.is_stopped = True
        """
        self.assert_prints(script, "True")

    def test_a_queue_that_shows_nothing_waits_for_another_caller(self):
        self.assert_prints("g = crew.Gate(); threading.Timer(0.05, g.lift).start(); g.enter(); print('in')", "in")

    def test_closing_does_not_wait_for_a_call_on_another_object(self):
        pool, go, before = crew.Pool(), threading.Event(), self.alive()
        pool.submit(go.wait)

        def close():
            time.sleep(0.05)
            crew.cxx.close(tally := crew.Tally())
            alive = crew.alive()
            return go.set() or (alive, tally)

        self.assertEqual(together(pool.wait, close)[1][0], before)


class Converted:
    """A number whose conversion runs an action."""

    def __init__(self, action):
        self.action = action

    def __index__(self):
        self.action()
        return 1


class ObjectsThatEndDuringACall(ThreadCase):
    def test_a_closed_reference_holds_its_owner_until_the_call_ends(self):
        before, member, during = self.alive(), crew.Team().hire(), []
        member.visit(lambda: (crew.cxx.close(member), during.append(crew.alive())))
        self.assertEqual(during, [before + 3])
        self.assertEqual(crew.alive(), before)
        self.assertRaisesRegex(ValueError, "no longer valid", member.add)

    def test_so_does_one_that_another_thread_closes(self):
        before, member, inside, closed = self.alive(), crew.Team().hire(), threading.Event(), threading.Event()

        def close():
            inside.wait(), crew.cxx.close(member)
            alive = crew.alive()
            return closed.set() or alive

        self.assertEqual(together(close, lambda: member.visit(lambda: inside.set() or closed.wait()))[0], before + 3)
        self.assertEqual(crew.alive(), before)

    def test_one_that_a_conversion_destroys_is_refused(self):
        calls = {
            "receiver": lambda member, number: member.record(number),
            "by keyword": lambda member, number: member.record(value=number),
            "in a list": lambda member, number: crew.record_all([member], number),
            "before a list": lambda member, number: crew.record_each(member, [number]),
        }
        for name, call in calls.items():
            with self.subTest(name), self.assertRaisesRegex(ValueError, "no longer valid"):
                team = crew.Team()
                call(team.hire(), Converted(team.fire_all))

    def test_so_is_one_that_is_destroyed_while_the_call_waits_for_its_turn(self):
        team = crew.Team()
        firing = threading.Thread(target=team.fire_all_after, args=(200_000,))
        with self.assertRaisesRegex(ValueError, "no longer valid"):
            team.hire().record(Converted(lambda: firing.start() or time.sleep(0.05)))
        firing.join()
