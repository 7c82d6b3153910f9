#include "engine/checkpoint/stored_zip.h"

#include <zlib.h>

#include "engine/base/checked_math.h"
#include "engine/checkpoint/cursor.h"
#include "engine/checkpoint/scan.h"

namespace p2o::checkpoint {
namespace {

std::string U16(uint64_t value) { return LittleEndian(value, 2); }
std::string U32(uint64_t value) { return LittleEndian(value, 4); }
std::string U64(uint64_t value) { return LittleEndian(value, 8); }

constexpr uint64_t kZip64Version = 45;
constexpr uint64_t kSeeZip64 = UINT64_MAX;  // In a narrow field, says that the value is in a wide one.

std::string Extra(uint64_t id, const std::string& data) { return U16(id) + U16(data.size()) + data; }

// What a local header and a directory entry share: version, flags, method, time, date, CRC and sizes.
std::string Description(const ZipMember& member, const std::stop_token& stop) {
  constexpr uint64_t kFirstDayOf1980 = 0x21;
  uint64_t crc = 0;
  Scan(*member.bytes, stop,
       [&](std::span<const uint8_t> piece) { crc = crc32_z(crc, piece.data(), piece.size()); });
  return U16(kZip64Version) + U16(0) + U16(0) + U16(0) + U16(kFirstDayOf1980) + U32(crc) + U32(kSeeZip64) +
         U32(kSeeZip64) + U16(member.name.size());
}

std::string Ending(uint64_t count, uint64_t directory_offset, uint64_t directory_size) {
  const std::string record = U16(kZip64Version) + U16(kZip64Version) + U32(0) + U32(0) + U64(count) +
                             U64(count) + U64(directory_size) + U64(directory_offset);
  const std::string locator = "PK\6\7" + U32(0) + U64(directory_offset + directory_size) + U32(1);
  return "PK\6\6" + U64(record.size()) + record + locator + "PK\5\6" + U32(0) + U16(kSeeZip64) +
         U16(kSeeZip64) + U32(kSeeZip64) + U32(kSeeZip64) + U16(0);
}

}  // namespace

Pieces StoredZip(const std::vector<ZipMember>& members, const std::stop_token& stop) {
  constexpr uint64_t kPaddingId = 0x4246;  // PyTorch's own.
  constexpr uint64_t kLocalHeaderBytes = 30;
  Pieces pieces;
  std::string directory;
  int64_t offset = 0;
  for (const ZipMember& member : members) {
    const std::string description = Description(member, stop);
    const std::string sizes = U64(member.bytes->size()) + U64(member.bytes->size());

    const std::string wide = Extra(1, sizes + U64(offset));
    directory += Format("PK\1\2{}{}{}{}{}{}{}", U16(kZip64Version), description, U16(wide.size()),
                        std::string(10, '\0'), U32(kSeeZip64), member.name, wide);

    std::string extra = Extra(1, sizes);
    const uint64_t unpadded = offset + kLocalHeaderBytes + member.name.size() + extra.size() + 4;
    extra += Extra(kPaddingId, std::string(-unpadded % 64, '\0'));
    pieces.push_back(
        MemoryBytes(Format("PK\3\4{}{}{}{}", description, U16(extra.size()), member.name, extra)));
    offset = CheckedAdd(offset, pieces.back()->size() + member.bytes->size());
    pieces.push_back(member.bytes);
  }
  pieces.push_back(MemoryBytes(directory + Ending(members.size(), offset, directory.size())));
  return pieces;
}

}  // namespace p2o::checkpoint
