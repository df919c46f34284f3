#include <cstddef>
namespace lib {
struct Point { float x, y; };
inline int checksum(const void *data, std::size_t size) { return 0; }
inline void add(const double *left, const double *right, double *sums, int count) {}
inline float length(const Point *begin, const Point *end) { return 0; }
inline void fill(unsigned char *pixels, int width, int height) {}
inline int receive(char *buffer, std::size_t *size, int flags) { return 0; }
inline const unsigned char *contents(std::size_t *size) { return nullptr; }
inline void bounds(const char **begin, const char **end) {}
inline void normalize(float (&vector)[3], const float *weight) {}
inline int run(int argc, char **argv) { return argc; }
}
