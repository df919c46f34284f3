module: language
headers:
  [data.hpp, arguments.hpp, counts.hpp, storing.hpp, operators.hpp, inheritance.hpp, templates.hpp, callbacks.hpp, idioms.hpp,
   pickling.hpp, enums.hpp, layouts.hpp, rvalues.hpp]
include_dirs: [headers]
namespaces: [lib]
