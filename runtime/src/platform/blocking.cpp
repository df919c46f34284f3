#include "platform/blocking.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <iterator>
#include <utility>

#include "platform/threads.hpp"

namespace bindsmith::blocking {
namespace {

using Waits = BlockingCall::Waits;

constexpr struct {
    char name[23];
    Waits waits;
} functions[] = {
    {"pthread_cond_wait", Waits::on_condition}, {"pthread_cond_timedwait", Waits::on_condition},
    {"pthread_cond_clockwait", Waits::on_condition},
    {"sem_wait", Waits::on_semaphore}, {"sem_timedwait", Waits::on_semaphore}, {"sem_clockwait", Waits::on_semaphore},
    {"read", Waits::for_input}, {"__read_chk", Waits::for_input}, {"readv", Waits::for_input},
    {"recv", Waits::for_message}, {"__recv_chk", Waits::for_input}, {"recvmsg", Waits::for_input},
    {"recvfrom", Waits::for_message}, {"__recvfrom_chk", Waits::for_input},
    {"accept", Waits::for_input}, {"accept4", Waits::for_input},
    {"write", Waits::for_output}, {"send", Waits::for_output}, {"sendto", Waits::for_output},
    {"writev", Waits::for_any_output}, {"sendmsg", Waits::for_any_output},
    {"poll", Waits::for_events}, {"__poll_chk", Waits::for_events}, {"ppoll", Waits::for_events},
    {"select", Waits::for_events}, {"pselect", Waits::for_events},
    {"epoll_wait", Waits::for_events}, {"epoll_pwait", Waits::for_events},
    {"sleep", Waits::for_time}, {"usleep", Waits::for_time}, {"nanosleep", Waits::for_time},
    {"clock_nanosleep", Waits::for_time},
    {"flock", Waits::for_anything}, {"waitpid", Waits::for_anything},
    {"syscall", Waits::if_futex},
};
constexpr size_t count = std::size(functions);
BlockingCall::Function originals[count];  // each is set before its hook is

[[gnu::noinline]] long block(size_t index, long a, long b, long c, long d, long e, long f, long g) {
    return block_in_library(
        {functions[index].waits, __atomic_load_n(originals + index, __ATOMIC_ACQUIRE), {a, b, c, d, e, f, g}});
}
template <size_t index> long hook(long a, long b, long c, long d, long e, long f, long g) {
    return block(index, a, b, c, d, e, f, g);
}
template <size_t... indices> void *hook_at(size_t index, std::index_sequence<indices...>) {
    static constexpr BlockingCall::Function hooks[] = {hook<indices>...};
    return reinterpret_cast<void *>(hooks[index]);
}

// A mutex is seldom held for long, but a library's `lock()` leaves one so between calls.
constexpr char mutex_lock[] = "pthread_mutex_lock";
BlockingCall::Function original_lock;
int lock_mutex(pthread_mutex_t *mutex) {
    auto original = __atomic_load_n(&original_lock, __ATOMIC_ACQUIRE);
    if (is_only_thread()) return reinterpret_cast<decltype(&lock_mutex)>(original)(mutex);
    int answer = pthread_mutex_trylock(mutex);
    if (answer != EBUSY) return answer;
    constexpr long short_wait = 10'000'000, second = 1'000'000'000;
    timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit = {limit.tv_sec + (limit.tv_nsec + short_wait) / second, (limit.tv_nsec + short_wait) % second};
    if ((answer = pthread_mutex_timedlock(mutex, &limit)) != ETIMEDOUT) return answer;
    return block_in_library({Waits::for_anything, original, {reinterpret_cast<long>(mutex)}});
}

size_t index_of(const char *name) {
    size_t index = 0;
    while (index < count && (*functions[index].name != *name || std::strcmp(functions[index].name, name))) ++index;
    return index;
}

bool is_ready(int file, short event) {
    static const auto real_poll = unhooked(poll, "poll");
    pollfd wanted{file, event, 0};
    return real_poll(&wanted, 1, 0) > 0;
}

bool is_pipe_or_socket(int file) {
    struct stat status;
    return !fstat(file, &status) && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

// One that is ready may yet have too few bytes, or too little room.
bool may_block_on(int file, short event, bool is_large) {
    bool may_stall = !is_ready(file, event) || (is_large && is_pipe_or_socket(file));
    return may_stall && !(fcntl(file, F_GETFL) & O_NONBLOCK);
}

}  // namespace
}  // namespace bindsmith::blocking

namespace bindsmith {

// Its type is not the function's own, which a sanitizer would object to.
[[gnu::no_sanitize("undefined")]] long BlockingCall::make() const {
    auto [a, b, c, d, e, f, g] = arguments;
    return function(a, b, c, d, e, f, g);
}

bool BlockingCall::may_block() const {
    long first = arguments[0], third = arguments[2];
    int count, operation = third & FUTEX_CMD_MASK;
    switch (waits) {
    case Waits::on_semaphore: return sem_getvalue(reinterpret_cast<sem_t *>(first), &count) || count <= 0;
    case Waits::for_input: return blocking::may_block_on(first, POLLIN, false);
    case Waits::for_message: return blocking::may_block_on(first, POLLIN, arguments[3] & MSG_WAITALL);
    case Waits::for_output: return blocking::may_block_on(first, POLLOUT, third > PIPE_BUF);
    case Waits::for_any_output: return blocking::may_block_on(first, POLLOUT, true);
    case Waits::if_futex: return first == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
    default: return true;
    }
}

pthread_mutex_t *BlockingCall::mutex() const {
    return waits == Waits::on_condition ? reinterpret_cast<pthread_mutex_t *>(arguments[1]) : nullptr;
}

bool is_blocking(const char *name) {
    return blocking::index_of(name) < blocking::count || !std::strcmp(name, blocking::mutex_lock);
}

void *hook_for_blocking(const char *name) {
    using namespace blocking;
    size_t index = index_of(name);
    auto original = reinterpret_cast<BlockingCall::Function>(dlsym(RTLD_DEFAULT, name));
    __atomic_store_n(index < count ? originals + index : &original_lock, original, __ATOMIC_RELEASE);
    return index < count ? hook_at(index, std::make_index_sequence<count>()) : reinterpret_cast<void *>(lock_mutex);
}

}  // namespace bindsmith
