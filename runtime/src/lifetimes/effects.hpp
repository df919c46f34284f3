// What a call does to the lifetimes of its arguments.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// Acts on the flags of an overload's parameters.
class Effects {
public:
    static constexpr unsigned taking_flags = Parameter::destroyed | Parameter::handed_over;
    static constexpr unsigned result_flags =
        Parameter::kept_by_result | Parameter::links_to_result | Parameter::lends_to_share;
    static constexpr unsigned all_flags = taking_flags | result_flags | Parameter::kept | Parameter::shares_links |
                                          Parameter::other_keeper | Parameter::kept_for_good | Parameter::kept_beyond |
                                          Parameter::kept_by_exception | Parameter::addressed_receiver;

    Effects(const Overload &, const Value *arguments);
    // Before the call. C++ may delete what it takes at any moment, so Python gives those up now: all of them, or none.
    void give_up_arguments() const;
    // After it. Without a receiver, the object that it has `made`, if any, keeps the arguments.
    void apply(bool succeeded, Wrapper *made = nullptr);
    void link_result(Object *result) const;  // or the first of several; each, of a list

private:
    Wrapper *argument(unsigned index, unsigned wanted_flags) const;
    void apply_to_others(bool succeeded, Wrapper *made) const;  // than the keeper
    bool is_freed_child(unsigned index) const;
    bool keeper_points_at(Object *target) const;
    bool keeper_points_into(unsigned index) const;
    void keep(unsigned index, bool succeeded) const;
    void keep_latest(const Value &other, unsigned index, bool succeeded) const;
    void keep_beyond(unsigned index) const;
    void watch_keeper(Object *target) const;
    void link_product(Object *) const;
    void link_shared_result(Wrapper &) const;
    void keep_besides(Object *other, unsigned index, Basis = Basis::firm) const;
    void link_all(Object *other, unsigned kept_flag, unsigned links_flag) const;

    const Overload &overload;
    const Value *arguments;
    Value keeper = {};  // its `size` is that of its class; without a `source`, arguments are kept forever
};

void link_presumed(Object *keeper, const Value &, Basis = Basis::firm);  // text, a buffer or a closure
void *move_to_cpp(Value &, Class &);  // for a unique_ptr; returns the address to own
Shared move_share_to_cpp(Value &, Wrapper &);  // the only share of an object that C++ made

// The `kept_by_exception` arguments of the call that has just failed, until its exception is a Python object.
inline std::vector<Ref> &thrown_arguments = *new std::vector<Ref>;

}  // namespace bindsmith
