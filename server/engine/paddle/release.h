#pragma once

#include <cstdint>

namespace p2o::paddle {

// A release of Paddle, as a protobuf program notes it: 2006001 is 2.6.1.
using Release = int64_t;

inline constexpr Release kSomePaddle2 = 0;       // Built from source, so that its files do not tell which.
inline constexpr Release kPaddle10 = 1'000'000;  // Stands for any Paddle 1 whose files do not.
inline constexpr Release kPaddle20 = 2'000'000;
inline constexpr Release kPaddle25 = 2'005'000;
inline constexpr Release kPaddle26 = 2'006'000;
inline constexpr Release kPaddle30Beta = 2'999'999;  // Its files claim to be from 3.0.
inline constexpr Release kPaddle30 = 3'000'000;
inline constexpr Release kPaddle31 = 3'001'000;
inline constexpr Release kPaddle311 = 3'001'001;
inline constexpr Release kPaddle32 = 3'002'000;
inline constexpr Release kPaddle33 = 3'003'000;

constexpr bool IsKnownToPrecede(Release writer, Release release) {
  return writer != kSomePaddle2 && writer < release;
}

constexpr bool IsPaddle1(Release writer) { return IsKnownToPrecede(writer, kPaddle20); }

}  // namespace p2o::paddle
