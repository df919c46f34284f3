// What the runtime asks of GCC and Clang.
#pragma once

#define BINDSMITH_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BINDSMITH_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#if defined(__SANITIZE_ADDRESS__)
#define BINDSMITH_SANITIZED 1
#elif defined(__has_feature)
#define BINDSMITH_SANITIZED __has_feature(address_sanitizer)
#else
#define BINDSMITH_SANITIZED 0
#endif
