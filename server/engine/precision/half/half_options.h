#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace p2o {

struct HalfOptions {
  bool interface = false;         // Narrow the model's inputs and outputs too.
  std::vector<std::string> kept;  // ONNX operators, Paddle operators and node names that stay float32.
};

// Mirrors p2o.v1.Fp16Summary.
struct HalfSummary {
  int64_t flushed_weights = 0;
  int64_t float32_nodes = 0;
};

// The metadata that holds HalfOptions::kept, one a line, if there are any. With it `verify --half` prints the
// whole flag, and does not take a model in which all was kept for one that is yet to be narrowed.
inline constexpr std::string_view kKeptMetadataKey = "p2o.keep_fp32";

}  // namespace p2o
