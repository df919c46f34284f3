// Starts, suspends and ends sections, giving up and regaining Python's locks.
#include "threads/runtime_lock.hpp"
#include "threads/turns.hpp"

namespace bindsmith {
namespace sections {
namespace {

// Edges join groups only once Globals::has_groups is set, which may be long after a library without locks was imported.
bool may_use(const Section &section, Group &object) {
    if (!is_free_threaded && section.library->concurrency() == Concurrency::none) return true;
    auto is_related = [&](Group *each) { return &each->root() == &object.root(); };
    return std::any_of(section.claims.objects.begin(), section.claims.objects.end(), is_related);
}

// A library with only locks can keep the GIL while no other thread is in it.
[[gnu::always_inline]] inline bool must_release_gil(Thread &own, const Section &section) {
    if (section.gil != Section::Gil::when_armed) return true;
    if (!section.library->is_armed()) return false;
    return is_free_threaded || section.library->concurrency() == Concurrency::threads ||
           (!is_alone(own) &&
            find_other_thread(own, [](Thread &other) { return other.calls || other.visits || other.innermost; }));
}

[[gnu::always_inline]] inline void attach(Thread &thread, Section &section) {
    thread.advance(Progress::crossing);
    if (PyThreadState *state = section.released) or_wait_forever([&] { PyEval_RestoreThread(state); });
    section.released = nullptr;
}

}  // namespace
}  // namespace sections

[[gnu::always_inline]] void await_section(Thread &thread, Section &section) {
    if (section.gil != Section::Gil::released && (is_free_threaded || !is_alone(thread)))
        await_turn_to_run(thread, section.claims);
}

[[gnu::always_inline]] void run_section(Thread &thread, Section &section) {
    section.is_suspended = false;
    if (section.gil == Section::Gil::held) return;
    bool releases = sections::must_release_gil(thread, section);
    thread.begin_stretch(releases ? Progress::crossing : Progress::running);
    RuntimeLock::drop_innermost(thread);
    if (releases) release_gil(thread, section);
}

[[gnu::always_inline]] void resume_section(Thread &thread, Section &section) {
    await_section(thread, section);
    run_section(thread, section);
}

[[gnu::always_inline]] bool resume_at_home(Thread &thread, Section &section) {
    bool may_run = start_loading(thread) && are_at_home(section.claims, thread);
    if (may_run) run_section(thread, section);
    return may_run;
}

void release_gil(Thread &thread, Section &section) {
    thread.advance(Progress::crossing);
    thread.system_id = system_thread_id();
    section.released = PyEval_SaveThread();
    thread.advance(Progress::running);
}

void regain_gil(Thread &thread, Section &section) {
    sections::attach(thread, section);
    thread.advance(Progress::running);
}

[[gnu::always_inline]] void suspend_section(Thread &thread, Section &section) {
    sections::attach(thread, section);
    section.is_suspended = section.has_run = true;
    if (section.library->is_armed()) thread.system_id = system_thread_id();
}

// The turn lasts until the lock is back, since the result may point into the objects.
[[gnu::always_inline]] void end_section(Thread &thread, Section &section) {
    if (thread.innermost != &section) return;
    sections::attach(thread, section);
    RuntimeLock::take_again(section.lock);
    pop_section(thread, section);
}

// Foreign code in a section may itself take the GIL, and call Python.
[[gnu::always_inline]] Section *current_section(Thread &thread, bool is_attached) {
    Section *section = thread.innermost;
    bool is_current = section && !section->is_suspended && RuntimeLock::innermost(thread) == section->lock &&
                      is_attached != bool(section->released);
    return is_current ? section : nullptr;
}

void end_current_section() {
    if (!globals) return;
    Thread &thread = this_thread();
    Section *innermost = thread.innermost;
    if (innermost && current_section(thread, !innermost->released || is_attached())) end_section(thread, *innermost);
}

void attach_in_section() {
    Thread &thread = this_thread();
    if (Section *section = current_section(thread, is_attached())) sections::attach(thread, *section);
}

void ObjectSection::start(Library &bound, Group &object, Section::Gil gil) {
    Thread &thread = this_thread();
    Section &next = next_section(thread, bound, gil, false);
    next.claims.objects.push_back(&object);
    start_section(thread, *(section = &next));
}

unsigned calls_using(Group &object) {
    Thread &own = this_thread();
    unsigned calls = own.calls;
    if (is_alone(own)) return calls;
    list_claims();
    find_other_thread(own, [&](Thread &other) {
        unsigned seen = 0;
        for (Section *section = other.innermost; section; section = section->outer)
            seen += section->is_call, calls += sections::may_use(*section, object);
        unsigned all = other.calls;
        return calls += all - std::min(all, seen), false;  // the arguments of the rest are not known
    });
    return calls;
}

}  // namespace bindsmith
