# The tests compile prebuilt.cpp into the library, and add the `module` line.
headers: prebuilt.hpp
namespaces: sealed
libraries: sealed
rules:
  sealed::Engine::watch: {stores: {item: self}}
  sealed::Sink::hold_disguised: {keeps: data}
  sealed::remember: {stores: {item: static}}
  sealed::option: {not_counts: n}
  sealed::last_of: {lengths: {pixels: size.area() * channels}}
  sealed::squares: {lengths: {return: highest + 1}}
  sealed::count_up: {outputs: [numbers, total]}
  sealed::Crate::add: {keeps: []}
  sealed::Ward::Ward: {keeps: parent}
  sealed::square: {lengths: {corners: "4"}}
  sealed::Gauge::measure: {needs: item}
  sealed::last_in: {row_lengths: {rows: highest + 1}}
