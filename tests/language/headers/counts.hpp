#pragma once
#include <cstddef>
#include <cstring>
#include <map>
#include <string>

namespace lib::counts {
struct Status { int code = 0; };
struct Options { int base = 1; };

inline int ends(const int *a, int na, const int *b, int nb) { return a[na - 1] + b[nb - 1]; }
inline int run(int n, Status *status) { return status->code = n; }
inline int configure(const Options *options, int size) { return options->base + size; }
inline int last_byte(const void *data, std::size_t size, std::size_t count) { return static_cast<const char *>(data)[size * count - 1]; }
inline int stamp(char *out, int capacity) { std::memset(out, 'x', capacity); return capacity; }
inline void put(const char *in, int in_size, char *out, int *out_pos, int out_size) { out[out_size - 1] = in[in_size - 1]; ++*out_pos; }
inline void area(int width, int height, int *out) { *out = width * height; }
inline void at_most(int *out, int max) { *out = max; }
inline int draw(const char *text, int x, int textSize) { return *text ? x + textSize : 0; }
inline void whiten(float *pixels, int width, int height) { for (int i = 0; i < width * height; ++i) pixels[i] = 1; }
inline void halve(double *values) { values[0] /= 2; }
inline bool scan(const char *text, std::size_t size, int *consumed) { *consumed = int(size); return *text; }
inline int squeeze(char *to, std::size_t *toLen, const char *from, std::size_t fromLen) { *to = *from; *toLen = 1; return int(fromLen); }
inline std::string start(int argc, char **argv) { argv[0][0] = 'X'; return argv[argc] ? "" : argv[0] + std::string(argv[argc - 1]); }

inline const unsigned char *blob(std::size_t *length) { *length = 3; return reinterpret_cast<const unsigned char *>("a\0b"); }
inline const char *no_text(std::size_t *size) { *size = 9; return nullptr; }
inline const char *typeface(int *size) { *size = 1000; return "serif"; }
inline void text_of(const char **data, std::size_t *size) { *data = "a\0bc"; *size = 3; }
inline void numbers_of(const int **data, int *count) { static int all[]{1, 2, 3}; *data = all; *count = 2; }
inline bool range_of(const char **begin, const char **end) { *begin = "a\0bc"; *end = *begin + 3; return true; }

struct Channel {
    virtual ~Channel() = default;
    virtual int read(char *buffer, int size) = 0;
    virtual void write(const void *data, std::size_t size, std::size_t count) = 0;
};
inline std::string relay(Channel &channel) {
    std::string text = "----";
    channel.read(text.data(), 3);
    channel.write(text.data(), 2, 2);
    return text;
}

inline int entries(std::map<std::string, int> map = {{"a", 1}}) { return int(map.size()); }
}
