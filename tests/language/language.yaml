module: language
headers: [data.hpp, arguments.hpp, operators.hpp, inheritance.hpp, templates.hpp, callbacks.hpp]
include_dirs: [headers]
namespaces: [lib]
