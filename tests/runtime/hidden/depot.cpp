#include "depot.hpp"

#include <poll.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

extern "C" int PyGILState_Check();

namespace depot {

struct Board::State {
#ifndef PLAIN
    std::mutex mutex;
    auto lock() { return std::unique_lock(mutex); }
#else
    int lock() { return 0; }
#endif
    int announcements = 0;
};

Board::Board() : state(new State) {}
Board::~Board() = default;

void Board::announce(const std::function<void()> &listener) {
    auto held = state->lock();
    listener();
    ++state->announcements;
}

int Board::announcements() const {
    auto held = state->lock();
    return state->announcements;
}

struct Mailbox::State {
    int letter = 0, count = 0;
#ifndef PLAIN
    State() { sem_init(&bell, 0, 0); }
    sem_t bell;
    std::mutex mutex;
    std::condition_variable has_letter;
#endif
};

Mailbox::Mailbox() : state(new State) {}
Mailbox::~Mailbox() = default;

void Mailbox::post(int letter) {
#ifndef PLAIN
    std::lock_guard held(state->mutex);
    state->has_letter.notify_one();
#endif
    state->letter = letter;
}

int Mailbox::receive() {
#ifndef PLAIN
    std::unique_lock held(state->mutex);
    state->has_letter.wait(held, [&] { return state->letter; });
#endif
    return state->letter;
}

int Mailbox::next_letter() { return receive(); }

int Mailbox::look_often() {
#ifndef PLAIN
    std::unique_lock held(state->mutex);
    while (!state->letter) state->has_letter.wait_for(held, std::chrono::milliseconds(5));
#endif
    return state->letter;
}

#ifdef PLAIN
void Mailbox::ring() {}
void Mailbox::doze() {}
void Mailbox::hold() {}
void Mailbox::let_go() {}
int Mailbox::peek() { return 0; }
int Mailbox::count_after_pause() { return 0; }
#else
void Mailbox::hold() { state->mutex.lock(); }
void Mailbox::let_go() { state->mutex.unlock(); }
int Mailbox::peek() { return std::lock_guard(state->mutex), state->letter; }

int Mailbox::count_after_pause() {
    int before = state->count;
    std::unique_lock held(state->mutex);
    state->has_letter.wait_for(held, std::chrono::milliseconds(20));
    return state->count = before + 1;
}

void Mailbox::ring() { sem_post(&state->bell); }
void Mailbox::doze() { sem_wait(&state->bell); }
#endif

int Mailbox::count_post() {
    int before = state->count;
#ifdef THREADS
    std::thread worker([&] { std::this_thread::sleep_for(std::chrono::milliseconds(2)), ring(); });
    doze();
    worker.join();
#endif
    return state->count = before + 1;
}

Pipe::Pipe() { pipe(files); }

int byte_from(int file) {
    char got;
    return read(file, &got, 1) == 1 ? got : -1;
}

int Pipe::byte() { return byte_from(files[0]); }

int Pipe::byte_when_ready() {
    pollfd wanted{files[0], POLLIN, 0};
    while (poll(&wanted, 1, 5) < 1) continue;
    return byte();
}

int Pipe::dispatch(void (*handle)(int) noexcept) {
    int count = 0;
    for (pollfd wanted{files[0], POLLIN, 0};; ++count) {
        while (poll(&wanted, 1, -1) < 1) continue;
        int got = byte();
        if (got == 'q') return count;
        handle(got);
    }
}

void Pipe::post(char byte) { write(files[1], &byte, 1); }

long Pipe::flood(long bytes) { return write(files[1], std::string(bytes, 'x').data(), bytes); }

struct Engine::State {
    std::atomic<bool> is_cancelled{false};
    int count = 0;
};

Engine::Engine() : state(new State) {}
Engine::~Engine() = default;
void Engine::cancel() { state->is_cancelled = true; }

void Engine::idle() {
    while (!state->is_cancelled) usleep(1000);
}

int Engine::count_slowly() {
    int before = state->count;
    for (int i = 0; i < 30; ++i) usleep(10'000);
    return state->count = before + 1;
}

struct Channel : Mailbox {};
Channel *channel_new() { return new Channel; }
void channel_post(Channel *channel, int letter) { channel->post(letter); }
int channel_pop(Channel *channel) { return channel->receive(); }

static std::function<void()> &subscriber = *new std::function<void()>;
void subscribe(std::function<void()> listener) { subscriber = listener; }

void notify() {
#ifdef THREADS
    std::thread(subscriber).join();
#else
    subscriber();
#endif
}

int half(int even) {
    std::string needs_destructor(100, ' ');
    assert(even % 2 == 0);
    return even / 2;
}

void insist_on_worker(const std::function<int()> &answer) {
#ifdef THREADS
    std::thread([answer] { assert(answer()); }).detach();
#endif
}

bool holds_gil() { return PyGILState_Check(); }

}  // namespace depot
