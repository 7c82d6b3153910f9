#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/base/byte_source.h"
#include "engine/base/cancellation.h"

namespace p2o::checkpoint {

// Calls `visit` with each piece of `source` in turn, as a span of uint8_t. All but the last have this length.
template <typename Visit>
void Scan(const ByteSource& source, const std::stop_token& stop, const Visit& visit,
          int64_t piece_bytes = 256 << 10) {
  std::vector<uint8_t> buffer(std::min(piece_bytes, source.size()));
  for (int64_t offset = 0; offset < source.size(); offset += piece_bytes) {
    ThrowIfCancelled(stop);
    const std::span piece = std::span(buffer).first(std::min(piece_bytes, source.size() - offset));
    source.Read(offset, std::as_writable_bytes(piece));
    visit(std::span<const uint8_t>(piece));
  }
}

}  // namespace p2o::checkpoint
