#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace lib::saving {

struct Grid {
    enum class Edge { open = 1, wrap = 2 };
    struct Cell { int row = 0; Edge edge = Edge::open; std::vector<int> marks; std::map<std::string, int> counts; };
    static int area(int side) { return side * side; }
    static int size(int side) { return side; }
    int size() const { return 3; }
    int columns() const { return 4; }
};
inline int row_of(const Grid::Cell &cell) { return cell.row; }

struct Arrays {
    float numbers[3] = {1, 2, 3};
    int square[2][2] = {{1, 2}, {3, 4}};
    std::string words[2] = {"a", "b"};
    Grid::Cell cells[2];
    char text[8] = "abc";
};

class Secret { int hidden = 0; };
struct BadRow : std::runtime_error {
    int row;
    std::vector<int> tried{1, 2};
    Secret secret;
    BadRow(int row, const std::string &why) : std::runtime_error(why), row(row) {}
    static int limit() { return 9; }
};
struct WorseRow : BadRow {
    std::string file = "rows.csv";
    WorseRow() : BadRow(-7, "worse") {}
};
struct Status {
    int code;
    int doubled() const { return 2 * code; }
};
inline void fail_row(int row) { throw BadRow(row, "negative"); }
inline void fail_worse() { throw WorseRow(); }
inline void fail_status(int code) { throw Status{code}; }

enum class Id : std::uint16_t {};
inline Id next_id(Id id) { return Id(unsigned(id) + 1); }

inline int visits = 3;
inline int read_visits() { return visits; }

}  // namespace lib::saving
