#include "depot.hpp"

#include <semaphore.h>

#include <condition_variable>
#include <mutex>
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

#ifdef PLAIN
void Mailbox::ring() {}
void Mailbox::doze() {}
#else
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

bool holds_gil() { return PyGILState_Check(); }

}  // namespace depot
