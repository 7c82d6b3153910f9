#pragma once

namespace p2o {

inline constexpr int kMinOpset = 7;
inline constexpr int kMaxOpset = 25;  // The newest that our tests run.
inline constexpr int kDefaultOpset = 17;

// Every node of the standard domain means what it means at this opset, until the graph is respelled.
inline constexpr int kDialectOpset = 22;

}  // namespace p2o
