#pragma once
#include <cstring>
#include <istream>
#include <memory>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lib {

inline std::string width(short) { return "short"; }
inline std::string width(unsigned long long) { return "unsigned"; }
inline std::string width(long long) { return "long"; }
inline std::string width(int) { return "int"; }
inline int byte(unsigned char x) { return x; }
inline char next_char(char c) { return c + 1; }
inline std::wstring wide(const std::wstring &text) { return text + L"\u00e9"; }
inline std::u16string utf16(std::u16string_view text) { return std::u16string(text); }
inline long double precise(long double x) { return x; }
inline std::string raw_bytes() { return "\xff\xfe"; }
inline std::size_t size_of(const std::string &text) { return text.size(); }
inline std::size_t measure(const char *text) { return std::strlen(text); }
inline std::size_t measure(const char *, std::size_t length) { return 100 + length; }
inline std::size_t c_length(const char *text) { return std::strlen(text); }
inline std::string_view tail(std::string_view text) { return text.substr(1); }
inline int font(const char *name, int pointSize) { return int(std::strlen(name)) + pointSize; }

struct Point { double x = 0, y = 0; };
enum class Unit { metre, foot };
constexpr int default_scale = 10;
inline double place(int scale = default_scale, Point at = {1, 2}, Unit unit = Unit::foot, const std::string &note = "ab") {
    return scale + at.y + int(unit) * 100 + note.size() * 1000;
}
class Guarded {
    static constexpr int secret = 5;
public:
    int add(int a = secret, int b = secret) const { return a * 10 + b; }
};
inline int with_hook(int x, __int128 *hook = nullptr) { return hook ? -1 : x; }
inline int maybe(std::optional<int> x = std::nullopt) { return x.value_or(-1); }
inline const Point *home() { static Point point{7, 0}; return &point; }
inline int from_home(const Point *p = home()) { return int(p->x); }
int unknown_default();
inline int doubled(int x = unknown_default()) { return 2 * x; }
inline int no_point(const Point *p) { return int(p->x); }

inline bool parse(const char *text, int *value) { *value = std::atoi(text); return *value; }
inline void split(double x, int &whole, double &rest) { whole = int(x); rest = x - whole; }
inline void bump(int &x) { ++x; }
inline void shout(std::string &text) { text += "!"; }
inline void fill(std::vector<int> &numbers) { numbers.push_back(7); }
inline int origin(Point **out) { static Point point{3, 4}; *out = &point; return 0; }
inline void version(const char **text) { *text = "1.0"; }
inline int optional_out(int *error = nullptr) { if (error) *error = 5; return 1; }
inline int peek(const int *x) { return *x; }

inline double total(const double *values, int count) { double t = 0; while (count--) t += values[count]; return t; }
inline double span_x(const Point *points, int pointCount) { return points[pointCount - 1].x - points[0].x; }
inline int sum_range(const int *begin, const int *end) { int t = 0; while (begin != end) t += *begin++; return t; }
inline void add(const float *a, const float *b, float *out, int n) { while (n--) out[n] = a[n] + b[n]; }
inline int checksum(const void *data, std::size_t size) { int t = 0; while (size--) t += static_cast<const unsigned char *>(data)[size]; return t; }
inline int write_name(char *buffer, std::size_t size) { std::strncpy(buffer, "bindsmith", size); return int(size); }
inline void read_some(char *buffer, std::size_t *length) { *length = *length < 2 ? *length : 2; std::memcpy(buffer, "ok", *length); }
inline void corners(int out[4]) { for (int i = 0; i < 4; ++i) out[i] = i; }
inline int third(const int (&values)[3]) { return values[2]; }
inline std::size_t last_length(int argc, const char *const *argv) { return std::strlen(argv[argc - 1]); }
inline int scale_by(const int *x, int factor) { return *x * factor; }

struct Metres { double value; Metres(double value) : value(value) {} };
struct Strict { explicit Strict(double) {} };
inline double length(const Metres &m) { return m.value; }
inline void stretch(Metres &m) { m.value *= 2; }
inline int strict(Strict) { return 1; }

struct Token { std::unique_ptr<int> id = std::make_unique<int>(4); bool valid() const { return bool(id); } };
inline int spend(Token token) { return *token.id; }
inline Token mint() { return {}; }
inline int look(const std::unique_ptr<Point> &p) { return int(p->x); }
inline int consume(std::unique_ptr<Point> p) { return int(p->x); }
struct Pinned { Pinned() = default; Pinned(Pinned &&) = delete; int value = 6; };
inline Pinned pinned() { return Pinned(); }
struct Builder { std::string text = "long enough to be stored on the heap"; std::string take() && { return std::move(text); } };

[[deprecated("use fresh")]] inline int stale() { return 1; }
inline int any_count(int n, ...) { return n; }
void forbidden(double) = delete;
inline int forbidden(int) { return 1; }

struct Failure : std::runtime_error { using std::runtime_error::runtime_error; int code() const { return 12; } };
struct Missing : Failure { Missing() : Failure("missing") {} };
struct BadValue : std::invalid_argument { BadValue() : std::invalid_argument("bad") {} };
struct Bare { int number; };
inline void fail(int how) {
    if (how == 0) throw Missing();
    if (how == 1) throw BadValue();
    if (how == 2) throw Bare{3};
    throw 4;
}

inline void print(std::ostream &out, const std::string &text) { out << text << 1; }
inline std::ostream &print_chained(std::ostream &out, int number) { return out << number; }
inline std::string first_word(std::istream &in) { std::string word; in >> word; return word; }
inline std::string from_both_ends(std::istream &in) {
    char first = in.get();
    long after_first = in.tellg(), size = in.seekg(0, std::ios::end).tellg();
    char last = in.seekg(-1, std::ios::cur).get(), second = in.seekg(after_first).get();
    return in ? std::string{first, second, last} + std::to_string(size) : "cannot seek";
}
inline void write_with_size(std::ostream &out, const std::string &text) {
    auto start = out.tellp();
    long end = (out << '?' << text).tellp();
    out.seekp(start) << end - start;
}
struct Blob { std::size_t size; Blob(const unsigned char *data, std::size_t size) : size(size) {} };
inline std::size_t blob_size(const Blob &blob) { return blob.size; }
struct Logger { std::ostream &out; explicit Logger(std::ostream &out) : out(out) {} void log(int x) { out << x; } };

struct Remembers {
    const std::string &name;
    const char *note = nullptr;
    explicit Remembers(const std::string &name) : name(name) {}
    void annotate(const char *text) { note = text; }
    std::string both() const { return name + note; }
};

}  // namespace lib
