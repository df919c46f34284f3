#pragma once
#include <Eigen/Core>
#if __has_include(<mdspan>)
#include <mdspan>
#endif

inline Eigen::MatrixXd transposed(const Eigen::MatrixXd &m) { return m.transpose(); }
inline void scale(Eigen::Ref<Eigen::MatrixXf> m, float by) { m *= by; }
struct Cloud {
    Eigen::MatrixXd points = Eigen::MatrixXd::Ones(20, 3);
    void grow() { points = Eigen::MatrixXd::Ones(points.rows() % 50 + 1, 3); }
};

#ifdef __cpp_lib_mdspan
using Any = std::dextents<size_t, 2>;
inline double corner(std::mdspan<const double, Any> m) { return m[0, m.extent(1) - 1]; }
inline size_t address(std::mdspan<const double, Any, std::layout_stride> m) { return size_t(m.data_handle()); }
inline void mark(std::mdspan<int, std::extents<int, std::dynamic_extent, 3>, std::layout_left> m) { m[0, 2] = 7; }
struct Board {
    float cells[6] = {0, 1, 2, 3, 4, 5};
    auto view() { return std::mdspan(cells, 2, 3); }
};
#endif

#if __has_include(<generator>)
#include <generator>
#include <string>
inline std::generator<std::string> repeated(const std::string &text, int times) {
    while (times--) co_yield text;
}
inline std::generator<Cloud *> passing_clouds() {
    Cloud cloud;
    co_yield &cloud;
}
inline std::generator<Cloud *> twice(Cloud &cloud) {
    co_yield &cloud;
    co_yield &cloud;
}
#endif
