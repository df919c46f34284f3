// A call's turn, and the section in which its C++ runs.
#include <cmath>

#include "calls/dispatch.hpp"
#include "threads/stalls.hpp"

namespace bindsmith {

void await_turn(const Function &function, const Arguments &arguments, Call &call) {
    for (unsigned i = 0; i < function.count; ++i) call.skips_turn |= function.overloads[i].flags & Overload::releases_gil;
    Thread &own = this_thread();
    if (own.offered) own.offered = nullptr;  // it went into a container
    if (call.skips_turn || is_alone(own)) return;
    struct NotBegun {  // so that it holds up no destructor meanwhile
        Thread &thread = this_thread();
        NotBegun() { --thread.calls; }
        ~NotBegun() { ++thread.calls; }
    } not_begun;
    Size count = arguments.count + (arguments.keywords ? PyTuple_GET_SIZE(arguments.keywords) : 0);
    bool is_atomic = function.flags & is_accessor;  // if it interrupts
    double limit = !(function.overloads->flags & Overload::interrupts) ? INFINITY : is_atomic ? 0 : Observer::patience;
    call.skips_turn = !await_turn_to_call(arguments.self, arguments.items, count, limit);
}

[[gnu::always_inline]] static inline Section::Gil gil_of(const Call *call) {
    unsigned flags = call ? call->overload->flags : 0;
    if (flags & Overload::releases_gil || (flags & Overload::interrupts && call->skips_turn))
        return Section::Gil::released;
    if (flags & Overload::holds_gil) return Section::Gil::held;
    bool may_wait = flags & Overload::may_wait && library.concurrency() != Concurrency::none;
    return may_wait && has_other_python_threads() ? Section::Gil::lent : Section::Gil::when_armed;
}

// A setter's lasts only as long as its callable.
[[gnu::noinline]] static void take_errand(Thread &thread, Claims &claims, Call *call) {
    std::shared_ptr<Errand> errand = std::move(thread.offered);
    if (!claims.objects.empty()) errand->join(*claims.objects.front());
    if (call) claims.errand = call->errand = call->make<std::shared_ptr<Errand>>(errand).get();
}

[[gnu::noinline]] static Section *start_with(const Value *values, Size count, Call *call) {
    const Overload *overload = call ? call->overload : nullptr;
    Section::Gil gil = gil_of(call);
    if (gil == Section::Gil::when_armed && !takes_turns() && !(overload && overload->flags & Overload::is_loop))
        return nullptr;
    if (gil == Section::Gil::lent && !is_free_threaded) library.set_waiting(true);
    Thread &thread = this_thread();
    Section &section = next_section(thread, library, gil, overload);
    section.claims.add(values, count, overload);
    if (thread.offered) take_errand(thread, section.claims, call);
    start_section(thread, section, [&] {
        for (Size i = 0; i < count; ++i) require_still_usable(values[i], Loaded::and_taken);
    });
    return &section;
}

// With no other thread, there is no turn to wait for.
[[gnu::always_inline]] static inline Section *start_alone(Thread &thread, Call &call) {
    Section &section = next_section(thread, library, Section::Gil::when_armed, true);
    section.claims.unlisted = &call;
    thread.innermost = &section;
    return run_section(thread, section), &section;
}

static constexpr unsigned about_gil = Overload::releases_gil | Overload::may_wait | Overload::holds_gil;

NativeSection::NativeSection(Call &call) {
    if (takes_turns() || BINDSMITH_UNLIKELY(call.overload->flags & about_gil)) start(call);
}

// A call that avoids the lock is in its section already, and the giving of its result ends that.
[[gnu::noinline]] void NativeSection::start(Call &call) {
    if (is_free_threaded && call.avoids_lock) {
        if (library.is_armed()) release_gil(*call.thread, *call.thread->innermost);
        return;
    }
    Thread &thread = this_thread();
    bool is_plain = !(call.overload->flags & about_gil) && is_alone(thread) && !thread.offered;
    if (is_free_threaded && is_plain && library.runs_unseen()) return;
    if (is_plain && !is_free_threaded) section = start_alone(thread, call);
    else section = start_with(call.values, call.overload->arity + 1, &call);
}

NativeSection::NativeSection(const Value *objects, Size count) {
    if (takes_turns() && !(is_free_threaded && library.runs_unseen())) section = start_with(objects, count, nullptr);
}

[[gnu::noinline]] void NativeSection::end() noexcept {
    Thread &thread = this_thread();
    end_section(thread, *section);
    if (is_free_threaded || section->gil != Section::Gil::lent || thread.innermost) return;
    // Only here, where no thunk is in the middle of a section that it must end itself.
    stop_lending_if_idle(thread);
}

void regain_for_result() { regain_runtime(); }

}  // namespace bindsmith
