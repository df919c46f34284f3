#include "platform/watchpoints.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "platform/threads.hpp"

namespace bindsmith {

// Every form of free, realloc and operator delete takes at most three integers, in registers. So one type serves all.
using FreeFunction = void *(*)(void *block, Size, Size);

// A call that was put off.
struct FreedBlock {
    FreeFunction free;
    void *start;
    Size second, third;
    Size holders;
};

// Memory is divided into cells, and neighbouring cells have neighbouring buckets. So a free tests one run of bits.
struct WatchTable {
    static constexpr Size cell_bits = 6, bucket_count = 1 << 18, word_count = bucket_count / 64, most_routes = 32;
    struct Route {
        FreeFunction original, hook;
        void *(*check)(void *block, Size, Size, const Route &);
        Freeing freeing;
    };

    // A hash table of frees, by their blocks. It takes no more once it is half full.
    struct Quarantine {
        static constexpr Size fewest_slots = 1024, largest_block = 16 << 10;
        Size users;  // guarded by the runtime lock, and not by the table's
        FreedBlock *slots;
        Size slot_count, count;

        FreedBlock &slot_for(const void *start) const {
            Size at = reinterpret_cast<Size>(start) * 0x9E3779B97F4A7C15 >> 32;
            while (slots[at &= slot_count - 1].start && slots[at].start != start) ++at;
            return slots[at];
        }
        bool is_filling() const { return peek(count) > slot_count / 4; }
        bool has_room() const { return peek(users) && peek(count) < peek(slot_count) / 2; }
    };

    Size foreign_blocks;
    Size watching;  // these two, `occupied` and the quarantine's numbers are read without the lock
    Quarantine quarantine;
    bool is_locked;
    Published<bool> *alarm;
    Watchpoint *tripped;
    Route routes[most_routes];
    Size occupied[word_count];
    Watchpoint *buckets[bucket_count];

    // Nothing that is done under the lock frees memory or waits.
    void lock() {
        if (is_only_thread()) return;
        while (BINDSMITH_UNLIKELY(__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE))) sched_yield();
    }
    void unlock() { __atomic_clear(&is_locked, __ATOMIC_RELEASE); }
    struct Lock {
        explicit Lock(WatchTable &table) : table(table) { table.lock(); }
        ~Lock() { table.unlock(); }
        WatchTable &table;
    };

    template <class T> static T peek(const T &word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }
    template <class T> static void poke(T &word, T value) { __atomic_store_n(&word, value, __ATOMIC_RELAXED); }
    static Size cell_of(const void *start, Size offset = 0) {
        return (reinterpret_cast<Size>(start) + offset) >> cell_bits;
    }

    static void push(Watchpoint *&list, Watchpoint &point) {
        point.previous = &list;
        if ((point.next = list)) point.next->previous = &point.next;
        poke(list, &point);
    }
    static void unlink(Watchpoint &point) {
        poke(*point.previous, point.next);
        if (point.next) point.next->previous = point.previous;
        point.previous = nullptr;
    }

    void insert(Watchpoint &point) {
        Size bucket = cell_of(point.watched) % bucket_count;
        push(buckets[bucket], point);
        poke(occupied[bucket / 64], occupied[bucket / 64] | Size{1} << bucket % 64);
        poke(watching, watching + 1);
        if (point.purpose == Watchpoint::Role::foreign) poke(foreign_blocks, foreign_blocks + 1);
    }
    void erase(Watchpoint &point) {
        Size bucket = cell_of(point.watched) % bucket_count;
        unlink(point);
        if (!buckets[bucket]) poke(occupied[bucket / 64], occupied[bucket / 64] & ~(Size{1} << bucket % 64));
        poke(watching, watching - 1);
        if (point.purpose == Watchpoint::Role::foreign) poke(foreign_blocks, foreign_blocks - 1);
    }

    // Calls `visit(word, bits)` for the occupied buckets of a range that is not empty, until it returns true.
    template <class Visit> [[gnu::always_inline]] bool any_word(const void *start, Size size, const Visit &visit) {
        Size first = cell_of(start), last = cell_of(start, size - 1);
        last = std::min(last, first + bucket_count - 1);
        Size mask = ~Size{0} << first % 64;
        for (Size word = first / 64;; ++word, mask = ~Size{0}) {
            Size bits = peek(occupied[word % word_count]) & mask;
            bool is_last = word == last / 64;
            if (is_last) bits &= ~Size{0} >> (63 - last % 64);
            if (bits && visit(word % word_count, bits)) return true;
            if (is_last) return false;
        }
    }
    bool may_watch(const void *start, Size size) {
        return size && any_word(start, size, [](Size, Size) { return true; });
    }
    // Settles most small blocks with one word.
    [[gnu::always_inline]] bool is_plainly_unwatched(const void *start, Size size) {
        Size first = cell_of(start), further = cell_of(start, size - 1) - first;
        Size bits = peek(occupied[first / 64 % word_count]) >> first % 64;
        return first % 64 + further < 64 && (!bits || Size(__builtin_ctzl(bits)) > further);
    }
    // Under the lock. `visit` may erase the watchpoint that it is given.
    template <class Visit> void for_each_in(const void *start, Size size, const Visit &visit) {
        any_word(start, size, [&](Size word, Size bits) {
            for (; bits; bits &= bits - 1)
                for (Watchpoint *next = buckets[word * 64 + __builtin_ctzl(bits)]; next;) {
                    Watchpoint &point = *std::exchange(next, next->next);
                    if (reinterpret_cast<Size>(point.watched) - reinterpret_cast<Size>(start) < size) visit(point);
                }
            return false;
        });
    }
    Size count_in(const void *start, Size size) {
        Size count = 0;
        Lock lock(*this);
        for_each_in(start, size, [&](Watchpoint &) { ++count; });
        return count;
    }

    bool may_be_foreign(const void *start) { return !is_plainly_unwatched(start, ForeignBlock::largest_header + 1); }
    // False unless a ForeignBlock or its header starts there.
    [[gnu::noinline]] bool find_foreign(const void *start, Size &bytes) {
        bool found = false;
        Lock lock(*this);
        for_each_in(start, ForeignBlock::largest_header + 1, [&](Watchpoint &point) {
            if (point.purpose != Watchpoint::Role::foreign) return;
            auto &block = static_cast<ForeignBlock &>(point);
            Size header = reinterpret_cast<Size>(point.watched) - reinterpret_cast<Size>(start);
            if (header <= block.header) poke(block.freed, found = true), bytes = std::max(bytes, header + block.bytes);
        });
        return found;
    }

    void *free_or_quarantine(const FreedBlock &call, Size size) {
        if (quarantine.has_room() && size <= Quarantine::largest_block) {
            Lock lock(*this);
            if (quarantine.has_room()) {
                quarantine.slot_for(call.start) = call;
                poke(quarantine.count, quarantine.count + 1);
                if (quarantine.is_filling()) *alarm = true;
                return nullptr;
            }
        }
        return call.free(call.start, call.second, call.third);
    }

    // Frees the block, or leaves that to its watchpoints. With no memory for the record, it is never freed.
    [[gnu::noinline]] void *free_watched(FreeFunction free, void *start, Size second, Size third, Size size) {
        if (!count_in(start, size)) return free_or_quarantine({free, start, second, third}, size);
        auto *block = static_cast<FreedBlock *>(std::malloc(sizeof(FreedBlock)));
        if (block) *block = {free, start, second, third, 1};
        {
            Lock lock(*this);
            for_each_in(start, size, [&](Watchpoint &point) {
                erase(point);
                poke(point.tripped, true);
                if ((point.block = block)) ++block->holders;
                bool is_silent =
                    point.purpose == Watchpoint::Role::holder || point.purpose == Watchpoint::Role::foreign;
                if (!is_silent) push(tripped, point);
            });
        }
        *alarm = true;
        FreeFunction let_go = [](void *, Size held, Size) -> void * {
            return release(reinterpret_cast<FreedBlock *>(held)), nullptr;
        };
        return free_or_quarantine({let_go, start, reinterpret_cast<Size>(block)}, size);
    }
    static void release(FreedBlock *block) {
        if (!block || __atomic_sub_fetch(&block->holders, 1, __ATOMIC_ACQ_REL)) return;
        block->free(block->start, block->second, block->third);
        std::free(block);
    }

    void remove(Watchpoint &point) {
        FreedBlock *block;
        {
            Lock lock(*this);
            if (!point.tripped) erase(point);
            else if (point.previous) unlink(point);
            block = std::exchange(point.block, nullptr);
        }
        point.watched = nullptr, point.tripped = false;
        release(block);
    }
    Watchpoint *next_tripped() {
        Lock lock(*this);
        Watchpoint *point = tripped;
        if (point) unlink(*point);
        return point;
    }
};

namespace watchpoints {
namespace {

WatchTable *table;

void *plain_free(void *block, Size, Size) { return std::free(block), nullptr; }

void *copy_block(FreeFunction reallocate, const void *block, Size count, Size each, Size size) {
    void *copy = count && each ? reallocate(nullptr, count, each) : nullptr;
    return copy ? std::memcpy(copy, block, std::min(size, count * each)) : nullptr;
}

// A watched block must stay where it is, so the library gets a copy.
[[gnu::noinline]] void *reallocate(FreeFunction original, void *block, Size count, Size each, Size size) {
    if (!table->count_in(block, size)) return original(block, count, each);
    void *copy = copy_block(original, block, count, each, size);
    if (count && each && !copy) return nullptr;
    return table->free_watched(plain_free, block, 0, 0, size), copy;
}

using Route = WatchTable::Route;

Size element_size(const Route &route, Size third) { return route.freeing == Freeing::by_realloc ? 1 : third; }

[[gnu::noinline]] void *free_carefully(void *block, Size second, Size third, const Route &route, Size size) {
    if (!block) return route.original(block, second, third);
    bool may_watch = table->may_watch(block, size);
    if (route.freeing >= Freeing::by_realloc) {
        Size each = element_size(route, third);
        return may_watch ? reallocate(route.original, block, second, each, size) : route.original(block, second, each);
    }
    if (may_watch) return table->free_watched(route.original, block, second, third, size);
    return table->free_or_quarantine({route.original, block, second, third}, size);
}

template <Freeing freeing> void *check_and_free(void *block, Size second, Size third, const Route &route) {
    // This comes first, since malloc cannot be asked about a block that is not its own.
    if (BINDSMITH_UNLIKELY(table->peek(table->foreign_blocks)))
        if (Size bytes = 0; table->may_be_foreign(block) && table->find_foreign(block, bytes)) {
            bool reallocates = route.freeing >= Freeing::by_realloc;
            return reallocates ? copy_block(route.original, block, second, element_size(route, third), bytes) : nullptr;
        }
    Size size = freeing == Freeing::with_size ? second : freeing == Freeing::of_unknown ? 1 : malloc_usable_size(block);
    if (BINDSMITH_LIKELY(table->is_plainly_unwatched(block, size) && !table->quarantine.has_room()))
        return route.original(block, second, third);
    return free_carefully(block, second, third, route, size);
}

template <Size index> void *hook(void *block, Size second, Size third) {
    const Route &route = table->routes[index];
    if (!(table->peek(table->watching) | table->peek(table->quarantine.users)))
        return route.original(block, second, third);
    return route.check(block, second, third, route);
}
template <Size... indices> void fill_hooks(std::index_sequence<indices...>) {
    ((table->routes[indices].hook = hook<indices>), ...);
}

}  // namespace
}  // namespace watchpoints

[[gnu::noinline, gnu::flatten]] void Watchpoint::set(const void *address, Role role) {
    clear();
    if (!address) return;
    watched = address, purpose = role;
    WatchTable::Lock lock(*watchpoints::table);
    watchpoints::table->insert(*this);
}

[[gnu::cold]] void Watchpoint::set_like(const Watchpoint &other, Role role) {
    clear();
    watched = other.watched, purpose = role;
    WatchTable::Lock lock(*watchpoints::table);
    if (!(tripped = other.tripped)) return watchpoints::table->insert(*this);
    if ((block = other.block)) __atomic_add_fetch(&block->holders, 1, __ATOMIC_RELAXED);
}

void Watchpoint::let_go() {
    FreedBlock *held;
    {
        WatchTable::Lock lock(*watchpoints::table);
        held = std::exchange(block, nullptr);
    }
    WatchTable::release(held);
}

[[gnu::noinline, gnu::flatten]] void Watchpoint::remove() { watchpoints::table->remove(*this); }

[[gnu::cold]] void find_watch_table(void *&shared, Published<bool> &alarm) {
    using watchpoints::table;
    if ((table = static_cast<WatchTable *>(shared))) return;
    if (!(shared = table = static_cast<WatchTable *>(std::calloc(1, sizeof *table)))) throw std::bad_alloc();
    table->alarm = &alarm;
    watchpoints::fill_hooks(std::make_index_sequence<WatchTable::most_routes>());
    // A child must not inherit the lock from a thread that it does not have.
    pthread_atfork([] { table->lock(); }, [] { table->unlock(); }, [] { table->unlock(); });
}

std::vector<Watchpoint *> watchpoints_in(const void *start, Size size) {
    WatchTable &table = *watchpoints::table;
    std::vector<Watchpoint *> found;
    if (!table.peek(table.watching) || !table.may_watch(start, size)) return found;
    found.reserve(table.count_in(start, size));  // only the thread that has the runtime lock could add one
    WatchTable::Lock lock(table);
    table.for_each_in(start, size, [&](Watchpoint &point) { found.push_back(&point); });
    return found;
}

bool has_freed_blocks() { return WatchTable::peek(watchpoints::table->tripped); }
Watchpoint *next_tripped() { return has_freed_blocks() ? watchpoints::table->next_tripped() : nullptr; }

void enter_quarantine() {
    WatchTable::Quarantine &quarantine = watchpoints::table->quarantine;
    WatchTable::poke(quarantine.users, quarantine.users + 1);
    if (!quarantine.slots) empty_quarantine();
}

void leave_quarantine() {
    WatchTable::Quarantine &quarantine = watchpoints::table->quarantine;
    WatchTable::poke(quarantine.users, quarantine.users - 1);
}

bool is_in_quarantine(const void *block) {
    WatchTable &table = *watchpoints::table;
    if (!table.peek(table.quarantine.count)) return false;
    WatchTable::Lock lock(table);
    return table.quarantine.slot_for(block).start;
}

bool is_quarantine_filling() { return watchpoints::table->quarantine.is_filling(); }

// Each user looks at it before it is emptied, so its size grows with their number.
[[gnu::cold, gnu::noinline]] void empty_quarantine() {
    WatchTable::Quarantine &quarantine = watchpoints::table->quarantine;
    Size slot_count = quarantine.fewest_slots;
    while (slot_count < quarantine.users) slot_count *= 2;
    auto *slots = static_cast<FreedBlock *>(std::calloc(slot_count, sizeof(FreedBlock)));
    if (!slots) return;
    {
        WatchTable::Lock lock(*watchpoints::table);
        std::swap(quarantine.slots, slots);
        slot_count = __atomic_exchange_n(&quarantine.slot_count, slot_count, __ATOMIC_RELAXED);
        WatchTable::poke(quarantine.count, Size{0});
    }
    // A user may have set a watchpoint at a block that it found here.
    for (FreedBlock *call = slots; call != slots + slot_count; ++call) {
        if (!call->start) continue;
        if (!watchpoints::table->count_in(call->start, 1)) call->free(call->start, call->second, call->third);
        else watchpoints::table->free_watched(call->free, call->start, call->second, call->third, 1);
    }
    std::free(slots);
}

[[gnu::cold]] void *hook_for(void *original, Freeing freeing) {
    auto function = reinterpret_cast<FreeFunction>(original);
    using namespace watchpoints;
    auto check = freeing == Freeing::with_size    ? check_and_free<Freeing::with_size>
                 : freeing == Freeing::of_unknown ? check_and_free<Freeing::of_unknown>
                                                  : check_and_free<Freeing::by_malloc>;
    WatchTable::Lock lock(*table);  // any thread may load a plugin
    for (Route &route : table->routes) {
        if (!route.original) route = {function, route.hook, check, freeing};
        if (route.hook == function || (route.original == function && route.freeing == freeing))
            return reinterpret_cast<void *>(route.hook);
    }
    return original;
}

}  // namespace bindsmith
