#pragma once

namespace p2o {

// A sanitizer's runtime reserves terabytes of addresses, and makes system calls of its own.
#ifdef P2O_SANITIZED
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

}  // namespace p2o
