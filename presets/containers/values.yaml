# Classes that cross as plain Python values.
containers:
  tuple:
    shape: tuple
    templates: std::tuple
    at: std::get<$i>(self)
    make: $Self($values)

  pair:
    shape: tuple
    templates: std::pair
    names: [first, second]
    at: std::get<$i>(self)
    make: $Self($values)

  optional:
    shape: optional
    templates: std::optional
    index: self.has_value()
    at: "*self"
    make: $Self(std::in_place, $value)

  optional_array_ref:
    shape: optional
    templates: c10::OptionalArrayRef
    element: c10::ArrayRef<$0>
    index: self.has_value()
    at: "*self"
    make: $Self(std::in_place, $value)

  variant:
    shape: variant
    templates: std::variant
    index: self.index()
    at: std::get<$i>(self)
    make: $Self(std::in_place_index<$i>, $value)

  monostate:
    shape: none
    templates: std::monostate
    make: $Self()

  nullopt:
    shape: none
    templates: std::nullopt_t
    make: std::nullopt

  complex:
    shape: complex
    templates: [std::complex, c10::complex]
    at: self.real(), self.imag()
    make: $Self($T($real), $T($imaginary))

  # Times are read and made in microseconds.
  duration:
    shape: duration
    templates: std::chrono::duration
    at: std::chrono::duration<long double, std::micro>(self).count()
    make: std::chrono::duration_cast<$Self>(std::chrono::duration<long double, std::micro>($value))

  system_time:
    shape: time_point
    templates: std::chrono::time_point
    first_argument: "*system_clock"
    at: std::chrono::duration<long double, std::micro>(self.time_since_epoch()).count()
    make: $Self(std::chrono::duration_cast<$1>(std::chrono::duration<long double, std::micro>($value)))

  # Other clocks have no calendar, so a time is its distance from their start.
  clock_time:
    shape: duration
    templates: std::chrono::time_point
    at: std::chrono::duration<long double, std::micro>(self.time_since_epoch()).count()
    make: $Self(std::chrono::duration_cast<$1>(std::chrono::duration<long double, std::micro>($value)))

  path:
    shape: path
    templates: std::filesystem::path
    at: self.native()
    make: $Self($data, $data + $n)
