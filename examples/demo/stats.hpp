#pragma once

#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace stats {

/// Named measurements.
template <class T>
class Series {
public:
    explicit Series(std::string name) : name(std::move(name)) {}

    /// Records a value, `times` times.
    void add(T value, int times = 1) { values.insert(values.end(), times, value); }

    /// The arithmetic mean. There must be a value.
    double mean() const {
        if (values.empty()) throw std::invalid_argument(name + " is empty");
        return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
    }

    std::string name;
    std::vector<T> values;
};

enum class Trend { Falling, Flat, Rising };

/// Compares the last value with the first.
inline Trend trend(const std::vector<double>& values) {
    if (values.empty() || values.front() == values.back()) return Trend::Flat;
    return values.front() < values.back() ? Trend::Rising : Trend::Falling;
}

}  // namespace stats
