// Connects objects with a library's threads: whom a worker serves, and where a destructor that joins one may run.
#pragma once
#include <functional>

#include "lifetimes/wrapper.hpp"

namespace bindsmith {

std::shared_ptr<Errand> *offer_errand();  // a new reference to that of this thread's next section
// A callback begins. Without an `errand`, that of an object with overrides is its own group.
void note_worker_errand(Object *callee, const std::shared_ptr<Errand> *errand);
[[gnu::always_inline]] inline void note_errand(Object *callee, const std::shared_ptr<Errand> *errand) {
    if (BINDSMITH_UNLIKELY(library.is_armed()) && this_thread().is_worker()) note_worker_errand(callee, errand);
}

// As a call returns, the thread that it started goes to its receiver and its result. Either may be null.
void assign_started_thread(Thread &, Object *receiver, Object *result);
void share_started_thread(Object *holder, const Wrapper &held);  // C++ has been given the second to own or share

// Its destructor might join the very thread that this is.
bool may_join_this_thread(Wrapper &);
void run_on_main_thread(std::function<void()>);  // when that next runs Python code
void schedule_chores();                          // if that could not yet be arranged
void run_chores();                               // on the main thread

}  // namespace bindsmith
