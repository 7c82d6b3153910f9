#include "engine/checkpoint/safetensors.h"

#include <absl/strings/str_join.h>
#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/base/quoting.h"
#include "engine/checkpoint/cursor.h"

namespace p2o::checkpoint {
namespace {

constexpr int64_t kLongestHeader = 100'000'000;  // The format's own limit.

Shape Integers(simdjson::dom::array array) {
  Shape integers;
  for (const simdjson::dom::element item : array) integers.push_back(int64_t{item});
  return integers;
}

// Before the header is loaded, as parsing it takes thirty times its size.
void RequireFewItems(std::string_view file, const ByteSource& header) {
  constexpr int64_t kPieceBytes = 64 << 10;
  constexpr int64_t kMostItems = 2'000'000;  // Eight for each tensor that a checkpoint may have.
  int64_t items = 0;
  bool in_text = false;
  bool is_escaped = false;
  for (int64_t offset = 0; offset < header.size(); offset += kPieceBytes) {
    for (const char letter : header.ReadString(offset, kPieceBytes)) {
      if (letter == '"' && !is_escaped) in_text = !in_text;
      is_escaped = in_text && !is_escaped && letter == '\\';
      if (!in_text && (letter == ',' || letter == '{')) ++items;
    }
    if (items > kMostItems)
      throw LimitExceeded(Format("the header of {} has more than {} items", Quoted(file), kMostItems));
  }
}

void ReadTensors(std::string_view file, simdjson::dom::object header, const SharedBytes& data,
                 Checkpoint& checkpoint) {
  std::vector<std::pair<int64_t, int64_t>> ranges;
  for (const auto [name, value] : header) {
    if (name == kMetadata) {
      if (value.is_null()) continue;
      for (const auto [key, text] : simdjson::dom::object(value))
        checkpoint.metadata[std::string(key)] = std::string_view(text);
      continue;
    }
    const std::string_view dtype(value["dtype"]);
    const ElementType* type = TypeWith(&ElementType::safetensors, dtype);
    if (type == nullptr) {
      throw Unreadable(file, Format("{}, of the type {}", Quoted(name), Quoted(dtype)),
                       "Save the checkpoint without that tensor, or with a plain numeric type.");
    }
    const Shape offsets = Integers(value["data_offsets"]);
    if (offsets.size() != 2 || offsets[0] < 0 || offsets[0] > offsets[1] || offsets[1] > data->size())
      throw Damaged(file, Format("it ends before {} does", Quoted(name)));
    ranges.emplace_back(offsets[0], offsets[1]);
    checkpoint.Add(file, {.name = std::string(name),
                          .type = type,
                          .shape = Integers(value["shape"]),
                          .bytes = SubBytes(data, offsets[0], offsets[1] - offsets[0])});
  }
  std::ranges::sort(ranges);
  ranges.emplace_back(data->size(), 0);
  for (int64_t end = 0; const auto& range : ranges) {
    if (range.first != std::exchange(end, range.second))
      throw Damaged(file, "its tensors overlap or leave gaps");
  }
}

}  // namespace

bool IsSafetensors(const ByteSource& file) {
  const std::string head = file.ReadString(0, 9);
  return head.size() == 9 && head.ends_with(std::string_view("\0\0\0\0{", 5));
}

void ReadSafetensors(std::string_view name, const SharedBytes& file, const Limits& limits,
                     Checkpoint& checkpoint) {
  Cursor cursor(name, file);
  const SharedBytes header = cursor.Range(cursor.Unsigned(8));
  if (const int64_t most = std::min(kLongestHeader, limits.graph_bytes); header->size() > most)
    throw LimitExceeded(Format("the header of {} is larger than {} bytes", Quoted(name), most));
  RequireFewItems(name, *header);
  try {
    simdjson::dom::parser parser;
    ReadTensors(name, parser.parse(header->ReadString(0, header->size())), cursor.Range(cursor.remaining()),
                checkpoint);
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    throw Damaged(name, "its header is not the JSON of safetensors");
  }
}

Pieces WriteSafetensors(const Checkpoint& checkpoint) {
  RequireTypes(checkpoint.entries, "safetensors",
               [](const ElementType& type) { return !type.safetensors.empty(); });
  std::vector<std::string> members;
  if (!checkpoint.metadata.empty()) {
    for (const auto& [key, text] : checkpoint.metadata)
      members.push_back(JsonString(key) + ":" + JsonString(text));
    members = {Format("{}:{{{}}}", JsonString(kMetadata), absl::StrJoin(members, ","))};
  }
  // The widest elements go first, so that every tensor is aligned for a reader that maps the file.
  std::vector<const Entry*> entries;
  entries.reserve(checkpoint.entries.size());
  for (const Entry& entry : checkpoint.entries) entries.push_back(&entry);
  std::ranges::stable_sort(entries, std::greater(), [](const Entry* entry) { return entry->type->bytes; });
  Pieces pieces(1);
  for (int64_t end = 0; const Entry* entry : entries) {
    const int64_t start = std::exchange(end, CheckedAdd(end, entry->bytes->size()));
    members.push_back(Format(R"({}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})",
                             JsonString(entry->name), entry->type->safetensors,
                             absl::StrJoin(entry->shape, ","), start, end));
    pieces.push_back(entry->bytes);
  }
  std::string header = "{" + absl::StrJoin(members, ",") + "}";
  header.resize((header.size() + 7) / 8 * 8, ' ');
  pieces.front() = MemoryBytes(LittleEndian(header.size(), 8) + header);
  return pieces;
}

}  // namespace p2o::checkpoint
