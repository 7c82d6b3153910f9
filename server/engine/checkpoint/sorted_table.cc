#include "engine/checkpoint/sorted_table.h"

#include <crc32c/crc32c.h>

#include <bit>
#include <functional>

#include "engine/base/cancellation.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/cursor.h"

namespace p2o::checkpoint {
namespace {

constexpr int64_t kFooterBytes = 48;
constexpr std::string_view kMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

struct Handle {
  explicit Handle(Cursor& cursor) : offset(cursor.Varint()), size(cursor.Varint()) {}

  uint64_t offset;
  uint64_t size;
};

class TableReader {
 public:
  TableReader(std::string_view name, const SharedBytes& file, const Limits& limits)
      : name_(name), file_(file), bytes_left_(limits.graph_bytes), entries_left_(limits.operators) {}

  void ForEachEntry(const Handle& handle, const std::function<void(const std::string&, std::string)>& visit) {
    const SharedBytes block = ReadBlock(handle);
    if (block->size() < 4) throw Damaged(name_, "a block is too short");
    const auto restarts =
        static_cast<int64_t>(Cursor(name_, SubBytes(block, block->size() - 4, 4)).Unsigned(4));
    Cursor entries(name_, Cursor(name_, block).Range(block->size() - 4 * (restarts + 1)));
    for (std::string key; entries.remaining() > 0;) {
      const uint64_t shared = entries.Varint();
      const uint64_t unshared = entries.Varint();
      const uint64_t value_size = entries.Varint();
      if (shared > key.size()) throw Damaged(name_, "a key shares more than there is");
      key.resize(shared);
      key += entries.String(unshared);
      Spend(shared, 1);
      visit(key, entries.String(value_size));
    }
  }

 private:
  SharedBytes ReadBlock(const Handle& handle) {
    Cursor cursor(name_, file_);
    cursor.Range(handle.offset);
    const SharedBytes range = cursor.Range(handle.size);
    Spend(handle.size, 0);
    std::string block = range->ReadString(0, range->size());
    const uint8_t compression = cursor.Byte();
    if (Unmasked(cursor.Unsigned(4)) != crc32c::Extend(crc32c::Crc32c(block), &compression, 1))
      throw Damaged(name_, "a block fails its checksum");
    if (compression != 0) {
      throw Unreadable(name_, "compressed blocks, which TensorFlow's V2 checkpoints do not have",
                       "Load it in TensorFlow, and save it again in the V2 format.");
    }
    return MemoryBytes(std::move(block));
  }

  // Shared prefixes and repeated handles could otherwise make any amount of a small file.
  void Spend(uint64_t bytes, int64_t entries) {
    bytes_left_ -= static_cast<int64_t>(bytes);
    entries_left_ -= entries;
    if (bytes_left_ < 0 || entries_left_ < 0)
      throw LimitExceeded(Format("the index {} is larger than a graph may be", Quoted(name_)));
  }

  std::string_view name_;
  const SharedBytes& file_;
  int64_t bytes_left_;
  int64_t entries_left_;
};

}  // namespace

bool IsSortedTable(const ByteSource& file) {
  return file.size() >= kFooterBytes && file.ReadString(file.size() - 8, 8) == kMagic;
}

std::map<std::string, std::string> ReadSortedTable(std::string_view name, const SharedBytes& file,
                                                   const Limits& limits, const std::stop_token& stop) {
  if (!IsSortedTable(*file)) throw Damaged(name, "it does not end as a TensorFlow index does");
  Cursor footer(name, SubBytes(file, file->size() - kFooterBytes, kFooterBytes));
  [[maybe_unused]] const Handle meta_block(footer);
  TableReader reader(name, file, limits);
  std::map<std::string, std::string> table;
  reader.ForEachEntry(Handle(footer), [&](const std::string& /*last_key*/, std::string value) {
    ThrowIfCancelled(stop);
    Cursor handle(name, MemoryBytes(std::move(value)));
    reader.ForEachEntry(Handle(handle), [&](const std::string& key, std::string entry) {
      if (!table.emplace(key, std::move(entry)).second) throw Damaged(name, Quoted(key) + " comes twice");
    });
  });
  return table;
}

uint32_t Unmasked(uint32_t crc) { return std::rotl(crc - 0xa282ead8, 15); }

}  // namespace p2o::checkpoint
