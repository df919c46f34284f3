// The same forms with their bodies in sight.
#pragma once
#include <cstdarg>
#include <functional>

struct Event { int code; };
typedef void (*Handler)(const Event *event);
inline Handler &handler() { static Handler current; return current; }
inline void set_handler(Handler h) { handler() = h; }
inline void fire(int code) { Event event{code}; if (handler()) handler()(&event); }

struct Hooks { int (*weigh)(void *user, int item); void *user; };
inline int weigh(const Hooks *hooks, int item) { return hooks->weigh ? hooks->weigh(hooks->user, item) : -1; }
inline int both(int (*first)(int, void *), int (*second)(int, void *), void *user) { return second(first(1, user), user); }
inline int with_cleanup(int (*job)(void *), void *user, void (*release)(void *)) {
    int result = job(user);
    if (release) release(user);
    return result;
}

struct Parser { void *data = nullptr; void (*start)(void *, const char *) = nullptr; };
inline void SetUserData(Parser *p, void *data) { p->data = data; }
inline void SetStartHandler(Parser *p, void (*start)(void *userData, const char *name)) { p->start = start; }
inline void Parse(Parser *p) { if (p->start) p->start(p->data, "a"); }

inline int just_call(int (*f)(int)) { return f(1); }
inline int either(int (*)(int)) { return 1; }
inline int either(std::function<int(int)>) { return 2; }

inline double mean(int count, ...) {
    va_list values;
    va_start(values, count);
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += va_arg(values, double);
    va_end(values);
    return sum / count;
}
inline int letter_at(int first, ...) {
    va_list values;
    va_start(values, first);
    const char *text = va_arg(values, const char *);
    int index = va_arg(values, int);
    va_end(values);
    return text[first + index];
}
inline int tune(int option, ...) {
    va_list values;
    va_start(values, option);
    int result = 0;
    switch (option) {
    case 1:
    case 2: result = *va_arg(values, const char *); break;
    case 3: {
        result = va_arg(values, int);
        *va_arg(values, int *) = result;
        break;
    }
    case 4: break;
    default: result = count_listed(0, values);
    }
    va_end(values);
    return result;
}
struct Lister {
    const char *compose(const char *format, va_list values) const { return compose_list(0, format, values); }
};
