#include "service/chunks/chunks.h"

#include <crc32c/crc32c.h>

#include <memory>
#include <span>
#include <utility>

namespace p2o::service {

absl::Cord ReadChunk(const ByteSource& source, int64_t offset, int64_t length) {
  auto buffer = std::make_unique_for_overwrite<char[]>(length);  // NOLINT(modernize-avoid-c-arrays)
  const std::span bytes(buffer.get(), length);
  source.Read(offset, std::as_writable_bytes(bytes));
  return absl::MakeCordFromExternal(std::string_view(bytes), [owned = std::move(buffer)] {});
}

std::vector<std::string_view> PartsOf(const absl::Cord& data) {
  return {data.chunk_begin(), data.chunk_end()};
}

uint32_t ExtendCrc32c(uint32_t crc32c, const absl::Cord& data) {
  for (const std::string_view part : data.Chunks())
    crc32c = crc32c::Extend(crc32c, reinterpret_cast<const uint8_t*>(part.data()), part.size());
  return crc32c;
}

}  // namespace p2o::service
