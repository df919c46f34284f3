// A library's own loop that does little but allocate and free, in Debian's prebuilt jsoncpp.
#pragma once

#include <json/json.h>

class Table {
    Json::Value rows;

public:
    struct Row {};
    Row *row(int index) { return reinterpret_cast<Row *>(&rows[index]); }
};

inline unsigned build_and_drop(int count) {
    Json::Value rows;
    for (int i = 0; i < count; ++i) rows[i]["name"] = "a text too long to be stored in place", rows[i]["id"] = i;
    return rows.size();
}
