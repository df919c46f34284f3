// Tells whether a section is waiting for a thread that is waiting for its turn. Nothing says so, so the kernel is asked.
#pragma once
#include "threads/threads.hpp"

namespace bindsmith {

// Follows what one thread is doing.
class Observer {
public:
    explicit Observer(const Thread &observed) : observed(observed) {}
    bool seems_to_wait();  // takes one more look
    Activity activity() const { return latest; }
    // Up to the latest look. The time that it waited for a processor is left out, so a busy machine gives no false sign.
    double seconds() const { return running + resting; }
    bool has_lost_patience() const { return seconds() > patience; }  // even with a thread that is running
    static constexpr double when_sleeping = 0.1, patience = 1;

private:
    const Thread &observed;
    Activity latest = Activity::running;
    double start = seconds_now(), since = start;  // when the observing, and the latest activity, began
    std::optional<Scheduling> before;             // as of the first look
    double running = 0, resting = 0;
};

// What a section and the threads that could wake it are doing: those in a callback, and those that Python did not start.
// Threads that are waiting for their turn do not count.
enum class Stall {
    none,
    idle,      // none is running, but in a callback
    deadlock,  // all are blocked with no time limit
};
Stall stall_of(Thread &, const Library &);

}  // namespace bindsmith
