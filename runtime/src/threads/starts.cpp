// Notes the threads that a bound call starts, since the destructor of its object may join them.
#include "threads/threads.hpp"

namespace bindsmith {
namespace {

struct ThreadStart {
    ~ThreadStart() { started->is_running = false; }
    std::pair<Thread *, Size> starter;
    void *(*run)(void *);
    void *argument;
    std::shared_ptr<Started> started;
};

void *run_started(void *erased) {
    std::unique_ptr<ThreadStart> start(static_cast<ThreadStart *>(erased));
    this_thread().starter = start->starter;
    return start->run(start->argument);
}

}  // namespace

int start_thread(pthread_t *made, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    Thread &thread = this_thread();
    if (!thread.calls) return real_pthread_create(made, attributes, run, argument);
    auto *start = new ThreadStart{{&thread, thread.progress}, run, argument, std::make_shared<Started>()};
    if (!thread.started || !thread.started->is_running)
        thread.started = start->started, thread.started_calls = thread.calls;
    thread.has_pending_work = true, thread.has_started_thread = true;
    int error = real_pthread_create(made, attributes, run_started, start);
    if (error) delete start;
    return error;
}

}  // namespace bindsmith
