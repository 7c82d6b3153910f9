#include "engine/checkpoint/tensorflow.h"

#include <absl/strings/strip.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/base/wire_reader.h"
#include "engine/checkpoint/sorted_table.h"
#include "engine/paddle/file_kind.h"

namespace p2o::checkpoint {
namespace {

using namespace std::string_literals;

struct Extent {
  int64_t start = 0;
  int64_t length = -1;  // The whole axis.
};
using Slice = std::vector<Extent>;

struct BundleEntry {
  int64_t dtype = 0;
  Shape shape;
  int64_t shard = 0;
  int64_t offset = 0;
  int64_t size = 0;
  uint32_t crc = 0;
  std::vector<Slice> slices;
};

// Calls `visit` with each message in the repeated field.
template <typename Visit>
void ForEach(WireReader message, uint64_t field, const Visit& visit) {
  while (message.Next()) {
    if (message.field() == field) visit(message.Message());
  }
}

int64_t IntField(WireReader message, uint64_t field, int64_t absent = 0) {
  while (message.Next()) {
    if (message.field() == field) absent = message.Int();
  }
  return absent;
}

BundleEntry ParseEntry(std::string_view bytes) {
  const WireReader message(bytes);
  BundleEntry entry{.dtype = IntField(message, 1),
                    .shard = IntField(message, 3),
                    .offset = IntField(message, 4),
                    .size = IntField(message, 5)};
  ForEach(message, 2, [&](const WireReader& shape) {
    ForEach(shape, 2, [&](const WireReader& axis) { entry.shape.push_back(IntField(axis, 1)); });
  });
  ForEach(message, 7, [&](const WireReader& stored) {
    Slice& slice = entry.slices.emplace_back();
    ForEach(stored, 1,
            [&](const WireReader& axis) { slice.push_back({IntField(axis, 1), IntField(axis, 2, -1)}); });
  });
  for (WireReader fields = message; fields.Next();) {
    if (fields.field() == 6) entry.crc = fields.Fixed32();
  }
  return entry;
}

// A signed number that sorts as bytes do: big-endian, after as many flipped bits as it has bytes.
std::string OrderedNumber(int64_t value) {
  const int length = std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value)) / 7 + 1;
  std::string bytes;
  for (int i = length - 1; i >= 0; --i) bytes += static_cast<char>(value >> std::min(8 * i, 63));
  for (int bit = 0; bit < length; ++bit) bytes[bit / 8] ^= static_cast<char>(0x80 >> (bit % 8));
  return bytes;
}

std::string SliceKey(const std::string& name, const Slice& slice) {
  std::string key = "\0"s + name + "\0\1"s;
  key += slice.empty() ? "\0"s : "\1"s + static_cast<char>(slice.size());
  for (const Extent& extent : slice) key += OrderedNumber(extent.start) + OrderedNumber(extent.length);
  return key;
}

// Parts that were cut along an inner axis: a run of each in turn, over and over.
class InterleavedSource final : public ByteSource {
 public:
  InterleavedSource(Pieces parts, int64_t rounds) : parts_(std::move(parts)), rounds_(rounds) {
    for (const SharedBytes& part : parts_) starts_.push_back(starts_.back() + part->size() / rounds);
  }
  int64_t size() const override { return starts_.back() * rounds_; }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    while (!out.empty()) {
      const int64_t within = offset % starts_.back();
      const auto i = std::ranges::upper_bound(starts_, within) - starts_.begin() - 1;
      const int64_t count = std::min(std::ssize(out), starts_[i + 1] - within);
      const int64_t run = starts_[i + 1] - starts_[i];
      parts_[i]->Read(offset / starts_.back() * run + within - starts_[i], out.first(count));
      offset += count;
      out = out.subspan(count);
    }
  }

  Pieces parts_;
  int64_t rounds_;
  std::vector<int64_t> starts_{0};
};

class BundleReader {
 public:
  BundleReader(const FileSet& files, const std::string& index, std::map<std::string, std::string> table,
               Checkpoint& checkpoint)
      : files_(files), index_(index), table_(std::move(table)), checkpoint_(checkpoint) {}

  void Read() {
    const auto header = table_.find("");
    if (header == table_.end()) throw Damaged(index_, "it has no header");
    shard_count_ = IntField(WireReader(header->second), 1);
    if (IntField(WireReader(header->second), 2) != 0)
      throw Unreadable(index_, "big-endian tensors", "Load it in TensorFlow on x86-64, and save it again.");
    for (const auto& [name, value] : table_) {
      if (!name.empty() && name.front() != '\0') ReadVariable(name, ParseEntry(value));
    }
  }

 private:
  struct Shard {
    std::string name;
    SharedBytes bytes;
    int64_t unclaimed = 0;
  };

  void ReadVariable(const std::string& name, BundleEntry entry) {
    constexpr int64_t kString = 7;
    constexpr int64_t kVariant = 21;  // Such as the state of an input pipeline.
    if (entry.dtype == kString || entry.dtype == kVariant) {
      checkpoint_.Drop(name, DropReason::kNotNumeric);
      return;
    }
    const ElementType* type = TypeWith(&ElementType::tensorflow, entry.dtype);
    if (type == nullptr) {
      throw Unreadable(index_, Format("{}, of TensorFlow's type {}", Quoted(name), entry.dtype),
                       "Save the checkpoint without that variable, or with a plain numeric type.");
    }
    if (SizeInBytes(*type, entry.shape) < 0) throw Damaged(index_, Quoted(name) + " has an impossible shape");
    SharedBytes bytes = entry.slices.empty() ? Elements(name, entry) : JoinSlices(name, entry, *type);
    checkpoint_.Add(index_,
                    {.name = name, .type = type, .shape = std::move(entry.shape), .bytes = std::move(bytes)});
  }

  Shard& OpenShard(int64_t number) {
    if (number < 0 || number >= shard_count_) throw Damaged(index_, "it names a shard that it does not have");
    Shard& shard = shards_[number];
    if (shard.bytes) return shard;
    shard.name = Format("{}.data-{:05}-of-{:05}", absl::StripSuffix(index_, ".index"), number, shard_count_);
    shard.bytes = files_.Find(shard.name);
    if (!shard.bytes) {
      throw Error(Reason::kMissingWeights, Format("the shard {} is missing", Quoted(shard.name)),
                  "Copy all of the checkpoint's .data files, and keep their names in step with the index's.");
    }
    shard.unclaimed = shard.bytes->size();
    return shard;
  }

  SharedBytes Elements(const std::string& name, const BundleEntry& entry) {
    Shard& shard = OpenShard(entry.shard);
    if (entry.offset < 0 || entry.size < 0 || entry.offset > shard.bytes->size() - entry.size) {
      const paddle::FileKind kind = paddle::Identify(*shard.bytes);
      if (paddle::IsFailedDownload(kind)) throw paddle::NotACheckpoint(shard.name, kind);
      throw Damaged(shard.name, Format("it ends before {} does", Quoted(name)));
    }
    shard.unclaimed -= entry.size;
    if (shard.unclaimed < 0) throw Damaged(index_, "its tensors overlap");
    SharedBytes bytes = SubBytes(shard.bytes, entry.offset, entry.size);
    checkpoint_.checksums.push_back({name, shard.name, bytes, Unmasked(entry.crc)});
    return bytes;
  }

  // TensorFlow's partitioners cut a variable along one axis.
  size_t CutAxis(const std::string& name, const BundleEntry& whole) const {
    size_t cut = whole.shape.size();
    for (const Slice& slice : whole.slices) {
      if (slice.size() != whole.shape.size())
        throw Damaged(index_, "a slice of " + Quoted(name) + " has another rank");
      for (size_t axis = 0; axis < slice.size(); ++axis) {
        const auto [start, length] = slice[axis];
        if (axis == cut || (start == 0 && (length == -1 || length == whole.shape[axis]))) continue;
        if (std::exchange(cut, axis) != whole.shape.size()) {
          throw Unreadable(index_, Quoted(name) + ", which is sliced along several axes",
                           "Load it in TensorFlow, and save it again unpartitioned.");
        }
      }
    }
    return cut;
  }

  SharedBytes SliceElements(const std::string& name, const Slice& slice, int64_t dtype, int64_t size) {
    const auto stored = table_.find(SliceKey(name, slice));
    if (stored == table_.end()) throw Damaged(index_, "a slice of " + Quoted(name) + " is missing");
    const BundleEntry part = ParseEntry(stored->second);
    if (part.dtype != dtype || part.size != size)
      throw Damaged(index_, "a slice does not fit " + Quoted(name));
    return Elements(name, part);
  }

  SharedBytes JoinSlices(const std::string& name, BundleEntry& whole, const ElementType& type) {
    const int64_t size = SizeInBytes(type, whole.shape);
    const size_t axis = CutAxis(name, whole);
    if (size == 0) return MemoryBytes("");
    if (axis == whole.shape.size()) return SliceElements(name, whole.slices.front(), whole.dtype, size);
    std::ranges::sort(whole.slices, {}, [&](const Slice& slice) { return slice[axis].start; });
    const int64_t length = whole.shape[axis];
    Pieces parts;
    int64_t next = 0;
    for (const Slice& slice : whole.slices) {
      const Extent extent = slice[axis];
      if (extent.length == 0) continue;
      if (extent.start != next || extent.length < 0 || extent.length > length - next) break;
      parts.push_back(SliceElements(name, slice, whole.dtype, size / length * extent.length));
      next += extent.length;
    }
    if (next != length) throw Damaged(index_, "the slices of " + Quoted(name) + " do not cover it");
    return std::make_shared<InterleavedSource>(std::move(parts),
                                               CheckedProduct(std::span(whole.shape).first(axis)));
  }

  const FileSet& files_;
  const std::string& index_;
  const std::map<std::string, std::string> table_;
  Checkpoint& checkpoint_;
  int64_t shard_count_ = 0;
  std::map<int64_t, Shard> shards_;
};

}  // namespace

void ReadTensorFlow(const FileSet& files, const std::string& index, const Limits& limits,
                    const std::stop_token& stop, Checkpoint& checkpoint) {
  try {
    BundleReader(files, index, ReadSortedTable(index, files.Find(index), limits, stop), checkpoint).Read();
  } catch (const WireError&) {
    throw Unreadable(index, "a table that is not the index of a V2 checkpoint",
                     "If it is a V1 checkpoint, load it in TensorFlow and save it again.");
  }
}

}  // namespace p2o::checkpoint
