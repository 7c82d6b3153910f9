#pragma once

// The protobuf program of Paddle 1.x and 2.x, as its file has it. Names point into the file's bytes.

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "engine/paddle/program.h"
#include "engine/paddle/release.h"

namespace p2o::paddle {

struct TensorDesc {
  DType dtype = DType::kUndefined;
  std::vector<int64_t> dims;
};

struct VarDesc {
  enum Kind : uint8_t { kTensor = 7, kSelectedRows = 8, kTensorArray = 13, kVocabulary = 27, kSparse = 30 };

  std::string_view name;
  int64_t kind = 0;
  std::optional<TensorDesc> tensor;
  int64_t lod_level = 0;
  bool persistable = false;
};

struct PortDesc {
  std::string_view name;
  std::vector<std::string_view> variables;
};

struct OpDesc {
  std::string_view type;
  std::vector<PortDesc> inputs;  // With the attributes that name variables.
  std::vector<PortDesc> outputs;
  std::vector<Attribute> attributes;  // Without the call stack.
};

struct BlockDesc {
  std::vector<VarDesc> vars;
  std::vector<OpDesc> ops;
};

struct ProgramDesc {
  std::vector<BlockDesc> blocks;
  Release writer = 0;
};

// These throw WireError.
ProgramDesc ParseProgramDesc(std::string_view bytes, const std::stop_token& stop);
TensorDesc ParseTensorDesc(std::string_view bytes);

}  // namespace p2o::paddle
