// Threads and locks, in sight and out of it.
#pragma once
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <fstream>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <ostream>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace crew {

using Job = std::function<void()>;

inline void pause(int microseconds) { std::this_thread::sleep_for(std::chrono::microseconds(microseconds)); }
bool holds_gil();
bool holds_gil_by_rule();
int alive();

// ---- Workers ----

void parallel_for(int count, const std::function<void(int)> &body);
void poll_for(Job job);  // its caller sleeps in a loop, and blocks on nothing
void spin_for(Job job);  // its caller never sleeps
inline int on_worker(std::function<int()> job) {
    int result = -1;
    std::thread([&] { result = job(); }).join();
    return result;
}
void subscribe(Job job);
void notify_on_worker();
inline void on_c_worker(void (*job)(void *), void *user) { std::thread(job, user).join(); }
inline void print_on_worker(std::ostream &out) {
    std::thread([&] { out << "hello"; }).join();
}
inline void assert_on_worker() {
    std::thread([] { assert(!"reached"); }).join();
}
inline std::vector<int> list_from_worker(const std::vector<int> &given, std::function<int(int)> change) {
    std::vector<int> changed;
    std::thread([&] {
        for (int each : given) changed.push_back(change(each));
    }).join();
    return changed;
}

struct Task {
    virtual ~Task() = default;
    virtual int run() = 0;
};
inline int run_on_worker(Task &task) {
    return on_worker([&] { return task.run(); });
}
inline void drop_on_worker(std::shared_ptr<Task> task) {
    std::thread([held = std::move(task)]() mutable { held.reset(); }).join();
}

// Its destructor runs what is queued, and joins its thread.
class Pool {
public:
    Pool();
    explicit Pool(Job first);  // waits for it
    ~Pool();
    void submit(Job job);
    void wait();

private:
    struct State;
    std::unique_ptr<State> state;
};

struct App {
    Pool pool;
    std::shared_ptr<Pool> shared;
};
struct Client {
    explicit Client(std::shared_ptr<Pool> pool) : pool(std::move(pool)) {}
    void submit(Job job) { pool->submit(job); }
    void adopt(std::unique_ptr<Task> task) {
        pool->submit([task = std::shared_ptr<Task>(std::move(task))] { task->run(); });
    }
    void wait() { pool->wait(); }

private:
    std::shared_ptr<Pool> pool;
};
inline void consume(std::unique_ptr<Pool>) {}

// Its file is flushed after its pool has been destroyed. If it `drains`, it first waits for one more job.
class Journal {
public:
    Journal(const std::string &path, bool drains) : file{std::ofstream(path, std::ios::app), {}}, drains(drains) {}
    ~Journal() {
        if (drains) file.flush(), pool.submit([] {}), pool.wait();
    }
    void write(const std::string &text) { file.waiting += text; }
    bool is_open() const { return file.stream.is_open(); }

private:
    // With a buffer of its own, since exit() flushes that of libc++'s streams.
    struct File {
        ~File() { flush(); }
        void flush() { stream << waiting << std::flush, waiting.clear(); }
        std::ofstream stream;
        std::string waiting;
    } file;
    bool drains;
    Pool pool;
};
struct Office {
    explicit Office(const std::string &path) : journal(path, false) {}
    Journal journal;
};

class Ticker {
public:
    explicit Ticker(std::function<int()> tick)
        : worker([this, tick] {
              while (!stops) tick();
          }) {}
    ~Ticker() { stops = true, worker.join(); }

private:
    std::atomic<bool> stops{false};
    std::thread worker;
};
// Its destructor prints the total.
class Summer {
public:
    Summer(int count, std::function<int()> term)
        : worker([this, count, term] {
              for (int i = 0; i < count; ++i) total += term();
          }) {}
    ~Summer() { worker.join(), std::printf("%d\n", total); }

private:
    int total = 0;
    std::thread worker;
};
void start_static_ticker(Job tick);  // a static destructor joins it

// ---- Locks ----

template <class Mutex> class Bus {
public:
    Bus() = default;
    Bus(const Bus &other) : sent(other.size()) {}
    void publish(Job handler, int times = 1) {
        while (times--) {
            std::lock_guard<Mutex> hold(mutex);
            handler();
            sent.push_back(1);
        }
    }
    int size() const {
        std::lock_guard<Mutex> hold(mutex);
        return sent.size();
    }

private:
    Bus(int size) : sent(size) {}
    mutable Mutex mutex;
    std::vector<int> sent;
};
class SpinLock {
public:
    void lock() {
        while (flag.test_and_set(std::memory_order_acquire)) continue;
    }
    void unlock() { flag.clear(std::memory_order_release); }

private:
    std::atomic_flag flag = ATOMIC_FLAG_INIT;
};
using MutexBus = Bus<std::mutex>;
using SpinBus = Bus<SpinLock>;
using SharedBus = Bus<std::shared_mutex>;
class PatientLock {
public:
    void lock() {
        auto limit = std::chrono::nanoseconds((std::chrono::system_clock::now() + std::chrono::milliseconds(900)).time_since_epoch());
        timespec until{limit.count() / 1'000'000'000, limit.count() % 1'000'000'000};
        if (pthread_mutex_timedlock(mutex.native_handle(), &until)) throw std::runtime_error("the lock was not released in time");
    }
    void unlock() { mutex.unlock(); }

private:
    std::mutex mutex;
};
using TimedBus = Bus<PatientLock>;

class Latch {
public:
    void wait() { opened.wait(); }
    void wait_freely() { opened.wait(); }
    void open() { opener.set_value(); }

private:
    std::promise<void> opener;
    std::shared_future<void> opened = opener.get_future().share();
};

// Only another caller can wake it.
class Mailbox {
public:
    void put(int letter) {
        std::lock_guard<std::mutex> hold(mutex);
        letters.push_back(letter);
        arrived.notify_one();
    }
    bool has_any_within(int microseconds) {
        std::unique_lock<std::mutex> lock(mutex);
        return arrived.wait_for(lock, std::chrono::microseconds(microseconds), [this] { return !letters.empty(); });
    }
    int take() {
        std::unique_lock<std::mutex> lock(mutex);
        arrived.wait(lock, [this] { return !letters.empty(); });
        int last = letters.back();
        return letters.pop_back(), last;
    }

private:
    std::mutex mutex;
    std::condition_variable arrived;
    std::vector<int> letters;
};

class Gate {
public:
    void enter() { static_cast<Latch *>(hidden.get())->wait(); }
    void lift() { static_cast<Latch *>(hidden.get())->open(); }

private:
    std::shared_ptr<void> hidden = std::make_shared<Latch>();
};

// It has a thread, but no lock.
class Courier {
public:
    int trips = 0;
    void run(int microseconds) {
        int before = trips;
        (worker = std::thread(pause, microseconds)).join();
        trips = before + 1;
    }

private:
    std::thread worker;
};

class Solver {
public:
    void solve(Job started) {
        started();
        while (!is_interrupted) pause(100);
    }
    void interrupt() { is_interrupted = true; }

private:
    std::atomic<bool> is_interrupted{false};
};

// It neither sleeps nor blocks.
class Miner {
public:
    void run() {
        while (!is_stopped) has_begun = true;
    }
    void stop() { is_stopped = true; }
    bool is_running() const { return has_begun && !is_stopped; }

    std::atomic<bool> has_begun{false}, is_stopped{false};
};

// ---- No lock of their own ----

struct Counted {
    Counted();
    Counted(const Counted &);
    Counted &operator=(const Counted &) = default;
    ~Counted();
};

struct Tally : Counted {
    int count = 0;
    double weight = 0;
    std::string text;
    std::vector<int> history;

    void add(int microseconds = 0) {
        int before = count;
        if (microseconds) pause(microseconds);
        count = before + 1;
    }
    void add_on_worker(int microseconds = 2000) {
        int before = count;
        std::thread(pause, microseconds).join();
        count = before + 1;
    }
    void add_on_many_workers(int workers) {
        int before = count;
        while (workers--) std::thread([] {}).join();
        count = before + 1;
    }
    void visit_on_worker(Job job) { std::thread(job).join(); }
    void add_both(Tally &other) { add(200), other.add(200); }
    void record(int value) { history.push_back(value), text += 'x'; }
    void visit(Job job) { job(), ++count; }
    void visit_with_gil(Job job) { job(), ++count; }
    void announce(const std::function<void(const std::string &)> &listener) const { listener(text); }
    const std::string &label() const { return text; }
    Tally copy() const { return *this; }
};
inline void add_all(const std::vector<Tally *> &tallies) {
    for (Tally *each : tallies) each->add(500);
}
inline void record_all(const std::vector<Tally *> &tallies, int value) {
    for (Tally *each : tallies) each->record(value);
}
inline void record_each(Tally &tally, const std::vector<int> &values) {
    for (int each : values) tally.record(each);
}
inline int add_to_global() {
    static Tally *tally = new Tally;
    return tally->add(500), tally->count;
}

struct Team : Counted {
    Tally lead;
    void add_to_lead() { lead.add(500); }
    void watch(Tally *tally) { watched = tally; }
    void add_to_watched(int microseconds) {
        if (watched) watched->add(microseconds);
    }
    Tally &hire() { return *members.emplace_back(new Tally); }
    void fire_all() { members.clear(); }
    void fire_all_after(int microseconds) { pause(microseconds), fire_all(); }

private:
    Tally *watched = nullptr;
    std::vector<std::unique_ptr<Tally>> members;
};

struct Sharer {
    explicit Sharer(std::shared_ptr<Tally> tally) : tally(std::move(tally)) {}
    void add() { tally->add(500); }
    Sharer clone() const { return *this; }

private:
    std::shared_ptr<Tally> tally;
};

struct Point {
    double x = 0, y = 0;
    Point shifted(double by) const { return {x + by, y + by}; }
};

// ---- Futures ----

inline std::future<int> later(std::function<int()> job) { return std::async(std::launch::async, job); }
inline std::future<int> square_later(int x, int microseconds = 0) {
    return std::async(std::launch::async, [=] { return pause(microseconds), x * x; });
}
inline std::future<void> fail_later() {
    return std::async(std::launch::async, [] { throw std::out_of_range("too far"); });
}
inline std::future<std::unique_ptr<Tally>> tally_later() {
    return std::async(std::launch::async, [] { return std::make_unique<Tally>(); });
}
inline std::future<int> count_later(const Tally *tally) {
    return std::async(std::launch::async, [tally] { return pause(20000), tally->count; });
}
inline std::shared_future<std::string> text_later() {
    return std::async(std::launch::async, [] { return std::string("shared"); }).share();
}
inline std::future<int> deferred() {
    return std::async(std::launch::deferred, [] { return 7; });
}
inline std::future<int> invalid() { return {}; }
inline int twice(std::future<int> given) { return 2 * given.get(); }

struct Order {
    int number = 0;
    std::future<int> price = square_later(3), tax = square_later(1);
};

class Promise {
public:
    std::future<int> future() { return promise.get_future(); }
    void keep(int value) { promise.set_value(value); }

private:
    std::promise<int> promise;
};

}  // namespace crew
