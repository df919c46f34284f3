// std::vector<int> is bound as a class, and std::vector<long> is converted.
#pragma once
#include <vector>

namespace vectors {

inline std::vector<long> stock;
inline void restock(const std::vector<long> &numbers) { stock = numbers; }
inline unsigned long count(const std::vector<long> &numbers) { return numbers.size(); }
inline const std::vector<long> &fetch() { return stock; }

}  // namespace vectors
