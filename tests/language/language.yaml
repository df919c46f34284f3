module: language
headers:
  [data.hpp, arguments.hpp, counts.hpp, storing.hpp, operators.hpp, idioms.hpp, inheritance.hpp, templates.hpp, callbacks.hpp]
include_dirs: [headers]
namespaces: [lib]
