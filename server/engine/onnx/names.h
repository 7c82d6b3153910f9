#pragma once

#include <memory_resource>
#include <string>
#include <unordered_map>

#include "engine/graph/model.h"
#include "engine/graph/node_names.h"

namespace p2o {

std::string FreeLengthName(const std::string& tensor, int64_t axis);

// The names in an ONNX file. Inputs and outputs have Paddle's. So do other values where they have one, and
// the rest are named after their node: "conv2d_3.tmp_0/Transpose". Each node gets its Node::name, if it has
// none. All are UTF-8.
class Names {
 public:
  explicit Names(Model& model);

  // This names on first use, so the order of the calls decides the suffixes.
  const std::string& Of(const Value* value);
  // The caller's name or "x_dim0" for a free length of an input or output. Empty for any other.
  std::string Of(Dim symbol) const;

 private:
  void NameLength(Dim symbol, const std::string& wanted);
  void NameInterface(const Value* value, const std::string& wanted);

  UniqueNames value_names_;
  UniqueNames length_names_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Value*, std::string> values_{&arena_};
  std::unordered_map<int64_t, std::string> symbols_;
};

}  // namespace p2o
