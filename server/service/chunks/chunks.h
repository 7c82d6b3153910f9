#pragma once

#include <absl/strings/cord.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/base/byte_source.h"

// A chunk's bytes are a cord, which shares gRPC's buffers where a string would copy them.
namespace p2o::service {

inline constexpr int64_t kChunkBytes = 1 << 20;  // Each message costs a change of thread on both sides.

absl::Cord ReadChunk(const ByteSource& source, int64_t offset, int64_t length);
// They point into the cord.
std::vector<std::string_view> PartsOf(const absl::Cord& data);
uint32_t ExtendCrc32c(uint32_t crc32c, const absl::Cord& data);

}  // namespace p2o::service
