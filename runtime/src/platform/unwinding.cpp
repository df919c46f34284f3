// Repeats the search phase of the Itanium ABI's unwinding, which changes nothing on the stack.
#include "platform/unwinding.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

#include <cstdint>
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

// Whether the frame has a table of calls that leaves this one out, as one that cannot throw. Asked about such a call,
// the personality routine of libc++ would terminate on the spot.
bool is_unlisted_call(_Unwind_Context *frame) {
    constexpr unsigned char omitted = 0xff, four_bytes = 0x03;
    auto *next = reinterpret_cast<const unsigned char *>(_Unwind_GetLanguageSpecificData(frame));
    if (!next || *next++ != omitted) return false;
    auto read = [&](bool is_fixed = false) {  // or else in LEB128
        std::uintptr_t number = 0;
        for (int shift = 0; is_fixed ? shift < 32 : !shift || next[-1] & 0x80; shift += is_fixed ? 8 : 7)
            number |= std::uintptr_t(*next++ & (is_fixed ? 0xff : 0x7f)) << shift;
        return number;
    };
    if (*next++ != omitted) read();  // where the types are
    bool is_fixed = *next++ == four_bytes;
    std::uintptr_t size = read(), call = _Unwind_GetIP(frame) - 1 - _Unwind_GetRegionStart(frame);
    for (const unsigned char *end = next + size; next < end; read(is_fixed), read()) {
        std::uintptr_t start = read(is_fixed), length = read(is_fixed);
        if (call - start < length) return false;
    }
    return true;
}

int clause_for(const std::exception_ptr &thrown, _Unwind_Context *frame) {
    if (is_unlisted_call(frame)) return terminates;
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

[[noreturn]] void throw_on_arrival(std::exception_ptr *carried, void (*prepare)()) {
    std::exception_ptr thrown = std::move(*carried);
    delete carried;
    prepare();
    std::rethrow_exception(thrown);
}

using Word = std::uintptr_t;
template <class T> Word word(T *address) { return reinterpret_cast<Word>(address); }

// Where a frame resumes once its callee returns.
struct Return {
    Word address, stack;
};

// Before a call that does not return, AddressSanitizer forgets the frames that are left behind.
[[noreturn, gnu::noinline]] void resume(const ucontext_t &context) {
    setcontext(&context);
    std::abort();
}

// Continues in `function`, as if the frame had just called it. This returns on a processor that is not known.
[[gnu::noinline]] void jump(_Unwind_Context *frame, Return to, Word function, Word first = 0, Word second = 0) {
    static thread_local ucontext_t context;  // setcontext reads it after it has moved the stack pointer
    getcontext(&context);
    mcontext_t &machine = context.uc_mcontext;
#if defined(__x86_64__)
    constexpr int callee_saved[][2] = {{REG_RBX, 3},  {REG_RBP, 6},  {REG_R12, 12},
                                       {REG_R13, 13}, {REG_R14, 14}, {REG_R15, 15}};
    for (auto [place, dwarf_number] : callee_saved) machine.gregs[place] = _Unwind_GetGR(frame, dwarf_number);
    machine.gregs[REG_RSP] = to.stack - sizeof(void *);  // the return address is still there
    machine.gregs[REG_RIP] = function, machine.gregs[REG_RDI] = first, machine.gregs[REG_RSI] = second;
    resume(context);
#elif defined(__aarch64__)
    constexpr int dwarf_v0 = 64;
    for (int x = 19; x <= 29; ++x) machine.regs[x] = _Unwind_GetGR(frame, x);
    auto &floating = reinterpret_cast<fpsimd_context &>(machine.__reserved);
    for (int v = 8; v <= 15; ++v) floating.vregs[v] = _Unwind_GetGR(frame, dwarf_v0 + v);
    machine.regs[30] = to.address, machine.sp = to.stack;
    machine.pc = function, machine.regs[0] = first, machine.regs[1] = second;
    resume(context);
#endif
}

// The unwinder can go no further than such a frame.
bool lacks_tables(_Unwind_Context *frame) {
    Word address = _Unwind_GetIP(frame);
    return address && !_Unwind_FindEnclosingFunction(reinterpret_cast<void *>(address - 1));
}

// __clang_call_terminate pushes one register and makes two calls. For any other function, this is zeros.
[[gnu::no_sanitize_address]] Return return_of_clang_helper(_Unwind_Context *frame) {
    auto *code = reinterpret_cast<const unsigned char *>(_Unwind_GetIP(frame));
    auto *stack = reinterpret_cast<const Word *>(_Unwind_GetCFA(frame));
#if defined(__x86_64__)
    constexpr unsigned char push_rax = 0x50;  // each call has five bytes or six
    if (code[-11] == push_rax || code[-12] == push_rax || code[-13] == push_rax) return {stack[1], word(stack + 2)};
#elif defined(__aarch64__)
    constexpr std::uint32_t push_x30 = 0xf81f0ffe;
    if (reinterpret_cast<const std::uint32_t *>(code)[-3] == push_x30) return {stack[0], word(stack + 2)};
#endif
    return {};
}

bool is_of_interpreter(_Unwind_Context *frame) {
    Dl_info own, interpreter;
    return dladdr(reinterpret_cast<void *>(_Unwind_GetIP(frame)), &own) &&
           dladdr(dlsym(RTLD_DEFAULT, "Py_Initialize"), &interpreter) && own.dli_fbase == interpreter.dli_fbase;
}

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

// The outermost frame is that of `clone`, and the next is the C library's, which leaves pthread_exit nothing to unwind.
void end_thread_at_once() {
    using namespace unwinding;
    Word outermost = 0, next = 0;
    for_each_frame([&](_Unwind_Context *frame) {
        if (_Unwind_GetIP(frame)) next = std::exchange(outermost, _Unwind_GetCFA(frame));
        return true;
    });
    for_each_frame([&](_Unwind_Context *frame) {
        if (_Unwind_GetCFA(frame) == next) jump(frame, {_Unwind_GetIP(frame), next}, word(pthread_exit));
        return true;
    });
}

void leave_clang_helper(void (*next)()) {
    using namespace unwinding;
    for_each_frame([&](_Unwind_Context *frame) {
        if (!lacks_tables(frame)) return !is_of_interpreter(frame);
        if (Return to = return_of_clang_helper(frame); to.address) jump(frame, to, word(next));
        return false;
    });
}

Stack throw_from_boundary(std::exception_ptr &thrown, void (*prepare)()) {
    using namespace unwinding;
    Stack stack = Stack::all_cpp;
    for_each_frame([&](_Unwind_Context *frame) {
        if (!_Unwind_GetIP(frame)) return false;  // beyond the thread's first function
        bool is_unknown = lacks_tables(frame);
        bool is_boundary = !is_unknown && (is_marked<CallBoundary>(frame) || is_marked<DestructorBoundary>(frame));
        if (is_boundary)
            jump(frame, {_Unwind_GetIP(frame), _Unwind_GetCFA(frame)}, word(throw_on_arrival),
                 word(new std::exception_ptr(std::move(thrown))), word(prepare));
        if (is_boundary || is_unknown || is_of_interpreter(frame)) stack = Stack::may_have_python;
        return stack == Stack::all_cpp;
    });
    return stack;
}

}  // namespace bindsmith
