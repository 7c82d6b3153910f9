#pragma once

// Lays a model out as files whose sizes are known before a byte is written, and whose weights are still
// unread.
//
// Protobuf lets a message's fields come in any order, so in a single file the large initializers follow the
// rest of the graph, each with its bytes last:
//
//   the model's fields | graph tag, length | the graph's fields | (initializer header | its bytes) ...
//
// With external data they lie in a second file, in the same order, each at the start of a page.

#include <string>
#include <vector>

#include "engine/base/byte_source.h"
#include "engine/onnx/skeleton.h"

namespace p2o {

// A file's bytes, end to end. They stay apart so that the kernel can copy those that lie in a file.
using Pieces = std::vector<SharedBytes>;

int64_t SizeOf(const Pieces& pieces);

struct ExternalData {
  std::string name;
  bool always = false;  // Otherwise only past protobuf's limit.
};

struct OnnxFiles {
  Pieces model;
  Pieces data;  // Empty if the model holds all of its weights.
};

// Throws if the model is too large for protobuf even without its large initializers.
OnnxFiles LayOut(Skeleton skeleton, const ExternalData& external);

}  // namespace p2o
