// Of a prebuilt library. It shows no thread and no lock.
#pragma once
#include <functional>
#include <memory>

namespace depot {

class Board {
public:
    Board();
    ~Board();
    void announce(const std::function<void()> &listener);  // under its lock
    int announcements() const;

private:
    struct State;
    std::unique_ptr<State> state;
};

class Mailbox {
public:
    Mailbox();
    ~Mailbox();
    void post(int letter);
    int receive();  // blocks until there is one
    int next_letter();  // the same, and its name does not tell
    int look_often();   // the same, in waits with a time limit
    void ring();
    void doze();       // until then, on a semaphore
    void hold();       // its mutex, until the next
    void let_go();
    int peek();
    int count_after_pause();  // unguarded, around a short wait that nothing ends
    int count_post();  // unguarded, around a wait for its own worker

private:
    struct State;
    std::unique_ptr<State> state;
};

class Pipe {
public:
    Pipe();
    int input() const { return files[1]; }
    int output() const { return files[0]; }
    int byte();              // blocks in read
    int byte_when_ready();   // blocks in poll
    int dispatch(void (*handle)(int) noexcept);  // calls back with each byte, until a 'q'; returns how many there were
    long flood(long bytes);  // blocks in write
    void post(char byte);

private:
    int files[2];
};

int byte_from(int file);

class Engine {
public:
    Engine();
    ~Engine();
    void idle();  // sleeps in a loop, until it is cancelled
    void cancel();
    int count_slowly();  // unguarded, around such a loop

private:
    struct State;
    std::unique_ptr<State> state;
};

struct Channel;  // the same, as C would have it
Channel *channel_new();
void channel_post(Channel *, int letter);
int channel_pop(Channel *);

void subscribe(std::function<void()> listener);
void notify();  // from a thread, if the library was compiled with any
int half(int even);  // asserts that
void insist_on_worker(const std::function<int()> &answer);  // asserts that it is not zero, and does not wait
bool holds_gil();

}  // namespace depot
