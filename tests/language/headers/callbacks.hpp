#pragma once
#include <functional>
#include <string>
#include <thread>

namespace lib {

inline int apply(const std::function<int(int)> &f, int x) { return f(x); }
inline int apply_or(int x, std::function<int(int)> f = nullptr) { return f ? f(x) : x; }
inline std::function<int(int)> adder(int n) { return [n](int x) { return x + n; }; }
struct Button { std::function<void(const std::string &)> on_click; void click() { if (on_click) on_click("left"); } };
struct Canvas { std::string text = "blank"; };
inline std::string paint(std::function<void(Canvas &)> f) { Canvas canvas; f(canvas); return canvas.text; }
inline int each(int n, int (*visit)(int index, void *context), void *context) {
    int total = 0;
    while (n--) total += visit(n, context);
    return total;
}
class Timer {
    void (*callback)(void *, const char *) = nullptr;
    void *data = nullptr;
public:
    void set(void (*f)(void *, const char *), void *user_data) { callback = f, data = user_data; }
    void fire() { callback(data, "now"); }
};
inline int on_thread(std::function<int()> f) {
    int result = 0;
    std::thread([&] { result = f(); }).join();
    return result;
}
class Worker {
    std::thread thread;
public:
    void start(std::function<void()> f) { thread = std::thread(f); }
    void wait() { thread.join(); }
    ~Worker() { if (thread.joinable()) thread.join(); }
};

}  // namespace lib
