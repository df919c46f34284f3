// A second generated module, which has its own copy of the runtime.
#pragma once
#include "calls.hpp"

namespace annex {

struct Tripler : lab::Listener {
    std::string name() const override { return "tripler"; }
    int on_event(int x) override { return 3 * x; }
};
inline std::unique_ptr<lab::Listener> make_tripler() { return std::make_unique<Tripler>(); }
inline lab::Widget &first_of(lab::Box &box) { return box.first(); }
inline lab::Widget make_widget() { return lab::Widget("annex"); }
inline void drop_widget(std::unique_ptr<lab::Widget>) {}
inline std::string name_of_shared(std::shared_ptr<lab::Listener> listener) { return listener->name(); }
inline lab::Color green() { return lab::Color::green; }
struct Signal {};
inline void throw_signal() { throw Signal{}; }
inline void throw_number() { throw 7; }
inline void throw_fault() { throw lab::DiskFault("annex"); }

}  // namespace annex
