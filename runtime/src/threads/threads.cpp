#include "threads/threads.hpp"

namespace bindsmith {

bool Library::is_related(const Library &other) const {
    const Library *each = this;
    while (each != &other && (each = each->next_relative) != this) continue;
    return each == &other;
}

void Library::inherit(Library &parent) {
    if (is_related(parent)) return;
    std::swap(next_relative, parent.next_relative);
    is_waiting |= parent.is_waiting;
    share_with_relatives();
}

void Library::set_waiting(bool waits) {
    is_waiting = waits;
    share_with_relatives();
}

void Library::share_with_relatives() {
    Concurrency most = concurrency();
    bool has_any = has_callable;
    for (Library *each = next_relative; each != this; each = each->next_relative)
        most = std::max(most, each->concurrency()), has_any |= each->has_callable;
    Library *each = this;
    do {
        each->armed = is_waiting || (has_any && most != Concurrency::none);
        each->set_concurrency(most), each->has_callable = has_any, each->is_waiting = is_waiting;
    } while ((each = each->next_relative) != this);
}

// A child has only the thread that forked.
static void forget_other_threads() {
    find_other_thread(this_thread(), [](Thread &other) { return other.forget_calls(), false; });
    RuntimeLock::recount_after_fork();
    globals->has_pending_work = true;
    globals->is_forked = true;
}

void Thread::forget_calls() {
    calls = 0, visits = 0, returning_calls = 0;
    ignores_lost_threads = false;
    innermost = nullptr, call = nullptr;
    wait = nullptr, deferred = nullptr, uses = nullptr, lending = nullptr;
#ifdef Py_GIL_DISABLED
    lock = nullptr;
    held.clear();
#endif
    advance(Progress::outside);
}

// A thread of the library's gets here with no lock.
Thread &find_this_thread() {
    std::uintptr_t id = thread_id();
    for (Thread *known = bucket_of(id); known; known = known->next_in_bucket)
        if (known->id == id) return *known;
    auto *made = new Thread{id};
    do made->next = globals->threads;
    while (!globals->threads.replace(made->next, made));
    do made->next_in_bucket = bucket_of(id);
    while (!bucket_of(id).replace(made->next_in_bucket, made));
    if (!made->next) globals->first_thread = made, after_fork(forget_other_threads);
    return *made;
}

// Without a GIL, another thread could free its state while this one looks.
bool has_other_python_threads() {
    return is_free_threaded || PyThreadState_Next(PyInterpreterState_ThreadHead(PyInterpreterState_Get()));
}

// Only the first thread can have been alone.
void list_claims() {
    if (is_free_threaded) return;
    for (Section *section = globals->first_thread->innermost; section; section = section->outer)
        if (const RunningCall *call = std::exchange(section->claims.unlisted, nullptr)) section->claims.add(*call);
}

unsigned calls_in_progress() {
    unsigned calls = 0;
    for (Thread *each = globals->threads; each; each = each->next) calls += each->calls;
    return calls;
}

}  // namespace bindsmith
