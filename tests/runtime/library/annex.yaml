module: annex
inherit: [lab.yaml]
headers: [annex.hpp]
namespaces: [annex]
additions: {add_handwritten: handwritten.cpp}
