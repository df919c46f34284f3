// Tells when a bound library frees memory that Python points into, and puts that free off.
//
// A free trips every watchpoint in its block. The block then stays allocated until each of them has let go, so its
// address is not reused meanwhile. Any thread may free; all else here needs the runtime lock.
#pragma once
#include <cstdint>
#include <vector>

#include "bindsmith/types.hpp"
#include "platform/compiler.hpp"
#include "platform/threads.hpp"

namespace bindsmith {

struct FreedBlock;
struct WatchTable;

// All zeros is one that is not set. Whoever sets one must clear it.
class Watchpoint {
public:
    enum class Role : unsigned char {
        wrapper,  // is a member of a Wrapper, and lets go of a freed block when no call is in progress
        cursor,   // lets go at the same time
        holder,   // lets go only when it is cleared
        sentinel, // the same, but next_tripped reports it
        foreign,  // is a ForeignBlock
    };

    Watchpoint() = default;
    Watchpoint(const Watchpoint &) = delete;

    void set(const void *address, Role);
    void set_like(const Watchpoint &, Role);  // if that has tripped, both hold its block
    void clear() {
        if (watched) remove();
    }
    void let_go();  // of its block; it stays tripped
    const void *address() const { return watched; }
    Role role() const { return purpose; }
    bool is_tripped() const { return __atomic_load_n(&tripped, __ATOMIC_RELAXED); }

private:
    friend struct WatchTable;
    void remove();

    const void *watched = nullptr;
    Watchpoint *next = nullptr, **previous = nullptr;  // in a bucket, in the list of tripped ones, or in neither
    FreedBlock *block = nullptr;
    Role purpose = Role::wrapper;
    bool tripped = false;
};

// Memory that is Python's, although a library has a pointer to it and may take it for its own. To free it does
// nothing, and to reallocate it gives the library a copy. An allocator that has a header of its own passes an address
// up to `header` bytes before it.
struct ForeignBlock : Watchpoint {
    static constexpr Size largest_header = 128;

    ForeignBlock(const void *start, Size bytes, Size header) : bytes(bytes), header(header) {
        set(start, Role::foreign);
    }
    ~ForeignBlock() { clear(); }
    bool was_freed() const { return __atomic_load_n(&freed, __ATOMIC_RELAXED); }

    const Size bytes, header;
    bool freed = false;
};

// `shared` is where the modules of one layout keep their table. A trip sets `alarm`.
void find_watch_table(void *&shared, Published<bool> &alarm);
std::vector<Watchpoint *> watchpoints_in(const void *start, Size size);  // those that have not tripped
bool has_freed_blocks();                                                 // next_tripped has one to report
Watchpoint *next_tripped();  // reports each once, except the holders; null if none is left

// While the quarantine has users and room, small blocks wait there instead of being freed. Their addresses are not
// reused meanwhile, so a pointer to one is known to dangle, though no watchpoint was there in time.
void enter_quarantine();
void leave_quarantine();
bool is_in_quarantine(const void *block);
bool is_quarantine_filling();  // which sets the alarm
void empty_quarantine();

// ---- Between watchpoints.cpp and interception.cpp ----

// How a function that frees is told the size of its block.
enum class Freeing : unsigned char {
    by_malloc,   // it is not, but malloc knows
    with_size,   // as its second argument
    of_unknown,  // it is not: only the block's first byte is known to go
    by_realloc,
    by_reallocarray,
};
// A function that trips watchpoints and otherwise does what `original` does. It is `original` itself if that is such a
// function already, or if there are too many different ones.
void *hook_for(void *original, Freeing);
// Reads the symbols of this module and of all the libraries that it needs, and may send their frees through those hooks.
// `shared` is where the modules of one layout note the libraries that they have seen to.
enum class Frees { left_alone, intercepted };
Concurrency scan_libraries(void *&shared, Frees);

}  // namespace bindsmith
