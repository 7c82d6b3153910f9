#pragma once

// A safetensors file is a uint64 n, then n bytes of JSON, then the elements. The JSON maps each name to its
// "dtype", "shape" and "data_offsets", and "__metadata__" to a dict of strings.

#include <string_view>

#include "engine/base/limits.h"
#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

inline constexpr std::string_view kMetadata = "__metadata__";

bool IsSafetensors(const ByteSource& file);

void ReadSafetensors(std::string_view name, const SharedBytes& file, const Limits& limits,
                     Checkpoint& checkpoint);

Pieces WriteSafetensors(const Checkpoint& checkpoint);

}  // namespace p2o::checkpoint
