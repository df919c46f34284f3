module: visible
headers: visible.hpp
namespaces: lib
sources: visible.cpp
