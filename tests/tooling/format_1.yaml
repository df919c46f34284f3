# Every key that the first release of the preset format has. Later releases must read all of it, so never edit it.
module: geo
version: 1.2.0rc1.post2.dev3+local.4
headers: [geo.hpp]
namespaces: [geo]
inherit: [torch]
include_dirs: [include]
library_dirs: [lib]
libraries: [geo, ":libgeo.so.2"]
pkg_config: [zlib]
packages:
  numpy: {include_dirs: [include], library_dirs: [lib], pybind11: include, install: pip install numpy}
imports: [numpy]
sources: [geo.cpp]
additions: {add_more: more.cpp}
defines: [A, B=2]
standard: c++17
compile_flags: [-O1]
link_flags: [-pthread]
declarations: false
only: ["geo::*"]
skip: ["geo::f(int, double)"]
instantiate:
  - geo::Box<char>
  - {IntBox: geo::Box<int>, std::vector<$>: [int, double]}
snake_case: true
rules:
  geo::make: {name: create, nullable: [parent], returns: owned, keeps: ["1"], takes: [child], release_gil: true}
  geo::drop: {destroys: [self], keeps: [], release_gil: false}
  geo::a: {returns: borrowed}
  geo::b: {returns: part}
  geo::c: {returns: copy}
  geo::d: {returns: static}
  geo::Error: {message: text, readonly: true, abstract: true, overridable: false, flatten: true}
casters:
  headers: [casters.hpp]
  types: {geo::Degrees: float}
counted:
  geo::Counted: {retain: self->ref(), release: self->unref(), starts_at: 1}
containers:
  list:
    shape: sequence
    templates: [geo::List]
    first_argument: "geo::*"
    element: $0
    size: self.count()
    length: $1
    limit: $1
    at: self[$i]
    data: self.data()
    each: self
    make: $Self($data, $n)
    append: self.add($value)
    pop: self.pop()
    insert: self.insert($i, $value)
    erase: self.erase($i, $n)
    set: self.put($i, $value)
    reserve: self.reserve($n)
    resize: self.resize($n)
    preconditions: {first: self.count() > 0}
    own: [sort]
  table:
    shape: map
    templates: [geo::Table]
    key: $1
    entry_key: entry.key
    entry_value: entry.value
    count: self.count($key)
    insert: self.insert($key, $value)
    clear: self.reset()
    multiple: true
    matches: self.find_all($key)
  view: {shape: view, templates: [geo::View], lone: true}
  set: {shape: set, templates: [geo::Set], count: self.count($key), insert: self.insert($key)}
  tuple: {shape: tuple, templates: [geo::Pair], at: get<$i>(self), make: $Self($values), names: [left, right]}
  optional: {shape: optional, templates: [geo::Maybe], index: bool(self), at: "*self", make: $Self($value)}
  variant: {shape: variant, templates: [geo::Either], index: self.which(), at: get<$i>(self), make: $Self($value)}
  pointer: {shape: pointer, templates: [geo::Handle], at: self.get(), make: $Self($value)}
  complex: {shape: complex, templates: [geo::Complex], at: "self[$i]", make: "$Self($real, $imaginary)"}
  duration: {shape: duration, templates: [geo::Span], at: self.count(), make: $Self($value)}
  time_point: {shape: time_point, templates: [geo::Moment], at: self.since(), make: $Self($value)}
  path: {shape: path, templates: [geo::Path], at: self.text(), make: $Self($value)}
  nothing: {shape: none, templates: [geo::Nothing], make: $Self()}
