module: geo._core
headers: [cpp/geo.hpp]
sources: [cpp/geo.cpp]
