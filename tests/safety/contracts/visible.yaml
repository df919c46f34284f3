module: visible
headers: [visible.hpp, owning.hpp]
namespaces: lib
sources: visible.cpp
