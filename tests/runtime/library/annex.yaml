module: annex
inherit: [lab.yaml]
headers: [annex.hpp]
namespaces: [annex]
skip: [annex::Signal]
additions: {add_handwritten: handwritten.cpp}
