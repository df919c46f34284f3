#pragma once
#include <array>
#include <cstdint>
#include <vector>

namespace lib::layouts {
struct Stamp { std::uint32_t seconds; };
struct __attribute__((packed)) Frame {
    std::uint8_t kind;
    std::uint32_t length;
    std::uint16_t ports[2];
    Stamp stamp;
    std::array<std::uint16_t, 2> flags;
};
inline unsigned sum(const Frame &f) { return f.kind + f.length + f.ports[1] + f.stamp.seconds; }
template <class T> struct __attribute__((packed)) Tagged { char tag; T values[2]; };
using TaggedReals = Tagged<double>;
struct Partly { char tag; int counts[2] __attribute__((packed)); };
struct __attribute__((packed)) Address { char family; union { std::uint16_t halves[2]; std::uint32_t whole; }; };

#pragma pack(push, 2)
struct Record { char tag; double value; };
#pragma pack(pop)
struct Log { std::vector<Record> records{{'a', 1.5}, {'b', 2.5}}; };

struct alignas(128) Lane {
    float x = 0;
    bool aligned() const { return reinterpret_cast<std::uintptr_t>(this) % 128 == 0; }
};
inline Lane make_lane() { return {}; }
}
