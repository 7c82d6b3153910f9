#pragma once

#include <cstdint>
#include <expected>
#include <vector>

#include "engine/graph/tensor.h"

namespace p2o::paddle {

// One tensor in a weights file. All versions of Paddle write, little-endian and unaligned:
//
//   uint32 0, uint64 number of LoD levels
//   for each level: uint64 n, n bytes
//   uint32 0, int32 n, a TensorDesc message of n bytes
//   the elements
struct WeightRecord {
  DType dtype;
  std::vector<int64_t> shape;
  int64_t data_offset;
};

enum class RecordFault : uint8_t { kTruncated, kCorrupt, kUnknownType };

// Reads the header of the record at `offset`. It does not look at the elements.
std::expected<WeightRecord, RecordFault> ReadWeightRecord(const ByteSource& file, int64_t offset);

}  // namespace p2o::paddle
