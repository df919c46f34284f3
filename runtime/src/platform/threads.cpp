#include "platform/threads.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "platform/blocking.hpp"

namespace bindsmith {

bool is_main_thread() { return system_thread_id() == getpid(); }

// The kernel numbers a thread's clock after the thread, which spares a system call.
int system_thread_id() {
    clockid_t clock;
    return pthread_getcpuclockid(pthread_self(), &clock) ? 0 : ~(clock >> 3);
}

// Nothing if the memory is gone, since the kernel reads it. Unlike process_vm_readv, this works under an emulator too.
static std::optional<int> read_int_at(std::uintptr_t address) {
    int value, memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    bool is_read = pread(memory, &value, sizeof value, address) == sizeof value;
    ::close(memory);
    return is_read ? std::optional(value) : std::nullopt;
}

static bool is_of_own_mutex(std::uintptr_t futex) {
    return read_int_at(futex + offsetof(pthread_mutex_t, __data.__owner)) == system_thread_id();
}

// Readers leave no name.
static bool is_of_own_write_lock(std::uintptr_t futex) {
    constexpr size_t writer = offsetof(pthread_rwlock_t, __data.__cur_writer);
    constexpr size_t of_readers = offsetof(pthread_rwlock_t, __data.__wrphase_futex);
    constexpr size_t of_writers = offsetof(pthread_rwlock_t, __data.__writers_futex);
    for (size_t offset : {of_readers, of_writers})
        if (read_int_at(futex - offset + writer) == system_thread_id()) return true;
    return false;
}

// The start of one of a thread's files in /proc; empty if it cannot be read.
struct TaskFile {
    TaskFile(int system_id, const char *name) {
        std::snprintf(text, sizeof text, "/proc/self/task/%d/%s", system_id, name);
        int file = open(text, O_RDONLY | O_CLOEXEC);
        ssize_t size = file < 0 ? 0 : read(file, text, sizeof text - 1);
        if (file >= 0) ::close(file);
        text[size < 0 ? 0 : size] = 0;
    }
    char text[128];
};

// Under an emulator, /proc has the host's numbers. This thread's own file shows which that is, by the number of `read`.
static long futex_call() {
    constexpr long read_on_x86_64 = 0, futex_on_x86_64 = 202, read_on_aarch64 = 63, futex_on_aarch64 = 98;
    static const long read_call = std::atol(TaskFile(system_thread_id(), "syscall").text);
    return read_call == read_on_x86_64 ? futex_on_x86_64 : read_call == read_on_aarch64 ? futex_on_aarch64 : SYS_futex;
}

Activity activity_of(int system_id) {
    TaskFile file(system_id, "syscall");
    const char *text = file.text;
    if (!*text) return std::strstr(TaskFile(system_id, "stat").text, ") S ") ? Activity::sleeping : Activity::running;
    long call;
    std::uintptr_t address, operation, expected, time_limit;
    if (std::sscanf(text, "%ld %lx %lx %lx %lx", &call, &address, &operation, &expected, &time_limit) < 5)
        return Activity::running;
    if (call != futex_call()) return Activity::sleeping;
    constexpr unsigned contended = 2, written = 3;  // the values of glibc's locks that have waiters
    if (expected == contended ? is_of_own_mutex(address) : expected == written && is_of_own_write_lock(address))
        return Activity::locked_out;
    if ((operation & FUTEX_CMD_MASK) == FUTEX_WAIT && expected == contended) return Activity::locking;
    return time_limit ? Activity::blocked_timed : Activity::blocked;
}

Scheduling scheduling_of(int system_id) {
    unsigned long long running = 0, ready = 0;
    std::sscanf(TaskFile(system_id, "schedstat").text, "%llu %llu", &running, &ready);
    return {running * 1e-9, ready * 1e-9};
}

std::vector<int> system_thread_ids() {
    std::vector<int> ids;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) return ids;
    while (dirent *entry = readdir(tasks))
        if (int id = std::atoi(entry->d_name)) ids.push_back(id);
    closedir(tasks);
    return ids;
}

// glibc's id is the address of the thread's record, which a child may have unmapped.
bool is_other_live_thread(pthread_t thread) {
    clockid_t clock;
    timespec spent;
    return thread != pthread_self() && read_int_at(thread) && !pthread_getcpuclockid(thread, &clock) &&
           !clock_gettime(clock, &spent);
}

double seconds_now() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

void sleep_for(double seconds) {
    constexpr double timer_slack = 50e-6;
    static const auto real_usleep = unhooked(usleep, "usleep");
    if (seconds < timer_slack) sched_yield();
    else real_usleep(seconds * 1e6);
}

void after_fork(void (*in_child)()) { pthread_atfork(nullptr, nullptr, in_child); }

// Handlers run in the reverse order of their registration, so this one comes before the static destructors.
void limit_exit_time(unsigned seconds) {
    static int status;
    auto start_alarm = [](int given, void *limit) {
        status = given;
        std::fflush(nullptr);
        signal(SIGALRM, [](int) { _exit(status); });
        alarm(reinterpret_cast<std::uintptr_t>(limit));
    };
    on_exit(start_alarm, reinterpret_cast<void *>(std::uintptr_t{seconds}));
}

}  // namespace bindsmith
