#pragma once
namespace lib_3_1 {
struct Pixel { int red = 2; };
inline int brightness(const Pixel& pixel) { return pixel.red; }
}
namespace lib { using namespace lib_3_1; }
