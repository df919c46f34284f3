module: endings
headers: [errors.hpp, values.hpp, cycles.hpp, cursors.hpp, addresses.hpp]
namespaces: [endings]
sources: [twin.cpp]
instantiate: {Pegs: std::vector<endings::Peg>}
copyable: [endings::Vouched]
rules:
  endings::on_thread: {release_gil: true}
  endings::halve_on_thread: {release_gil: true}
  endings::quietly_on_thread: {release_gil: true}
  endings::initial: {release_gil: true}
  endings::Unlocking::at: {release_gil: true}
  endings::Walk::Live: {returns: borrowed}
  endings::Atlas::where: {returns: borrowed}
