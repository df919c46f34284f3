#include <cstddef>
#include <functional>
namespace lib {
inline int apply(const std::function<int(int, double &)> &function) { return 0; }
inline std::function<void(const char *)> printer() { return {}; }
inline void on_data(void (*handler)(const char *, std::size_t, void *), void *context) {
    static auto stored = handler;
}
class Reader {
public:
    virtual ~Reader() = default;
    virtual int read(void *buffer, std::size_t size) = 0;
    virtual const int &position() const noexcept { return at; }
protected:
    virtual void reset() {}
private:
    virtual void tidy() {}
    int at = 0;
};
}
