#pragma once

// A checkpoint, free of its file format: named tensors whose bytes stay in their files.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/byte_source.h"
#include "engine/base/error.h"
#include "engine/checkpoint/element_type.h"

namespace p2o::checkpoint {

using Shape = std::vector<int64_t>;

struct Entry {
  std::string name;
  const ElementType* type = nullptr;
  Shape shape;
  SharedBytes bytes;  // Row-major.

  std::string source_name;     // As it was read. Empty for a tensor that a mapping added.
  size_t scope_length = 0;     // How much of `source_name` names the dicts around the state dict.
  std::string parameter_name;  // Paddle's, such as linear_0.w_0, if the file tells it.
  bool is_optimizer_state = false;
};

// The numbers are those of p2o.v1.DropReason.
enum class DropReason : uint8_t { kOptimizerState = 1, kNotNumeric = 2, kNotATensor = 3, kNotSelected = 4 };

struct Dropped {
  std::string name;
  DropReason reason;
};

// A range of a file, and the CRC32C that the checkpoint records for it.
struct Checksum {
  std::string tensor;
  std::string file;
  SharedBytes bytes;
  uint32_t crc32c;
};

class Checkpoint {
 public:
  // For readers. These check what holds in every format, and bound what a file can make us hold. `file` is
  // for messages.
  void Add(std::string_view file, Entry entry);
  void Drop(std::string_view name, DropReason reason);

  std::vector<Entry> entries;
  std::vector<Dropped> dropped;
  std::vector<Checksum> checksums;
  std::map<std::string, std::string> metadata;  // Of safetensors.
  std::vector<Problem> warnings;

 private:
  void Count(std::string_view name);

  int64_t name_bytes_ = 0;
};

// A file to write, as its pieces end to end.
using Pieces = std::vector<SharedBytes>;

// The bytes that such a tensor takes, or -1 if its shape is negative or absurd.
int64_t SizeInBytes(const ElementType& type, std::span<const int64_t> shape);
// Such as float32[3, 5].
std::string TypeText(const Entry& entry);

// `fault` completes "FILE is truncated or damaged: ...".
Error Damaged(std::string_view file, std::string_view fault);
// A sound file that holds what p2o does not read. `what` completes "FILE holds ...".
Error Unreadable(std::string_view file, std::string_view what, std::string remedy);
// Throws, naming every tensor of a type for which `is_writable` is false.
void RequireTypes(std::span<const Entry> entries, std::string_view format,
                  bool (*is_writable)(const ElementType&));

}  // namespace p2o::checkpoint
