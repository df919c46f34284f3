/* In generated code, a failed assert of the library's headers raises AssertionError instead of ending the process.
   Like the header that it wraps, this one has no guard, so that NDEBUG may change between inclusions. */
#pragma GCC system_header
#include_next <assert.h>

#if defined(BINDSMITH_RAISES_ASSERTIONS) && !defined(NDEBUG)
#undef assert
#define assert(...)                           \
    (static_cast<bool>(__VA_ARGS__) ? void(0) \
                                    : ::bindsmith::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))
#endif
