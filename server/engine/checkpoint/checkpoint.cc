#include "engine/checkpoint/checkpoint.h"

#include <simdjson.h>

#include <utility>

#include "engine/base/limits.h"
#include "engine/base/mention.h"
#include "engine/graph/type.h"

namespace p2o::checkpoint {
namespace {

// Formats share prefixes and objects, so a small file can hold any number of long names.
constexpr size_t kMostEntries = 250'000;
constexpr int64_t kMostNameBytes = 32 << 20;

}  // namespace

void Checkpoint::Add(std::string_view file, Entry entry) {
  Count(entry.name);
  Count(entry.parameter_name);
  if (entry.name.empty() || entry.name.contains('\0') || !simdjson::validate_utf8(entry.name) ||
      !simdjson::validate_utf8(entry.parameter_name)) {
    throw Unreadable(file, Format("a tensor whose name, {}, is empty or not UTF-8", Quoted(entry.name)),
                     "Save it again with another name.");
  }
  if (entry.shape.size() > kMaxRank)
    throw LimitExceeded(Format("{} has more than {} axes", Quoted(entry.name), kMaxRank));
  if (SizeInBytes(*entry.type, entry.shape) != entry.bytes->size()) {
    throw Damaged(file, Format("{} should be {}, but has {} bytes", Quoted(entry.name), TypeText(entry),
                               entry.bytes->size()));
  }
  entry.source_name = entry.name;
  entries.push_back(std::move(entry));
}

void Checkpoint::Drop(std::string_view name, DropReason reason) {
  Count(name);
  dropped.push_back({simdjson::validate_utf8(name) ? std::string(name) : Printable(name), reason});
}

void Checkpoint::Count(std::string_view name) {
  name_bytes_ += std::ssize(name);
  if (entries.size() + dropped.size() < kMostEntries && name_bytes_ <= kMostNameBytes) return;
  throw Error(Reason::kLimitExceeded,
              Format("the checkpoint has more than {} entries, or {} MiB of names", kMostEntries,
                     kMostNameBytes >> 20),
              "Check that it is intact. If it is, save it in smaller parts.");
}

int64_t SizeInBytes(const ElementType& type, std::span<const int64_t> shape) {
  if (shape.size() > kMaxRank) return -1;
  // The lengths beside a zero must fit too, as writers compute strides from them.
  int64_t size = type.bytes;
  for (const int64_t length : shape) {
    if (length < 0 || __builtin_mul_overflow(size, std::max<int64_t>(length, 1), &size)) return -1;
  }
  return std::ranges::contains(shape, 0) ? 0 : size;
}

std::string TypeText(const Entry& entry) {
  return Format("{}{}", entry.type->name, Printable(ToString(entry.shape)));
}

Error Damaged(std::string_view file, std::string_view fault) {
  return {Reason::kDamagedCheckpoint, Format("{} is truncated or damaged: {}", Quoted(file), fault),
          "Download or copy it again. If training is still writing it, take an earlier one."};
}

Error Unreadable(std::string_view file, std::string_view what, std::string remedy) {
  return {Reason::kUnsupportedCheckpoint, Format("{} holds {}", Quoted(file), what), std::move(remedy)};
}

void RequireTypes(std::span<const Entry> entries, std::string_view format,
                  bool (*is_writable)(const ElementType&)) {
  std::vector<Problem> problems;
  for (const Entry& entry : entries) {
    if (is_writable(*entry.type)) continue;
    problems.push_back({.reason = Reason::kUnsupportedType,
                        .message = Format("{} is {}, which p2o cannot write to {}", Quoted(entry.name),
                                          entry.type->name, format),
                        .remedy = Format("Choose another format, or leave the tensor out with {}.",
                                         Mention(Option::kOnly))});
  }
  if (!problems.empty()) throw Error(std::move(problems));
}

}  // namespace p2o::checkpoint
