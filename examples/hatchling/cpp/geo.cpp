#include "geo.hpp"

#include <cmath>

double geo::distance(const Point& from, const Point& to) { return std::hypot(to.x - from.x, to.y - from.y); }
