#include "threads/stalls.hpp"

#include <cstring>

namespace bindsmith {

// A loop that polls or spins looks like work, so it gets more patience than a thread that is blocked.
bool Observer::seems_to_wait() {
    constexpr double when_blocked = 200e-6;
    double now = seconds_now();
    if (now - start < when_blocked / 2) return false;
    Activity activity = activity_of(observed.system_id);
    if (std::exchange(latest, activity) != activity) since = now;
    Scheduling spent = scheduling_of(observed.system_id);
    if (!before) before = spent;
    running = spent.running - before->running;
    resting = now - start - running - (spent.ready - before->ready);
    if (has_lost_patience()) return true;
    if (activity == Activity::sleeping && !observed.awaits_file) return resting > when_sleeping;
    double limit = activity == Activity::locking ? when_sleeping : when_blocked / 2;
    return activity != Activity::running && now - since > limit;
}

// threading.enumerate() would run signal handlers, which may raise, and a destructor waits for its turn too.
static std::vector<long> threads_that_python_started() {
    Ref pending = take_error();
    Object *threading = PyDict_GetItemString(PyImport_GetModuleDict(), "threading");
    Ref active(threading ? PyObject_GetAttrString(threading, "_active") : nullptr);
    Ref threads(active ? PyDict_Values(active) : nullptr);
    std::vector<long> ids{getpid(), system_thread_id()};
    for (Py_ssize_t i = 0; threads && i < PyList_GET_SIZE(threads.get()); ++i) {
        Object *each = PyList_GET_ITEM(threads.get(), i);
        Ref id(PyObject_GetAttrString(each, "_native_id"));
        if (id && std::strcmp(Py_TYPE(each)->tp_name, "_DummyThread")) ids.push_back(PyLong_AsLong(id));
        PyErr_Clear();
    }
    PyErr_Clear();
    restore_error(std::move(pending));
    return ids;
}

static std::vector<int> possible_wakers(const Library &bound) {
    std::vector<int> ids;
    if (bound.concurrency() == Concurrency::threads) {
        std::vector<long> of_python = threads_that_python_started();
        for (int id : system_thread_ids())
            if (!std::count(of_python.begin(), of_python.end(), id)) ids.push_back(id);
    }
    find_other_thread(this_thread(), [&](Thread &other) {
        if (other.wait) ids.erase(std::remove(ids.begin(), ids.end(), other.system_id), ids.end());
        else if (other.visits) ids.push_back(other.system_id);
        return false;
    });
    return ids;
}

// The threads are looked at one by one, and each may wake or start another meanwhile. So a deadlock is only believed
// if the same threads are there afterwards, and none of them has run.
Stall stall_of(Thread &thread, const Library &bound) {
    std::vector<std::pair<int, double>> run_times[2];
    Stall found = Stall::deadlock;
    for (auto &times : run_times) {
        std::vector<int> ids = possible_wakers(bound);
        ids.insert(ids.begin(), thread.system_id);
        for (int id : ids) {
            times.emplace_back(id, scheduling_of(id).running);
            Activity activity = activity_of(id);
            auto is_calling_back = [&](Thread &other) { return other.system_id == id && other.visits; };
            if (activity == Activity::running && !find_other_thread(thread, is_calling_back)) return Stall::none;
            if (activity != Activity::blocked) found = Stall::idle;
        }
    }
    return run_times[0] == run_times[1] ? found : Stall::idle;
}

}  // namespace bindsmith
