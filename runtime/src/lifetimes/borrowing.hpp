// Decides what a wrapper borrows from, and whether it may still be used.
#pragma once
#include "lifetimes/links.hpp"

namespace bindsmith {

// Makes a new wrapper borrow from `lender`, or from the lender's owners where that is enough: walking a list
// must not keep every earlier element. A member or element, `is_part`, always holds the lender itself.
void borrow_from(Wrapper &borrower, Object *lender, bool is_part = false);
void borrow_again(Wrapper &borrower, Object *lender);  // for an existing wrapper that another call has returned
void borrow_like(Wrapper &copy, Wrapper &original);    // gives a copy the same owners and guard
bool borrows_from(Object *, const Node &owner);        // directly or not
// An object's pointers are not known one by one, so any word of it that looks like one counts.
template <class Visit>
[[gnu::always_inline]] inline void for_each_word(const void *object, Size size, const Visit &visit) {
    for (Size offset = 0; offset + sizeof(void *) <= size; offset += sizeof(void *)) {
        const void *word;
        std::memcpy(&word, static_cast<const char *>(object) + offset, sizeof word);
        visit(word);
    }
}
bool any_word_points_into(const void *start, Size size, const Wrapper &target);

Wrapper *find_loan(Wrapper &);  // it, or the owner of it, that is lent to a callback; else null

// ---- watching.cpp ----

void watch_borrowed(Wrapper &, bool is_part);  // a new wrapper, once it has its owners
void watch_arguments(const Overload &, const Value *);  // those that the call may delete
// In these two, `caller` is as for mark_destroyed.
void let_go_of_deleted(Wrapper &, Object *caller = nullptr);  // C++ has deleted an object that Python owned
void release_freed_blocks(Object *caller = nullptr);          // unless a call in progress may be using them

// ---- Staleness ----

bool is_usable(Wrapper &);       // asks the guards and watchpoints, and expires what they find stale
void require_usable(Wrapper &);  // ValueError
// For an argument that a call has loaded. Once its thunk has begun, a wrapper may be empty only because the object has
// been moved for that call.
enum class Loaded { only, and_taken };
void require_still_usable(Wrapper &, Loaded);
void require_all_usable(Object *collection, Loaded, unsigned depth = 0);  // claims.cpp
// A borrowed object has moved. Its parts move with it, and other borrowers expire unless they have a guard to ask.
void relocate(Wrapper &, void *to);
// A borrowed object is about to be overwritten or destroyed: the wrapper moves the value out and owns it.
void take_over(Wrapper &);
// A borrowed object was moved from and stays in its place. Using it raises, until it is given another value.
void mark_moved_from(Wrapper &);
void require_not_moved_from(Wrapper &);

}  // namespace bindsmith
