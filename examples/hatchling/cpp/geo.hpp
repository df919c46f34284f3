#pragma once

namespace geo {

struct Point {
    double x = 0, y = 0;
};

double distance(const Point& from, const Point& to);

}  // namespace geo
