// Repeats the search phase of the Itanium ABI's unwinding, which changes nothing on the stack.
#include "platform/unwinding.hpp"

#include <ucontext.h>
#include <unwind.h>

#include <utility>

#include "platform/abi.hpp"

extern "C" _Unwind_Reason_Code __gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception *,
                                                    _Unwind_Context *);

namespace bindsmith::unwinding {
namespace {

// What precedes a thrown object. The personality routine notes there which handler it has found.
struct Header {
    void *next_exception;
    int handler_count, clause;
    const void *action, *table, *landing_pad, *adjusted_object;
    _Unwind_Exception unwind;
};

constexpr int passes = 0, terminates = -1;  // any other answer numbers a `catch` of the frame

int clause_for(const std::exception_ptr &thrown, _Unwind_Context *frame) {
    Header &header = reinterpret_cast<Header *>(exception_address(thrown))[-1];
    if (__gxx_personality_v0(1, _UA_SEARCH_PHASE, header.unwind.exception_class, &header.unwind, frame) !=
        _URC_HANDLER_FOUND)
        return passes;
    return header.landing_pad && header.clause > 0 ? header.clause : terminates;
}

// A boundary catches its marker with another clause than everything else.
template <class Marker> bool is_marked(_Unwind_Context *frame) {
    struct Unknown {};
    return clause_for(std::make_exception_ptr(Marker()), frame) != clause_for(std::make_exception_ptr(Unknown()), frame);
}

// Calls `visit(_Unwind_Context *)` from the innermost frame outwards, while it returns true.
template <class Visit> void for_each_frame(Visit visit) {
    auto step = [](_Unwind_Context *frame, void *erased) {
        return (*static_cast<Visit *>(erased))(frame) ? _URC_NO_REASON : _URC_NORMAL_STOP;
    };
    _Unwind_Backtrace(step, &visit);
}

// Clang compiles noexcept to a `catch (...)` that terminates, which cannot be told from the library's own.
#ifdef __clang__
constexpr bool handlers_are_certain = false;
#else
constexpr bool handlers_are_certain = true;
#endif

#ifdef __x86_64__
[[noreturn]] void throw_on_arrival(std::exception_ptr *carried, void (*prepare)()) {
    std::exception_ptr thrown = std::move(*carried);
    delete carried;
    prepare();
    std::rethrow_exception(thrown);
}

// Makes the frame seem to have called throw_on_arrival. Its return address is still on the stack.
[[noreturn, gnu::noinline]] void jump_to(_Unwind_Context *frame, std::exception_ptr *carried, void (*prepare)()) {
    static thread_local ucontext_t context;  // setcontext reads it after it has moved the stack pointer
    getcontext(&context);
    greg_t *registers = context.uc_mcontext.gregs;
    constexpr int callee_saved[][2] = {{REG_RBX, 3},  {REG_RBP, 6},  {REG_R12, 12},
                                       {REG_R13, 13}, {REG_R14, 14}, {REG_R15, 15}};
    for (auto [place, dwarf_number] : callee_saved) registers[place] = _Unwind_GetGR(frame, dwarf_number);
    registers[REG_RSP] = _Unwind_GetCFA(frame) - sizeof(void *);
    registers[REG_RIP] = reinterpret_cast<greg_t>(throw_on_arrival);
    registers[REG_RDI] = reinterpret_cast<greg_t>(carried);
    registers[REG_RSI] = reinterpret_cast<greg_t>(prepare);
    setcontext(&context);
    std::abort();
}
#endif

}  // namespace
}  // namespace bindsmith::unwinding

namespace bindsmith {

void enter_handler(void *thrown) { abi::__cxa_begin_catch(&static_cast<unwinding::Header *>(thrown)[-1].unwind); }
void leave_handler() { abi::__cxa_end_catch(); }

bool can_be_caught(const std::exception_ptr &thrown) {
    using namespace unwinding;
    bool is_caught = false;
    for_each_frame([&](_Unwind_Context *frame) {
        int clause = clause_for(thrown, frame);
        if (clause == passes) return true;
        is_caught = clause != terminates && !is_marked<DestructorBoundary>(frame);
        return is_caught && !handlers_are_certain && !is_marked<CallBoundary>(frame);
    });
    return is_caught;
}

void throw_from_boundary([[maybe_unused]] std::exception_ptr &&thrown, [[maybe_unused]] void (*prepare)(),
                         [[maybe_unused]] Caller caller) {
#ifdef __x86_64__
    using namespace unwinding;
    for_each_frame([&](_Unwind_Context *frame) {
        if (clause_for(thrown, frame) <= passes) return true;
        // std::terminate calls its handler in a `try` block of its own.
        if (std::exchange(caller, Caller::ordinary) == Caller::terminate_handler) return true;
        if (is_marked<CallBoundary>(frame) || is_marked<DestructorBoundary>(frame))
            jump_to(frame, new std::exception_ptr(std::move(thrown)), prepare);
        return false;  // beyond an unknown handler may lie the interpreter's own frames
    });
#endif
}

}  // namespace bindsmith
