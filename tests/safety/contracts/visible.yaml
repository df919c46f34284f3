module: visible
headers: [visible.hpp, owning.hpp, reaching.hpp]
namespaces: lib
sources: visible.cpp
