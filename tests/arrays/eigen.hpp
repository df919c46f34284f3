#pragma once
#include <Eigen/Geometry>
#include <Eigen/IterativeLinearSolvers>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unsupported/Eigen/CXX11/Tensor>
#include <vector>

namespace linear {
using Eigen::MatrixXd, Eigen::Ref, Eigen::Vector3d, Eigen::VectorXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using AnyStride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

// Each element is ten times its row plus its column.
inline MatrixXd numbered(int rows, int cols) {
    return MatrixXd::NullaryExpr(rows, cols, [](auto row, auto col) { return 10.0 * row + col; });
}
inline MatrixXd same(const MatrixXd &m) { return m; }
inline RowMajor same_by_rows(RowMajor m) { return m; }
inline VectorXd same_vector(const VectorXd &v) { return v; }
inline Eigen::RowVectorXd same_row(Eigen::RowVectorXd &&v) { return v; }
inline Eigen::Matrix<float, 2, 3> same_fixed(const Eigen::Matrix<float, 2, 3> &m) { return m; }
inline Eigen::ArrayXXi same_integers(const Eigen::ArrayXXi &m) { return m; }
inline Eigen::VectorXcd conjugated(const Eigen::VectorXcd &v) { return v.conjugate(); }
inline Eigen::Array<bool, -1, 1> negated(const Eigen::Array<bool, -1, 1> &v) { return !v; }
inline long count_small(const Eigen::Matrix<double, -1, 1, 0, 4, 1> &v) { return v.size(); }
inline long count_points(const Eigen::MatrixX3d &points) { return points.rows(); }
inline Vector3d cross(const Vector3d &a, const Vector3d &b) { return a.cross(b); }
inline double weighted(const Vector3d &v, const Vector3d &weights = Vector3d::Ones()) { return v.dot(weights); }
inline double first_or_zero(const VectorXd *v = nullptr) { return v ? (*v)[0] : 0; }

inline size_t address(const MatrixXd &m) { return size_t(m.data()); }
inline size_t address_of_ref(const Ref<const MatrixXd> &m) { return size_t(m.data()); }
inline size_t address_of_strided(Ref<const MatrixXd, 0, AnyStride> m) { return size_t(m.data()); }
inline size_t address_of_map(Eigen::Map<const RowMajor> m) { return size_t(m.data()); }
inline MatrixXd from_ref(Ref<const MatrixXd> m) { return m; }
inline MatrixXd from_strided(Ref<const MatrixXd, 0, AnyStride> m) { return m; }
inline VectorXd from_aligned(Eigen::Map<const VectorXd, Eigen::Aligned64> v) {
    return size_t(v.data()) % 64 ? VectorXd() : VectorXd(v);
}
inline size_t latest_address;
inline MatrixXd large() {
    MatrixXd m = MatrixXd::Zero(100, 100);
    latest_address = size_t(m.data());
    return m;
}

inline std::string kind(const Eigen::VectorXf &) { return "float"; }
inline std::string kind(const MatrixXd &) { return "matrix"; }
inline std::string kind(const VectorXd &) { return "double"; }
inline std::string kind(const Vector3d &) { return "three"; }
inline std::string kind(const Eigen::VectorXi &) { return "int"; }
inline std::string kind(double) { return "number"; }

inline void scale(MatrixXd &m, double by) { m *= by; }
inline void scale_ref(Ref<MatrixXd> m, double by) { m *= by; }
inline void scale_pointed(Vector3d *v, double by) { *v *= by; }
inline double normalize(VectorXd &v) {
    double norm = v.norm();
    return v /= norm, norm;
}
inline void fill_then_throw(MatrixXd &m) { m.fill(7), throw std::runtime_error("late"); }
inline void raise_twice(MatrixXd &a, MatrixXd &b) { a.array() += 1, b.array() += 10; }
inline void set_corners(MatrixXd &a, MatrixXd &b) { a(0, 0) = 1, b(1, 1) = 2; }
inline void eye(int size, MatrixXd &out) { out.setIdentity(size, size); }
inline int eye_first(MatrixXd &out, int size, double value = 1) { return out = value * MatrixXd::Identity(size, size), size; }
inline MatrixXd &doubled(MatrixXd &m) { return m *= 2; }
inline auto top_row(MatrixXd &m) { return m.row(0); }
inline Ref<VectorXd> head(Ref<VectorXd> v, int count) { return v.head(count); }
inline const MatrixXd &larger(const MatrixXd &a, const MatrixXd &b) { return a.sum() > b.sum() ? a : b; }
inline auto sum(const MatrixXd &a, const MatrixXd &b) { return a + b; }
inline auto product(const MatrixXd &a, const VectorXd &b) { return a * b; }
inline auto corner_of_sum(const MatrixXd &a) { return (a + a).topLeftCorner(1, 2); }
inline auto diagonal(const Vector3d &v) { return v.asDiagonal(); }

inline int bodies = 0;
struct Body {
    Vector3d position = Vector3d::Zero();
    MatrixXd points = numbered(2, 3);
    const Eigen::Vector2d origin{1, 2};
    std::vector<Vector3d> path;
    std::vector<VectorXd> rows;
    std::map<int, VectorXd> marks;
    std::optional<VectorXd> spare;
    std::shared_ptr<MatrixXd> shared = std::make_shared<MatrixXd>(numbered(2, 2));
    Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
    Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
    Eigen::SparseMatrix<double> stiffness{2, 2};

    Body() { ++bodies, stiffness.insert(1, 0) = 3; }
    Body(const Body &) = delete;
    ~Body() { --bodies; }
    void step(const Vector3d &by) { position += by; }
    void grow(int rows) { points = MatrixXd::Constant(rows, 3, -1); }
    void forget() { shared.reset(), spare.reset(), path = {}; }
    const Vector3d &where() const { return position; }
    MatrixXd &all_points() { return points; }
    auto column(int index) { return points.col(index); }
    auto row(int index) const { return points.row(index); }
    Eigen::Map<const VectorXd> flat() const { return {points.data(), points.size()}; }
};

struct Corner : Vector3d {
    Corner(double x, double y, double z) : Vector3d(x, y, z) {}
    int id = 7;
};
inline const Corner fixed_corner{1, 2, 3};
struct Factors {
    Eigen::LLT<MatrixXd> cholesky{MatrixXd::Identity(2, 2) * 4};
    Eigen::PartialPivLU<MatrixXd> lu;
    Eigen::PermutationMatrix<3> order{Eigen::Vector3i(2, 0, 1)};
};
inline double height(const Eigen::Isometry3d &pose) { return pose.translation().z(); }

struct Plain {
    Vector3d at = Vector3d::Zero();
    MatrixXd weights;
};

struct Placed {
    Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
    Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
};

class Reader {
public:
    explicit Reader(const MatrixXd &m) : whole(&m) {}
    double total() const { return whole->sum(); }

private:
    const MatrixXd *whole;
};
struct Writer {
    explicit Writer(Ref<MatrixXd> target) : target(target) {}
    void fill(double value) { target.fill(value); }
    Ref<MatrixXd> target;
};
struct LateWriter {
    void aim(MatrixXd &m) { target = &m; }
    MatrixXd *target = nullptr;
};
class Window {
public:
    void show(Ref<const VectorXd> v) { data = v.data(), size = v.size(); }
    Eigen::Map<const VectorXd> shown() const { return {data, size}; }

private:
    const double *data = nullptr;
    long size = 0;
};
struct Accumulator {
    VectorXd total = VectorXd::Zero(2);
    void add(const VectorXd &v) { total += 2 * v; }
    void add_ref(const Ref<const VectorXd> &v) { total = total + v; }
    void read(Ref<VectorXd> out) const { out = total; }
    void exchange(MatrixXd &m) { total = m.col(0), m.col(0).setZero(); }
    void solve(const MatrixXd &m) { factors.compute(m), total = factors.solve(total); }

private:
    Eigen::LDLT<MatrixXd> factors;
    std::function<void()> hidden;
};
class Solver {
public:
    void prepare(const Eigen::SparseMatrix<double> &m) { solver.compute(m); }
    VectorXd solve(const VectorXd &b) const { return solver.solve(b); }

private:
    Eigen::ConjugateGradient<Eigen::SparseMatrix<double>> solver;
};

inline Vector3d centroid(const std::vector<Vector3d> &points) {
    Vector3d total = Vector3d::Zero();
    for (auto &point : points) total += point;
    return total / points.size();
}
inline std::map<std::string, MatrixXd> named() { return {{"a", numbered(1, 2)}}; }
inline std::pair<VectorXd, std::optional<Vector3d>> both(std::optional<Vector3d> v) { return {VectorXd::Ones(2), v}; }
inline void zero_all(std::vector<Ref<VectorXd>> all) {
    for (auto &each : all) each.setZero();
}
inline std::unique_ptr<MatrixXd> boxed() { return std::make_unique<MatrixXd>(numbered(20, 20)); }

inline VectorXd mapped(std::function<VectorXd(const VectorXd &)> f) { return f(VectorXd::LinSpaced(3, 1, 3)); }
inline MatrixXd edited(std::function<void(MatrixXd &)> edit) {
    MatrixXd m = numbered(2, 2);
    return edit(m), m;
}
inline MatrixXd edited_row(std::function<void(Ref<VectorXd, 0, Eigen::InnerStride<>>)> edit) {
    MatrixXd m = numbered(2, 2);
    return edit(m.row(1).transpose()), m;
}
struct Objective {
    virtual ~Objective() = default;
    virtual double value(const VectorXd &x, VectorXd &gradient) const = 0;
    VectorXd descend(VectorXd x) const {
        VectorXd gradient = VectorXd::Zero(x.size());
        return value(x, gradient), x - gradient;
    }
};

inline Eigen::Tensor<float, 3> same_tensor(const Eigen::Tensor<float, 3> &t) { return t; }
inline float tensor_at(const Eigen::Tensor<float, 3, Eigen::RowMajor> &t, int i, int j, int k) { return t(i, j, k); }
inline void bump(Eigen::TensorMap<Eigen::Tensor<int, 2>> t) { t(0, 1) += 1; }
inline auto same_fixed_tensor(const Eigen::TensorFixedSize<double, Eigen::Sizes<2, 1, 3>> &t) { return t; }

inline Eigen::SparseMatrix<double> sparse_transposed(const Eigen::SparseMatrix<double> &m) { return m.transpose(); }
inline Eigen::SparseMatrix<float, Eigen::RowMajor> sparse_by_rows(Eigen::SparseMatrix<float, Eigen::RowMajor> m) { return m; }
inline void add_corner(Eigen::SparseMatrix<double> &m) { m.coeffRef(0, m.cols() - 1) += 5; }

inline Vector3d rotated(const Eigen::Quaterniond &q, const Vector3d &v) { return q * v; }
inline Eigen::Affine2f shift(float x) { return Eigen::Affine2f(Eigen::Translation2f(x, 0)); }
}  // namespace linear
