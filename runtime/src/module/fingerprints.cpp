// Refuses an heir whose parent was built again from other headers: their code would disagree on what a class holds.
#include <cstring>

#include "module/module.hpp"

// A module's name and its fingerprint, then those of each module that it inherits, then null. `bindsmith build` and
// a generated CMake project both add this to a module. Their fingerprints differ, and the latter's start with "cmake:".
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char *const bindsmith_fingerprints[];

namespace bindsmith {

void check_fingerprints() {
    const char *const *own = bindsmith_fingerprints;
    if (!own) return;
    const char *maker = std::strncmp(own[1], "cmake:", 6) ? "bindsmith" : "CMake";
    auto key = [&](const char *module) { return checked(PyUnicode_FromFormat("%s fingerprint of %s", maker, module)); };
    for (const char *const *parent = own + 2; *parent; parent += 2) {
        Object *found = PyDict_GetItem(globals->exports, key(parent[0]));
        if (found && PyUnicode_CompareWithASCIIString(found, parent[1]))
            fail(PyExc_ImportError, "%s was built against another version of %s: build %s again", own[0], parent[0],
                 own[0]);
    }
    check(PyDict_SetItem(globals->exports, key(own[0]), checked(PyUnicode_FromString(own[1]))));
}

}  // namespace bindsmith
