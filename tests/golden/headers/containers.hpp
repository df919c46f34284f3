#include <chrono>
#include <map>
#include <optional>
#include <span>
#include <variant>
#include <vector>
namespace lib {
inline std::vector<double> scaled(std::span<const double> values) { return {}; }
inline void sort(std::vector<int> &values) {}
inline std::map<int, bool> invert(const std::map<bool, int> &table) { return {}; }
inline std::optional<int> first(std::variant<int, double> value, std::pair<int, bool> entry) { return {}; }
inline std::chrono::seconds later(std::chrono::seconds time) { return time; }
struct Series { std::vector<float> samples; void clear() { samples.clear(); } };
}
