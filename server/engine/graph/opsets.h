#pragma once

namespace p2o {

inline constexpr int kMinOpset = 7;
inline constexpr int kMaxOpset = 26;  // The newest that the ONNX library has released.
inline constexpr int kDefaultOpset = 17;

// Every node of the standard domain means what it means at this opset, until the graph is respelled.
inline constexpr int kDialectOpset = kMaxOpset;

}  // namespace p2o
