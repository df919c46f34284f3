module: templates
headers: [functions.hpp, classes.hpp, pointers.hpp, views.hpp, errors.hpp]
sources: [errors.cpp]
namespaces: [lib]
instantiate:
  lib::Pen<$>: [int, double, float, std::string, unsigned char, lib::Animal]
  pens.Sty: lib::Pen<char>
  lib::nested::narrow<$>: [short]
  FilterPtr: lib::Ptr<lib::Filter>
counted:
  lib::Node: {retain: ++self->count, release: if (--self->count == 0) delete self}
containers:
  ref: {shape: pointer, templates: lib::Ref, at: self.get(), make: $Self($value)}
rules:
  lib::not_deduced: {deduce: false}
  lib::Team::like_new: {returns: borrowed}
  lib::Turbo::pressure: {callable: true}
  lib::Trouble: {exception: true, message: explain}
  lib::NoException: {exception: false}
