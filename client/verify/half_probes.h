#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "verify/onnx_file.h"

namespace p2o::verify {

// A place at which a tensor is float16.
struct Probe {
  std::string node;
  std::string tensor;
  bool is_weight = false;     // It is clamped, as --fp16 would store it.
  bool is_interface = false;  // An output that the file declares as float16.
};

// A node that computes in float16, and that --keep-fp32 can name.
struct HalfNode {
  std::string name;
  std::vector<size_t> probes;  // Of its operands and its results.
};

struct HalfProbes {
  bool is_declared = false;       // The file is narrowed already.
  std::vector<std::string> kept;  // The --keep-fp32 that it was converted with.
  std::vector<Probe> probes;      // In the graph's order.
  std::vector<HalfNode> nodes;
};

// Rewrites a valid model to compute in float32 alone, with a filter node (see session.h) wherever it had a
// float16 tensor. A float32 model gets them where --fp16 would narrow it. A filter's index is its probe's.
HalfProbes InsertHalfProbes(OnnxFile& file);

}  // namespace p2o::verify
