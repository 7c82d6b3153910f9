#pragma once

namespace p2o {

inline constexpr int kMinOpset = 7;
inline constexpr int kMaxOpset = 25;  // The newest that the ONNX Runtime of our tests runs.
inline constexpr int kDefaultOpset = 17;

}  // namespace p2o
